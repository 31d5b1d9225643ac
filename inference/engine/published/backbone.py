"""ResNet with a feature pyramid, and the weights that a network starts from."""

from collections import OrderedDict
from typing import Self

import torchvision
from safetensors.torch import load_file
from torch import Tensor, nn
from torchvision.models.detection import maskrcnn_resnet50_fpn
from torchvision.ops.feature_pyramid_network import FeaturePyramidNetwork, LastLevelMaxPool
lazy from huggingface_hub import hf_hub_download

from inference.engine.published.settings import Settings
from inference.engine.weights import COCO, FILE, IMAGENET, fetched_ahead, missing


class Backbone(nn.Module):
    """Its parts are named as in torchvision's Mask R-CNN, so that the COCO weights fit."""

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        resnet = torchvision.models.get_model(settings.backbone, zero_init_residual=True)
        self.body = nn.ModuleDict(dict(list(resnet.named_children())[: 4 + settings.stages]))
        self.channels = [resnet.fc.in_features // 8 * 2**stage for stage in range(settings.stages)]
        coarsest = LastLevelMaxPool() if settings.stages == 4 else None
        self.fpn = FeaturePyramidNetwork(self.channels, settings.width, coarsest)
        for weight in self.fpn.layer_blocks.parameters():
            weight.data *= 0.25  # The pretrained maps are large, and the heads expect values near 1.
        for name, module in self.body.named_modules():
            if name in ("conv1", "layer1") or isinstance(module, nn.BatchNorm2d):
                module.requires_grad_(settings.weights == "none")

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        self.body.eval()  # A batch of two is too small to estimate batch statistics from.
        return self

    def stages(self, pictures: Tensor) -> list[Tensor]:
        maps = []
        for name, layer in self.body.items():
            pictures = layer(pictures)
            if name.startswith("layer"):
                maps.append(pictures)
        return maps

    def pyramid(self, stages: list[Tensor]) -> dict[str, Tensor]:
        return self.fpn(OrderedDict((str(level), stage) for level, stage in enumerate(stages)))


def pretrained_weights(settings: Settings) -> dict[str, Tensor]:
    """Downloads them the first time."""
    if settings.weights == "none":
        return {}
    name = COCO if settings.weights == "coco" else IMAGENET.format(settings.backbone)
    folder = fetched_ahead(name)
    try:
        if name == COCO:
            return load_file(folder / FILE) if folder else download_coco()
        weights = load_file(folder / FILE if folder else hf_hub_download(name, FILE))
    except OSError as error:
        raise missing(name, str(folder or name)) from error
    return {f"backbone.body.{key}": weight for key, weight in weights.items()}


def download_coco() -> dict[str, Tensor]:
    return maskrcnn_resnet50_fpn(weights="COCO_V1", progress=False).state_dict()


def load_fitting(network: nn.Module, weights: dict[str, Tensor]) -> list[str]:
    """Load the weights whose name and shape the network has. Returns the names that it has beyond them."""
    shapes = {name: weight.shape for name, weight in network.state_dict().items()}
    fitting = {name: weight for name, weight in weights.items() if shapes.get(name) == weight.shape}
    return network.load_state_dict(fitting, strict=False).missing_keys
