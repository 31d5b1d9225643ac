"""The Muon optimiser. torch's own insists on bfloat16, which doubles training time where that is emulated."""

from collections.abc import Iterable
from typing import override

import torch
from torch import Tensor

from inference.engine.segment.device import fast_dtype

MOMENTUM, WEIGHT_DECAY = 0.9, 0.1
# A few rounds of this odd polynomial bring every singular value close to 1.
LINEAR, CUBIC, QUINTIC = 3.4445, -4.7750, 2.0315
ROUNDS = 4


class Muon(torch.optim.Optimizer):
    def __init__(self, matrices: Iterable[Tensor], rate: float) -> None:
        super().__init__(matrices, {"lr": rate})

    @override
    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        [group] = self.param_groups
        for matrix in group["params"]:
            if matrix.grad is None:
                continue
            mean = self.state[matrix].setdefault("mean", torch.zeros_like(matrix))
            direction = matrix.grad.lerp(mean.lerp_(matrix.grad, 1 - MOMENTUM), MOMENTUM)
            rows, columns = matrix.shape
            change = (
                _evened(direction) if rows <= columns else _evened(direction.T).T * (rows / columns) ** 0.5
            )
            matrix.mul_(1 - group["lr"] * WEIGHT_DECAY).sub_(change, alpha=group["lr"])


def _evened(wide: Tensor) -> Tensor:
    wide = (wide / wide.norm().clamp(min=1e-7)).to(fast_dtype(wide.device))
    for _ in range(ROUNDS):
        square = wide @ wide.T
        wide = wide.addmm(square.addmm(square, square, beta=CUBIC, alpha=QUINTIC), wide, beta=LINEAR)
    return wide
