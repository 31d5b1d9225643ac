"""Each equation of the papers against a value worked out with a pencil, or with plain loops."""

import math

import numpy as np
import pytest
import torch
from pytest import approx
from scipy.stats import chi2

from inference.engine.published import fusion, kalman, memory
from inference.engine.published.deep_sort import appearance_distances, association_costs
from inference.engine.published.descriptor import Descriptor, descriptor_loss
from inference.engine.published.estimates import bisecting_centroid, estimate
from inference.engine.published.losses import ArcFace, box_loss, mask_loss

tensor = torch.tensor


def arcface_loss(feature, true_class, scale, margin):
    head, classes = ArcFace(2, 2, scale, margin), tensor([true_class])
    head.directions.data = tensor([[5.0, 0], [0, 0.1]])  # Lengths must not matter.
    return torch.nn.functional.cross_entropy(head(tensor([feature]), classes), classes).item()


def test_rock_eq_3_adds_the_margin_to_the_true_angle_alone():
    # 30° from its class and 60° from the other. A margin of 15° gives log(1 + e^(4·(cos 60° − cos 45°))).
    assert arcface_loss([3**0.5, 1], 0, 4, math.radians(15)) == approx(0.362374, abs=1e-5)
    # A margin of 30° makes them equal.
    assert arcface_loss([3**0.5, 1], 0, 4, math.radians(30)) == approx(math.log(2), abs=1e-5)


def test_arcface_never_rewards_a_worse_angle_and_has_no_margin_at_inference():
    head = ArcFace(2, 2, 4, 0.5)
    head.directions.data = torch.eye(2)
    angles = torch.linspace(0, math.pi, 50)
    features = torch.stack([angles.cos(), angles.sin()], 1).requires_grad_()
    own = head(features, torch.zeros(50, dtype=torch.long))[:, 0]
    own.sum().backward()
    assert (own.diff() <= 1e-6).all() and features.grad.isfinite().all()
    assert head(tensor([[3.0, 4]]))[0].tolist() == approx([2.4, 3.2])


def test_rock_eq_5_is_the_standard_smooth_l1():
    # 0.5·0.5² + (2 − 0.5) + 0.5·1² + 0, over two boxes.
    assert box_loss(tensor([[0.5, -2, 1, 0], [0, 0, 0, 0]]), torch.zeros(2, 4)).item() == approx(1.0625)


def test_rock_eq_6_is_the_standard_cross_entropy():
    logits = tensor([0.8, 0.4]).logit()
    assert mask_loss(logits, tensor([1.0, 0])).item() == approx(-(math.log(0.8) + math.log(0.6)) / 2)


def test_the_kalman_filter_follows_the_textbook_in_one_coordinate():
    means, covariances = kalman.predict(*kalman.initiate(np.array([[100.0, 50, 1, 40]])))
    # At height 40: position 4² + speed 2.5² + process 2², and the measurement adds 2².
    assert covariances[0, 0, [0, 4]] == approx([26.25, 6.25])
    means, covariances = kalman.correct(means, covariances, np.array([[111.0, 50, 1, 40]]))
    assert means[0] == approx([100 + 11 * 26.25 / 30.25, 50, 1, 40, 11 * 6.25 / 30.25, 0, 0, 0])
    assert covariances[0, 0, 0] == approx(26.25 * 4 / 30.25)


def test_rock_eq_7_is_the_squared_mahalanobis_distance():
    means, covariances = kalman.predict(*kalman.initiate(np.array([[1000.0, 500, 1, 40]])))
    found = np.array([[1011.0, 500, 1, 40], [1000, 494.5, 1.1, 40]])
    assert kalman.mahalanobis(means, covariances, found)[0] == approx([4, 1 + 0.01 / 0.0102], abs=1e-6)


def test_rock_eq_9_takes_the_nearest_of_the_gallery():
    gallery = np.array([[1.0, 0], [0.6, 0.8]])
    assert appearance_distances(gallery, np.array([[0.0, 1], [-1, 0]])) == approx([0.2, 1.6])


def test_rock_eqs_8_10_and_11_gate_and_weigh():
    assert approx(chi2.ppf(0.95, 4), abs=5e-5) == kalman.GATE
    costs = association_costs(np.array([2, 9.4877, 9.4878, 2]), np.array([0.1, 0.2, 0.1, 0.21]), 0.8, 0.2)
    assert costs == approx([1.62, 7.63016, np.inf, np.inf])


def test_descriptors_are_128_long_unit_vectors_that_learn_to_tell_grains_apart():
    vectors = Descriptor()(torch.randn(1, 3, 40, 40), [tensor([[0.0, 0, 20, 30], [5, 5, 40, 40]])])
    assert vectors.shape == (2, 128) and vectors.norm(dim=1).tolist() == approx([1, 1])
    # Two views of one grain, at cosine 1, and another grain at 0.8: log(1 + e^(8 − 10)).
    views = tensor([[1.0, 0], [1, 0], [0.8, 0.6]])
    assert descriptor_loss(views, tensor([7, 7, 9])).item() == approx(0.126928, abs=1e-5)


@pytest.mark.parametrize("cells", [fusion.MAX_ATTENTION_CELLS, 30])
def test_granular_eqs_1_to_3_however_the_attention_is_divided(cells, monkeypatch):
    monkeypatch.setattr(fusion, "MAX_ATTENTION_CELLS", cells)
    torch.manual_seed(0)
    module, current, supports = fusion.TemporalFusion(8), torch.randn(1, 8, 2, 3), torch.randn(2, 8, 2, 3)
    for weight in module.parameters():
        torch.nn.init.normal_(weight)
    fused = module(current, [module.encode(one[None]) for one in supports]).detach()

    def convolved(layer, vector):
        return np.maximum(layer.weight.detach().numpy() @ vector + layer.bias.detach().numpy(), 0)

    others = [frame[:, y, x].double().numpy() for frame in supports for y, x in np.ndindex(2, 3)]
    for y, x in np.ndindex(2, 3):
        a = current[0, :, y, x].double().numpy()
        exps = [math.exp(convolved(module.key, b) @ convolved(module.query, a)) for b in others]
        gathered = sum(e / sum(exps) * convolved(module.value, b) for e, b in zip(exps, others, strict=True))
        assert fused[0, :, y, x].numpy() == approx(convolved(module.out, gathered) + a, abs=1e-4)


def test_attention_at_1600_by_1200_never_holds_its_whole_matrix():
    largest = []

    class Watch(torch.overrides.TorchFunctionMode):
        def __torch_function__(self, function, types, args=(), kwargs=None):
            answer = function(*args, **kwargs or {})
            largest.append(answer.numel() if isinstance(answer, torch.Tensor) else 0)
            return answer

    module = fusion.TemporalFusion(1024).to("meta")
    maps = torch.empty(5, 1024, 1216 // 16, 1600 // 16, device="meta")  # Whole, S would take 0.9 GB.
    with Watch():
        assert module(maps[:1], [module.encode(maps[1:])]).shape == maps[:1].shape
    assert max(largest) <= maps.numel() < 7600 * 4 * 7600 / 5


FEATURES = tensor([[[1.0, 0], [0, 1], [1, 1]], [[2, 0], [9, 9], [0, 4]]])  # The second lacks its middle slot.


def test_granular_eqs_4_and_5_average_the_references_that_exist():
    present = tensor([[1.0, 1, 1], [1, 0, 1]])
    assert memory.discounts(present)[0].tolist() == approx([1 / 3] * 3)
    assert memory.similarities(tensor([[1.0, 2]]), FEATURES, present)[0].tolist() == approx([2, 5])


def test_granular_eqs_4_and_6_weigh_by_frame_number():
    frames = tensor([[1.0, 2, 3], [1, 0, 3]])
    # (1·1 + 2·2 + 3·3) / 6, and (1·2 + 3·8) / 4.
    assert memory.similarities(tensor([[1.0, 2]]), FEATURES, frames)[0].tolist() == approx([14 / 6, 6.5])


def test_granular_eq_7_gives_a_new_instance_a_logit_of_zero():
    assert memory.log_probabilities(tensor([[2.0, 5]]).log()).exp()[0].tolist() == approx(
        [1 / 8, 2 / 8, 5 / 8]
    )


def test_the_tracking_loss_is_the_cross_entropy_of_eq_7():
    references = [tensor([[math.log(2)], [math.log(25)]]), tensor([[0.0]])]  # Grains 4 and 8, then 8 alone.
    loss = memory.tracking_loss(torch.ones(2, 1), tensor([8, 6]), references, [tensor([4, 8]), tensor([8])])
    assert loss.item() == approx(-(math.log(5 / 8) + math.log(1 / 8)) / 2)


def test_the_bisecting_centroid_halves_the_pixels_and_is_not_their_mean():
    corner = np.array([[1, 0, 0, 0], [1, 0, 0, 0], [1, 1, 1, 1]], bool)
    assert bisecting_centroid(corner) == approx([1, 2.25])
    assert estimate(corner, (10, 20), bisecting=False).centre_px == approx([11.5, 22])


@pytest.mark.parametrize("angle_deg", [-70, 0, 25])
def test_the_equivalent_ellipse_of_an_ellipse_is_itself(angle_deg):
    y, x = np.mgrid[:90, :120] + 0.5
    own = (x - 61.3 - 1j * (y - 44.6)) * np.exp(-1j * math.radians(angle_deg))  # With y up.
    found = estimate((own.real / 40) ** 2 + (own.imag / 22) ** 2 < 1, (0, 0), bisecting=False)
    assert [*found.centre_px, found.axis_deg, found.major_px, found.minor_px] == approx(
        [61.3, 44.6, angle_deg, 80, 44], abs=0.3
    )
