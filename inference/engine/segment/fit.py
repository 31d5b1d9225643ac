"""The training loop that both networks share."""

from collections.abc import Callable, Iterator

import torch
from torch import Tensor, nn
from torch.nn import functional

from inference.engine.segment.device import best_device, mixed_precision
from inference.engine.segment.muon import Muon
from inference.engine.segment.targets import UNIT_WEIGHT

# Given a batch size: the network's inputs, and targets (N, h, w, 4) as in `Example`.
Batches = Callable[[int], tuple[list[Tensor], Tensor]]

MATRIX_RATE, OTHER_RATE = 0.03, 0.01
WARM_UP_STEPS = 20


def segmentation_loss(logits: Tensor, targets: Tensor) -> Tensor:
    wanted = targets.permute(0, 3, 1, 2).float()
    weight = wanted[:, 2] / UNIT_WEIGHT
    errors = functional.binary_cross_entropy_with_logits(logits[:, :2], wanted[:, :2] / 255, reduction="none")
    loss = errors[:, 0] + 2 * errors[:, 1]
    if logits.shape[1] > 2:
        wrong_class = functional.cross_entropy(logits[:, 2:], targets[..., 3].long(), reduction="none")
        loss = loss + wrong_class * (wanted[:, 0] > 240)
    return (loss * weight).sum() / weight.sum().clamp(min=1)


def fit(network: nn.Module, batches: Batches, batch_size: int, steps: int, rate: float) -> Iterator[float]:
    """Train in place, yielding each step's loss. `rate` scales the learning rates."""
    device = best_device()
    network.to(device)
    matrices = [weight for weight in network.parameters() if weight.ndim == 2]
    others = [weight for weight in network.parameters() if weight.ndim != 2]
    optimisers: list[torch.optim.Optimizer] = [
        Muon(matrices, MATRIX_RATE * rate),
        torch.optim.AdamW(others, lr=OTHER_RATE * rate, weight_decay=0, fused=True),
    ]

    def share(step: int) -> float:
        return min((step + 1) / WARM_UP_STEPS, 1.4 * (1 - step / steps), 1)

    schedules = [torch.optim.lr_scheduler.LambdaLR(optimiser, share) for optimiser in optimisers]
    step = 0
    while step < steps:
        network.train().zero_grad()
        inputs, targets = batches(batch_size)
        try:
            with mixed_precision(device):
                logits = network(*(x.to(device) for x in inputs))
            loss = segmentation_loss(logits.float(), targets.to(device))
            loss.backward()
        except torch.OutOfMemoryError:
            if batch_size == 1:
                raise
            batch_size //= 2
            continue
        for optimiser, schedule in zip(optimisers, schedules, strict=True):
            optimiser.step()
            schedule.step()
        step += 1
        yield loss.item()
