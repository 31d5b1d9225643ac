"""What each network is fed while it learns."""

import torch
from torch import Tensor

from inference.engine.progress import OnProgress, Progress
from inference.engine.segment.crops import Cropper
from inference.engine.segment.device import best_device, fast_dtype
from inference.engine.segment.fit import Batches
from inference.engine.segment.omissions import ignore_omissions
from inference.engine.segment.targets import Example
lazy from inference.engine.segment.exact import ExactNetwork

LIGHT_CROP_PX, EXACT_CROP_PX = 160, 256
ENCODE_BATCH = 4
SURFACE_STAGE = 1  # This stage of the encoder sees about one grain's width.
REPAINTED_SHARE = 0.5  # For the light network only: the exact one has seen many stones already.


def fresh_crops(examples: list[Example], zoom_spread: float, seed: int) -> Batches:
    cropper = Cropper(examples, LIGHT_CROP_PX, zoom_spread, seed, REPAINTED_SHARE)

    def batch(size: int) -> tuple[list[Tensor], Tensor]:
        pictures, targets = map(torch.from_numpy, cropper.batch(size))
        return [pictures.permute(0, 3, 1, 2)], targets

    return batch


def encoded_crops(
    network: ExactNetwork,
    examples: list[Example],
    count: int,
    zoom_spread: float,
    seed: int,
    on_progress: OnProgress,
    forgiving: bool,
) -> Batches:
    """The frozen encoder costs far more than the decoder, so each crop is encoded once and used often.

    If `forgiving`, an unlabelled stone is taken for an oversight.
    """
    cropper, device = Cropper(examples, EXACT_CROP_PX, zoom_spread, seed), best_device()
    network.encoder.to(device, fast_dtype(device)).eval()
    bank: list[tuple[Tensor, ...]] = []
    while len(bank) < count:
        pictures, targets = map(torch.from_numpy, cropper.batch(ENCODE_BATCH))
        with torch.no_grad():
            features = network.encode(pictures.permute(0, 3, 1, 2).to(device))
        bank += zip(
            *(x.permute(0, 2, 3, 1).to("cpu", torch.bfloat16) for x in features), targets, strict=True
        )
        on_progress(Progress("Studying the pictures", min(len(bank), count), count))
    if forgiving:
        ignore_omissions([crop[SURFACE_STAGE] for crop in bank], [crop[-1] for crop in bank])

    def batch(size: int) -> tuple[list[Tensor], Tensor]:
        chosen = (bank[at] for at in cropper.rng.integers(len(bank), size=size))
        *features, targets = map(torch.stack, zip(*chosen, strict=True))
        return [x.permute(0, 3, 1, 2) for x in features], targets

    return batch
