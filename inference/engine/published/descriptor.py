"""Deep SORT's appearance descriptor: a small network of its own, from a grain's box to a unit vector."""

import torch
from torch import Tensor, nn
from torch.nn import functional
from torchvision.ops import Conv2dNormActivation, roi_align

from inference.engine.segment.device import mixed_precision

SIZE = 128
PATCH_PX = 24
TEMPERATURE = 0.1


class Descriptor(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            Conv2dNormActivation(3, 16, stride=2),
            Conv2dNormActivation(16, 32, stride=2),
            Conv2dNormActivation(32, 64, stride=2),
            nn.Flatten(),
            nn.Linear(64 * (PATCH_PX // 8) ** 2, SIZE),
        )

    def forward(self, pictures: Tensor, boxes: list[Tensor]) -> Tensor:
        patches = roi_align(pictures, boxes, PATCH_PX, aligned=True)
        with mixed_precision(pictures.device):
            vectors = self.layers(patches)
        return functional.normalize(vectors.float())


def descriptor_loss(vectors: Tensor, identities: Tensor) -> Tensor:
    """Cosine softmax among the boxes of one step: each should pick out the other views of its own grain."""
    itself = torch.eye(len(vectors), dtype=torch.bool, device=vectors.device)
    same = (identities[:, None] == identities) & ~itself
    logs = (vectors @ vectors.T / TEMPERATURE).masked_fill(itself, -1e4).log_softmax(dim=1)
    return -logs[same].sum() / same.sum().clamp(min=1)
