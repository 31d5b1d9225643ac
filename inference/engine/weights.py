"""Pretrained weights: from their hubs when first needed, or from a folder that was filled ahead."""

import os
import shutil
from pathlib import Path

lazy from huggingface_hub import hf_hub_download
lazy from safetensors.torch import save_file

from granreview.errors import InputError
from granreview.replacing import replacing
lazy from inference.engine.published.backbone import download_coco

FOLDER_VARIABLE = "GRANREVIEW_WEIGHTS"
SAM = "facebook/sam2.1-hiera-tiny"
IMAGENET = "timm/{}.a1_in1k"  # These have the layers and names of torchvision's ResNets.
COCO = "torchvision/maskrcnn_resnet50_fpn"
FILE = "model.safetensors"

# By the names that `granreview weights` takes.
NAMES = {
    "sam": SAM,
    **{f"resnet{depth}": IMAGENET.format(f"resnet{depth}") for depth in (18, 50, 101)},
    "coco": COCO,
}


def fetched_ahead(weights: str) -> Path | None:
    """The folder of these weights; None where no folder is set, and they come from their hub."""
    if not (root := os.environ.get(FOLDER_VARIABLE)):
        return None
    if not (Path(root, weights) / FILE).is_file():
        raise missing(weights, root)
    return Path(root, weights)


def missing(weights: str, place: str) -> InputError:
    name = next(name for name, each in NAMES.items() if each == weights)
    return InputError(
        f"The {name} weights could not be loaded from {place}; on a computer with internet run "
        f'"granreview weights FOLDER {name}", copy that folder to this one, '
        f"set {FOLDER_VARIABLE} to its path and start GranReview again."
    )


def fetch(weights: str, root: Path) -> None:
    folder = root / weights
    folder.mkdir(parents=True, exist_ok=True)
    if weights == COCO:
        with replacing(folder / FILE) as partial:
            save_file(download_coco(), partial)
    else:
        for file in ("config.json", FILE):
            with replacing(folder / file) as partial:
                shutil.copyfile(hf_hub_download(weights, file), partial)
