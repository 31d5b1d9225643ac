"""Stones that the labels left out must not teach the exact network that stone is background.

Its encoder sees far enough to find an excuse for each, such as the rig's edge beside it, and the network
then drops or halves every stone there. So thick patches whose own surface looks like grain are ignored.
"""

from collections.abc import Sequence

import cv2
import numpy as np
import torch
from torch import Tensor

SURE = 0.65  # On a scale from 0 for background to 1 for grain.
THINNEST_CELLS = 7  # Of the targets: a third of a typical grain's width.
FITTED_CROPS = 100
RIDGE = 1e-3


def ignore_omissions(surfaces: Sequence[Tensor], targets: Sequence[Tensor]) -> None:
    """Change each crop's `targets` (h, w, 4). Its `surfaces` (rows, columns, C) see little context."""
    rows, columns, _ = surfaces[0].shape
    inputs = torch.cat([_with_offset(surface) for surface in surfaces[:FITTED_CROPS]])
    shrunk = [
        cv2.resize(one.numpy(), (columns, rows), interpolation=cv2.INTER_AREA)
        for one in targets[:FITTED_CROPS]
    ]
    grain, _, weight, _ = torch.from_numpy(np.stack(shrunk)).flatten(0, 2).T
    inputs, grain = inputs[weight > 0], grain[weight > 0] / 255
    normal = (inputs.T @ inputs).double() + RIDGE * (len(inputs) + 1) * torch.eye(inputs.shape[1])
    slopes = torch.linalg.solve(normal, (inputs.T @ grain).double()).float()

    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (THINNEST_CELLS,) * 2)
    for surface, own in zip(surfaces, targets, strict=True):
        cells = own.numpy()
        likeness = cv2.resize(
            (_with_offset(surface) @ slopes).view(rows, columns).numpy(), cells.shape[1::-1]
        )
        unlabelled = cells[..., 0] < 128
        patches = cv2.morphologyEx((unlabelled & (likeness > SURE)).astype(np.uint8), cv2.MORPH_OPEN, disc)
        cells[unlabelled & (cv2.dilate(patches, disc) > 0), 2] = 0


def _with_offset(surface: Tensor) -> Tensor:
    return torch.nn.functional.pad(surface.flatten(0, 1).float(), (0, 1), value=1)
