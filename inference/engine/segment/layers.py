"""Parts that both networks are built from."""

import torch
from torch import Tensor, nn
from torch.nn import functional

MAP_STRIDE = 2  # The networks answer with one cell for every 2 x 2 pixels that they see.


class ConvBlock(nn.Module):
    """Convolution, batch norm and ReLU. The weight is held as a matrix, the form that Muon optimises."""

    def __init__(self, inputs: int, outputs: int, size: int = 3, stride: int = 1) -> None:
        super().__init__()
        self.size, self.stride = size, stride
        self.matrix = nn.Parameter(nn.init.orthogonal_(torch.empty(outputs, size * size * inputs)))
        self.norm = nn.BatchNorm2d(outputs, momentum=0.05)

    def forward(self, x: Tensor) -> Tensor:
        weight = self.matrix.view(len(self.matrix), self.size, self.size, -1).permute(0, 3, 1, 2)
        padding = (self.size - self.stride + 1) // 2
        if self.training:
            return self.norm(functional.conv2d(x, weight, None, self.stride, padding)).relu_()
        norm = self.norm
        weight, bias = nn.utils.fuse_conv_bn_weights(
            weight, None, norm.get_buffer("running_mean"), norm.get_buffer("running_var"),
            norm.eps, norm.weight, norm.bias,
        )  # fmt: skip
        return functional.conv2d(x, weight, bias, self.stride, padding).relu_()


class Decoder(nn.Module):
    """From features at strides 4, 8, 16, ... to maps at MAP_STRIDE: grain, depth, then each class."""

    def __init__(self, widths: list[int], classes: int) -> None:
        super().__init__()
        self.narrow = nn.ModuleList(ConvBlock(a, b, 1) for a, b in zip(widths[1:], widths, strict=False))
        self.mix = nn.ModuleList(ConvBlock(width, width) for width in widths[:-1])
        self.last = ConvBlock(widths[0], widths[0])
        self.head = nn.Conv2d(widths[0], 4 * (2 + (classes if classes > 1 else 0)), 1)

    def forward(self, features: list[Tensor]) -> Tensor:
        x = features[-1]
        for level in reversed(range(len(self.mix))):
            coarse = functional.interpolate(self.narrow[level](x), scale_factor=2.0)
            x = self.mix[level](coarse.add_(features[level]))
        return functional.pixel_shuffle(self.head(self.last(x)), 2)
