"""Both papers' network: Mask R-CNN, with either Deep SORT's descriptor or MaskTrack's tracking head."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torchvision.models.detection.anchor_utils import AnchorGenerator
from torchvision.models.detection.image_list import ImageList
from torchvision.models.detection.rpn import RegionProposalNetwork, RPNHead

from inference.engine.published.backbone import Backbone
from inference.engine.published.descriptor import Descriptor, descriptor_loss
from inference.engine.published.fusion import Support, TemporalFusion
from inference.engine.published.heads import BOX_CELLS, Heads, Pyramid, Size
from inference.engine.published.memory import tracking_loss
from inference.engine.published.samples import Crop, Sampler, as_input
from inference.engine.published.settings import Settings
from inference.engine.segment.device import mixed_precision

ANCHOR_RATIOS = (0.5, 1, 2)
PROPOSALS_PER_GRAIN = 5
TRAINING_SUPPORTS, TRAINING_REFERENCES = 2, 3


class _ProposalHead(RPNHead):
    def forward(self, maps: list[Tensor]) -> tuple[list[Tensor], list[Tensor]]:
        with mixed_precision(maps[0].device):
            logits, offsets = super().forward(maps)
        # torchvision decodes boxes in the offsets' type, and bfloat16 would round them to several pixels.
        return [level.float() for level in logits], [level.float() for level in offsets]


class Network(nn.Module):
    def __init__(self, method: str, settings: Settings, classes: int, seen_grain_px: float) -> None:
        super().__init__()
        assert settings.anchors_px
        self.settings, self.seen_grain_px = settings, seen_grain_px
        self.backbone = Backbone(settings)
        self.rpn = RegionProposalNetwork(
            AnchorGenerator([(size,) for size in settings.anchors_px], [ANCHOR_RATIOS] * settings.levels),
            _ProposalHead(settings.width, len(ANCHOR_RATIOS)),
            fg_iou_thresh=0.7,
            bg_iou_thresh=0.3,
            batch_size_per_image=settings.sampled_anchors,
            positive_fraction=0.5,
            pre_nms_top_n={},
            post_nms_top_n={},
            nms_thresh=0.7,
        )
        self.roi_heads = Heads(settings, classes)
        self.fusion = TemporalFusion(self.backbone.channels[-1]) if settings.fusion else None
        self.descriptor = self.track_head = None
        if method == "masktrack":
            self.track_head = nn.Sequential(
                nn.Flatten(),
                nn.Linear(settings.width * BOX_CELLS**2, settings.hidden),
                nn.ReLU(),
                nn.Linear(settings.hidden, settings.hidden),
            )
        else:
            self.descriptor = Descriptor()
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def stages(self, pictures: Tensor) -> list[Tensor]:
        with mixed_precision(self.device):
            return self.backbone.stages(pictures)

    def support(self, stages: list[Tensor]) -> list[Support]:
        return [self.fusion.encode(stages[-1].float())] if self.fusion else []

    def pyramid(self, stages: list[Tensor], supports: Sequence[Support]) -> Pyramid:
        if self.fusion:
            stages = [*stages[:-1], self.fusion(stages[-1].float(), supports)]
        with mixed_precision(self.device):
            return {name: level.float() for name, level in self.backbone.pyramid(stages).items()}

    def propose(
        self, pictures: Tensor, size: Size, pyramid: Pyramid, truth: list[dict[str, Tensor]] | None = None
    ) -> tuple[list[Tensor], dict[str, Tensor]]:
        """The limits grow with the number of grains that the picture could hold."""
        room = size[0] * size[1] / self.seen_grain_px**2
        kept = max(self.settings.proposals, round(PROPOSALS_PER_GRAIN * room))
        self.rpn._pre_nms_top_n = dict.fromkeys(("training", "testing"), 2 * kept)
        self.rpn._post_nms_top_n = dict.fromkeys(("training", "testing"), kept)
        return self.rpn(ImageList(pictures, [size] * len(pictures)), pyramid, truth)

    def appearance(self, pictures: Tensor, pyramid: Pyramid, boxes: list[Tensor], size: Size) -> Tensor:
        """What the method's own tracker compares grains by."""
        if self.descriptor:
            return self.descriptor(pictures, boxes)
        return self._embed(self.roi_heads.box_roi_pool(pyramid, boxes, [size] * len(boxes)))

    def _embed(self, pooled: Tensor) -> Tensor:
        assert self.track_head
        with mixed_precision(self.device):
            features = self.track_head(pooled).float()
        # Only a change of the last layer's units, without which the inner products start in the hundreds.
        return features / self.settings.hidden**0.5

    def losses(self, sampler: Sampler, rng: np.random.Generator) -> dict[str, Tensor]:
        """One step's losses, whose sum is eq. 4 of the rock paper or eq. 8 of the granular paper."""
        if self.track_head:
            return self._masktrack_losses(sampler, rng)
        pairs = [sampler.clip(rng, 2) for _ in range(self.settings.batch)]
        losses = self._detection_losses([first for first, _ in pairs], [])[0]
        views = [view for pair in pairs for view in pair]
        if sum(len(view.boxes) for view in views) > 1:  # Batch normalisation needs two.
            assert self.descriptor
            vectors = self.descriptor(self._input(views), [view.boxes.to(self.device) for view in views])
            identities = torch.cat([view.identities for view in views]).to(self.device)
            losses["descriptor"] = descriptor_loss(vectors, identities)
        return losses

    def _masktrack_losses(self, sampler: Sampler, rng: np.random.Generator) -> dict[str, Tensor]:
        """A step's query frames come from one video, and share their references and supports."""
        batch, references = self.settings.batch, TRAINING_REFERENCES if self.settings.memory else 1
        # Always as many are drawn, so that the ablations of one seed see the same query frames.
        crops = sampler.clip(rng, batch + TRAINING_REFERENCES + TRAINING_SUPPORTS)
        remembered = crops[batch : batch + references]
        context = remembered + (crops[-TRAINING_SUPPORTS:] if self.fusion else [])
        with torch.set_grad_enabled(self.settings.context_gradients):
            stages = self.stages(self._input(context))
        supports = self.support([stage[references:] for stage in stages])
        losses, pooled, identities = self._detection_losses(crops[:batch], supports)
        with torch.set_grad_enabled(self.settings.context_gradients):
            pyramid = self.pyramid([stage[:references] for stage in stages], supports)
        boxes = [crop.boxes.to(self.device) for crop in remembered]
        sizes = [crop.rgb.shape[:2] for crop in remembered]
        features = self._embed(self.roi_heads.box_roi_pool(pyramid, boxes, sizes))
        losses["track"] = tracking_loss(
            self._embed(pooled),
            identities,
            list(features.split([len(own) for own in boxes])),
            [crop.identities.to(self.device) for crop in remembered],
        )
        return losses

    def _detection_losses(
        self, crops: list[Crop], supports: Sequence[Support]
    ) -> tuple[dict[str, Tensor], Tensor, Tensor]:
        pictures = self._input(crops)
        pyramid = self.pyramid(self.stages(pictures), supports)
        truth = [{"boxes": one.boxes.to(self.device), "labels": one.classes.to(self.device)} for one in crops]
        proposals, proposal_losses = self.propose(pictures, crops[0].rgb.shape[:2], pyramid, truth)
        losses, pooled, identities = self.roi_heads.losses(pyramid, proposals, truth, crops)
        return losses | proposal_losses, pooled, identities

    def _input(self, crops: list[Crop]) -> Tensor:
        return as_input([crop.rgb for crop in crops], self.device)
