"""The losses of the rock paper (eqs. 3 to 6), and the classifier that ArcFace needs."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional


class ArcFace(nn.Module):
    """Logits s·cos θ. Given the true classes, their angles are first widened by the margin (eq. 3)."""

    def __init__(self, features: int, classes: int, scale: float, margin: float) -> None:
        super().__init__()
        self.directions = nn.Parameter(torch.randn(classes, features) / math.sqrt(features))
        self.scale, self.margin = scale, margin

    def forward(self, features: Tensor, classes: Tensor | None = None) -> Tensor:
        cosines = functional.normalize(features) @ functional.normalize(self.directions).T
        if classes is not None:
            angles = cosines.gather(1, classes[:, None]).clamp(-1 + 1e-6, 1 - 1e-6).acos()
            # Past π the cosine would rise again, and reward the worst answers.
            cosines = cosines.scatter(1, classes[:, None], (angles + self.margin).clamp(max=math.pi).cos())
        return self.scale * cosines


class Softmax(nn.Linear):
    """The usual classifier, with the same arguments."""

    def forward(self, features: Tensor, classes: Tensor | None = None) -> Tensor:
        return super().forward(features)


def box_loss(offsets: Tensor, wanted: Tensor) -> Tensor:
    """Smooth L1, which eq. 5 misprints: summed over a box's four offsets, averaged over the boxes."""
    return functional.smooth_l1_loss(offsets, wanted, beta=1, reduction="sum") / max(len(offsets), 1)


def mask_loss(logits: Tensor, wanted: Tensor) -> Tensor:
    """Binary cross-entropy, which eq. 6 misprints, averaged over the pixels."""
    total = functional.binary_cross_entropy_with_logits(logits, wanted, reduction="sum")
    return total / max(logits.numel(), 1)
