import pytest
import torch

from inference.engine.segment import muon


@pytest.mark.parametrize("shape", [(8, 30), (30, 8)])
def test_the_steps_are_those_of_torchs_muon(shape):
    torch.manual_seed(0)
    start = torch.randn(shape)
    ours, theirs = start.clone().requires_grad_(), start.clone().requires_grad_()
    settings = {"weight_decay": muon.WEIGHT_DECAY, "momentum": muon.MOMENTUM, "ns_steps": muon.ROUNDS}
    optimisers = muon.Muon([ours], 0.03), torch.optim.Muon([theirs], lr=0.03, **settings)
    for _ in range(5):
        ours.grad = theirs.grad = torch.randn(shape)
        for optimiser in optimisers:
            optimiser.step()
    assert (ours - theirs).norm() < 0.04 * (theirs - start).norm()
