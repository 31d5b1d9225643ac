"""The temporal feature fusion module of the granular paper (eqs. 1 to 3)."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

MAX_ATTENTION_CELLS = 2**24  # 64 MB of the matrix S at a time.

Support = tuple[Tensor, Tensor]  # Keys and values of some frames, each (positions, channels).


class TemporalFusion(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        inner = channels // 4
        # On maps whose channels come last, a 1×1 convolution is a linear layer.
        self.query, self.key, self.value = (nn.Linear(channels, inner) for _ in range(3))
        self.out = nn.Linear(inner, channels)
        # The paper does not scale S, so it must start small; and W must not drown the pretrained map.
        for layer in (self.query, self.key, self.out):
            nn.init.normal_(layer.weight, std=0.3 / channels**0.5)
            nn.init.zeros_(layer.bias)

    def encode(self, maps: Tensor) -> Support:
        """`maps` are (frames, channels, H, W)."""
        positions = _positions(maps)
        return self.key(positions).relu(), self.value(positions).relu()

    def forward(self, maps: Tensor, supports: Sequence[Support]) -> Tensor:
        keys, values = (torch.cat(parts) for parts in zip(*supports, strict=True))
        queries = self.query(_positions(maps)).relu()
        gathered = [
            (some @ keys.T).softmax(dim=1) @ values
            for some in queries.split(max(MAX_ATTENTION_CELLS // len(keys), 1))
        ]
        added = self.out(torch.cat(gathered)).relu()
        return maps + added.reshape(len(maps), *maps.shape[2:], -1).permute(0, 3, 1, 2)


def _positions(maps: Tensor) -> Tensor:
    return maps.permute(0, 2, 3, 1).flatten(end_dim=2)
