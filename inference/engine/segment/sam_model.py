"""SAM 2.1 itself: encode a square tile once, then decode masks from prompts."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
lazy from transformers import Sam2Model
lazy from transformers.utils import logging

from inference.engine.segment.device import best_device, fast_dtype
from inference.engine.segment.sam_masks import CELLS, INPUT_PX, Candidate, Tile
from inference.engine.weights import SAM, fetched_ahead, missing

LOGITS_PER_CELL = 4
EXCLUDE, INCLUDE, BOX_START, BOX_END = range(4)  # SAM's kinds of prompt point.

_MEAN = np.array([0.485, 0.456, 0.406], np.float32) * 255
_SD = np.array([0.229, 0.224, 0.225], np.float32) * 255


@dataclass(frozen=True)
class Embedding:
    tile: Tile
    features: list[torch.Tensor]  # Three grids, finest first.


class Sam:
    def __init__(self, model: Any, device: torch.device, dtype: torch.dtype) -> None:
        self._model, self._device, self._dtype = model, device, dtype
        # Prompts stay in float32: bfloat16 would round a position to 4 pixels.
        model.to(device).eval()
        model.vision_encoder.to(dtype)
        model.mask_decoder.to(dtype)
        with torch.no_grad():
            model.no_memory_embedding.data = model.no_memory_embedding.data.to(dtype)
            self._positions = model.get_image_wide_positional_embeddings().to(dtype)

    def encoder_weights(self) -> dict[str, torch.Tensor]:
        """The image backbone's, for a segmenter to start from."""
        return {name: x.float() for name, x in self._model.vision_encoder.backbone.state_dict().items()}

    @torch.inference_mode()
    def encode(self, rgb: NDArray[np.uint8], tile: Tile) -> Embedding:
        part = rgb[tile.top_px : tile.top_px + tile.side_px, tile.left_px : tile.left_px + tile.side_px]
        square = np.zeros((tile.side_px, tile.side_px, 3), np.uint8)
        square[: part.shape[0], : part.shape[1]] = part
        method = cv2.INTER_AREA if tile.side_px > INPUT_PX else cv2.INTER_CUBIC
        pixels = (cv2.resize(square, (INPUT_PX, INPUT_PX), interpolation=method) - _MEAN) / _SD
        batch = torch.from_numpy(pixels).permute(2, 0, 1)[None].to(self._device, self._dtype)
        return Embedding(tile, self._model.get_image_embeddings(batch))

    @torch.inference_mode()
    def decode(
        self,
        embedding: Embedding,
        points_px: NDArray[np.float64],
        kinds: list[int],
        window_cells: int = CELLS,
    ) -> list[list[Candidate]]:
        """SAM's three answers to each of N prompts; `points_px` is (N, len(kinds), 2).

        The decoder is given only a window of the embedding about each prompt. A quarter of the width
        is over twenty times faster, and as good for a grain that fits.
        """
        tile, count = embedding.tile, len(points_px)
        in_cells = (points_px - (tile.left_px, tile.top_px)) / tile.cell_px
        corners = np.clip(np.rint(in_cells.mean(axis=1) - window_cells / 2), 0, CELLS - window_cells)

        def windows(grid: torch.Tensor) -> torch.Tensor:
            scale = grid.shape[-1] // CELLS
            side = window_cells * scale
            starts = (corners * scale).astype(int).tolist()
            return torch.cat([grid[..., y : y + side, x : x + side] for x, y in starts])

        # SAM counts from pixel centres.
        points = torch.tensor(in_cells * (INPUT_PX / CELLS) - 0.5, dtype=torch.float32, device=self._device)
        labels = torch.tensor(kinds, device=self._device).expand(count, 1, -1)
        sparse, dense = self._model.prompt_encoder(points[:, None], labels, None, None)
        logits, scores, _, _ = self._model.mask_decoder(
            image_embeddings=windows(embedding.features[2]),
            image_positional_embeddings=windows(self._positions),
            sparse_prompt_embeddings=sparse.to(self._dtype),
            dense_prompt_embeddings=dense[:1, :, :1, :1].to(self._dtype),
            multimask_output=True,
            high_resolution_features=[windows(grid) for grid in embedding.features[:2]],
        )
        origins_px = corners * tile.cell_px + (tile.left_px, tile.top_px)
        step_px = tile.cell_px / LOGITS_PER_CELL
        return [
            [Candidate(one, score, origin_px, step_px) for one, score in zip(three, scored, strict=True)]
            for three, scored, origin_px in zip(
                logits[:, 0].float().cpu().numpy(), scores[:, 0].tolist(), origins_px, strict=True
            )
        ]


@cache
def load_sam() -> Sam:
    """Downloads the weights the first time."""
    # The checkpoint is the video model's, and transformers warns at length about using a part of it.
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    place = str(fetched_ahead(SAM) or SAM)
    try:
        model = Sam2Model.from_pretrained(place, use_safetensors=True)
    except (OSError, ValueError) as error:
        raise missing(SAM, place) from error
    device = best_device()
    return Sam(model, device, fast_dtype(device))
