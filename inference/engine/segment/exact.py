"""The exact network: SAM 2.1's image encoder, frozen, under a decoder that learns the project's grains."""

import torch
from torch import Tensor, nn
from transformers import Sam2HieraDetConfig, Sam2HieraDetModel

from inference.engine.segment.layers import ConvBlock, Decoder

ENCODER_WIDTHS = [96, 192, 384, 768]
WIDTHS = [32, 64, 96, 96]
# The ImageNet statistics that the encoder was trained with, in grey levels.
MEAN, SPREAD = (123.675, 116.28, 103.53), (58.395, 57.12, 57.375)


class ExactHead(nn.Module):
    def __init__(self, classes: int) -> None:
        super().__init__()
        pairs = zip(ENCODER_WIDTHS, WIDTHS, strict=True)
        self.narrow = nn.ModuleList(ConvBlock(inputs, outputs, 1) for inputs, outputs in pairs)
        self.drop = nn.Dropout2d(0.1)
        self.decoder = Decoder(WIDTHS, classes)

    def forward(self, *features: Tensor) -> Tensor:
        dtype = self.decoder.head.weight.dtype
        if not torch.is_autocast_enabled(features[0].device.type):
            features = tuple(x.to(dtype) for x in features)
        return self.decoder([self.drop(narrow(x)) for narrow, x in zip(self.narrow, features, strict=True)])


class ExactNetwork(nn.Module):
    def __init__(self, classes: int) -> None:
        super().__init__()
        self.encoder = Sam2HieraDetModel(Sam2HieraDetConfig()).requires_grad_(False)
        self.head = ExactHead(classes)

    def encode(self, pictures: Tensor) -> list[Tensor]:
        """`pictures` is (N, 3, H, W) uint8, with sides that are multiples of 32."""
        mean, spread = (torch.tensor(x, device=pictures.device).view(3, 1, 1) for x in (MEAN, SPREAD))
        stages = self.encoder(((pictures - mean) / spread).to(self.encoder.dtype)).intermediate_hidden_states
        return [stage.permute(0, 3, 1, 2) for stage in stages]

    def forward(self, pictures: Tensor) -> Tensor:
        return self.head(*self.encode(pictures))
