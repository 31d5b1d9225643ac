"""The light network: a small U-Net that does its work at a quarter of the resolution."""

from itertools import pairwise

import torch
from torch import Tensor, nn

from inference.engine.segment.layers import ConvBlock, Decoder

WIDTHS = [32, 48, 64, 96]


class LightNetwork(nn.Module):
    def __init__(self, classes: int) -> None:
        super().__init__()
        first = nn.Sequential(ConvBlock(3, WIDTHS[0], 6, 4), ConvBlock(WIDTHS[0], WIDTHS[0]))
        deeper = [
            nn.Sequential(ConvBlock(inputs, outputs, 3, 2), ConvBlock(outputs, outputs))
            for inputs, outputs in pairwise(WIDTHS)
        ]
        self.stages = nn.ModuleList([first, *deeper])
        self.decoder = Decoder(WIDTHS, classes)

    def forward(self, pictures: Tensor) -> Tensor:
        """`pictures` is (N, 3, H, W) uint8, with sides that are multiples of 32."""
        kind = pictures.device.type  # Half precision holds these values exactly.
        dtype = torch.get_autocast_dtype(kind) if torch.is_autocast_enabled(kind) else torch.float32
        x, features = pictures.to(dtype).sub_(110).mul_(1 / 64), []
        for stage in self.stages:
            x = stage(x)
            features.append(x)
        return self.decoder(features)
