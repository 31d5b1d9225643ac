"""Mask R-CNN's second stage: class, box and mask for each proposal."""

import torch
from torch import Tensor, nn
from torch.nn import functional
from torchvision.models.detection.faster_rcnn import TwoMLPHead
from torchvision.models.detection.mask_rcnn import MaskRCNNHeads, MaskRCNNPredictor
from torchvision.models.detection.roi_heads import RoIHeads
from torchvision.ops import MultiScaleRoIAlign

from inference.engine.published.losses import ArcFace, Softmax, box_loss, mask_loss
from inference.engine.published.samples import FINE, Crop
from inference.engine.published.settings import RunSettings, Settings
from inference.engine.segment.device import mixed_precision

BOX_CELLS, MASK_CELLS = 7, 28
ROIS_AT_ONCE = 512  # Bounds the memory for a picture with thousands of grains.

Pyramid = dict[str, Tensor]
Size = tuple[int, int]  # Height and width.


class Heads(RoIHeads):
    """torchvision's sampling and suppression, with the paper's losses and without its cap on detections."""

    def __init__(self, settings: Settings, classes: int) -> None:
        levels, width, hidden = [str(n) for n in range(settings.stages)], settings.width, settings.hidden
        super().__init__(
            box_roi_pool=MultiScaleRoIAlign(levels, BOX_CELLS, settings.roi_points),
            box_head=TwoMLPHead(width * BOX_CELLS**2, hidden),
            box_predictor=nn.Linear(hidden, 4 * (classes + 1)),
            fg_iou_thresh=0.5,
            bg_iou_thresh=0.5,
            batch_size_per_image=settings.sampled_rois,
            positive_fraction=1 / 3,
            bbox_reg_weights=None,
            score_thresh=settings.min_score,
            nms_thresh=settings.nms_iou,
            detections_per_img=settings.max_instances,
            mask_roi_pool=MultiScaleRoIAlign(levels, MASK_CELLS // 2, settings.roi_points),
            mask_head=MaskRCNNHeads(width, [width] * settings.mask_layers, 1),
            mask_predictor=MaskRCNNPredictor(width, width, classes + 1),
        )
        self.classifier = (
            ArcFace(hidden, classes + 1, settings.arcface_scale, settings.arcface_margin)
            if settings.loss == "arcface"
            else Softmax(hidden, classes + 1)
        )

    def has_mask(self) -> bool:
        return False  # Or torchvision would want a whole picture for each grain's mask.

    def losses(
        self, pyramid: Pyramid, proposals: list[Tensor], truth: list[dict[str, Tensor]], crops: list[Crop]
    ) -> tuple[dict[str, Tensor], Tensor, Tensor]:
        """Also the pooled features of the proposals that lie on grains, and those grains' identities."""
        sizes = [crop.rgb.shape[:2] for crop in crops]
        rois, matched, classes_by_crop, offsets = self.select_training_samples(proposals, truth)
        pooled, classes = self.box_roi_pool(pyramid, rois, sizes), torch.cat(classes_by_crop)
        features, on_grain = self._box_features(pooled), classes > 0
        predicted = self.box_predictor(features).unflatten(1, (-1, 4))[on_grain, classes[on_grain]]
        boxes, masks, identities = [], [], []
        for crop, own_rois, grains, own_classes in zip(crops, rois, matched, classes_by_crop, strict=True):
            boxes.append(own_rois[own_classes > 0])
            grains = grains[own_classes > 0]
            masks.append(mask_targets(crop.numbers.to(grains.device), boxes[-1], grains))
            identities.append(crop.identities.to(grains.device)[grains])
        losses = {
            "class": functional.cross_entropy(self.classifier(features, classes), classes),
            "box": box_loss(predicted, torch.cat(offsets)[on_grain]),
            "mask": mask_loss(self._mask_logits(pyramid, boxes, classes[on_grain], sizes), torch.cat(masks)),
        }
        return losses, pooled[on_grain], torch.cat(identities)

    def detect(
        self, pyramid: Pyramid, proposals: Tensor, size: Size, settings: RunSettings
    ) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Boxes, scores, classes from 1 and mask probabilities in one picture, surest first."""
        self.score_thresh, self.nms_thresh = settings.min_score, settings.nms_iou
        self.detections_per_img = settings.max_instances
        features = torch.cat(
            [
                self._box_features(self.box_roi_pool(pyramid, [some], [size]))
                for some in proposals.split(ROIS_AT_ONCE)
            ]
        )
        [boxes], [scores], [classes] = self.postprocess_detections(
            self.classifier(features), self.box_predictor(features), [proposals], [size]
        )
        masks = [
            self._mask_logits(pyramid, [some], own, [size]).sigmoid()
            for some, own in zip(boxes.split(ROIS_AT_ONCE), classes.split(ROIS_AT_ONCE), strict=True)
        ]
        return boxes, scores, classes, torch.cat(masks)

    def _box_features(self, pooled: Tensor) -> Tensor:
        with mixed_precision(pooled.device):
            return self.box_head(pooled).float()

    def _mask_logits(
        self, pyramid: Pyramid, boxes: list[Tensor], classes: Tensor, sizes: list[Size]
    ) -> Tensor:
        pooled = self.mask_roi_pool(pyramid, boxes, sizes)
        with mixed_precision(pooled.device):
            logits = self.mask_predictor(self.mask_head(pooled))
        return logits[torch.arange(len(classes)), classes].float()


def mask_targets(numbers: Tensor, boxes: Tensor, grains: Tensor) -> Tensor:
    """For each box, which of its cells have their centre on the given grain."""
    along = (torch.arange(MASK_CELLS, device=boxes.device) + 0.5) / MASK_CELLS
    points = FINE * (boxes[:, :2, None] + (boxes[:, 2:] - boxes[:, :2])[..., None] * along)
    columns, rows = points.long().clamp(0, len(numbers) - 1).unbind(dim=1)
    return (numbers[rows[:, :, None], columns[:, None]] == grains[:, None, None] + 1).float()
