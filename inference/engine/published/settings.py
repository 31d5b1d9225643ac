"""Everything that can be set for the published methods, and the presets. Needs no torch."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from granreview.errors import InputError
from inference.engine.options import PRESETS, Backbone

Share = Annotated[float, Field(ge=0, le=1)]
Weight = Annotated[float, Field(ge=0, le=1000)]


class RunSettings(BaseModel):
    """What an analysis may change without training again. The defaults are the papers'."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    min_score: Share = 0.7
    nms_iou: Share = 0.3
    max_instances: int | None = Field(None, ge=1)  # Table 1 has 100, which drops most grains of a full bed.
    support_frames: int = Field(4, ge=1, le=16)

    # Deep SORT.
    motion_weight: Share = 0.8  # λ
    max_cosine: float = Field(0.2, gt=0, le=2)  # t⁽²⁾, for which the paper gives no value.
    max_age: int = Field(30, ge=1, le=10_000)
    confirm_frames: int = Field(3, ge=1, le=30)
    gallery: int = Field(100, ge=1, le=1000)

    # MaskTrack and IoUTracker+.
    memory_frames: int = Field(5, ge=1, le=100)
    confidence_weight: Weight = 1
    overlap_weight: Weight = 2
    class_weight: Weight = 10
    min_overlap: Share = 0.3  # IoUTracker+ alone.
    forget_frames: int = Field(300, ge=1, le=100_000)

    @field_validator("*", mode="before")
    @classmethod
    def _typed(cls, value: Any) -> Any:
        """As a person types them: `auto` for no value, and commas between several."""
        return (
            None
            if value == "auto"
            else value.split(",")
            if isinstance(value, str) and "," in value
            else value
        )


class Settings(RunSettings):
    """A network and its training. The defaults are Table 1 of the rock paper."""

    backbone: Backbone = "resnet101"
    weights: Literal["imagenet", "coco", "none"] = "imagenet"
    stages: int = Field(4, ge=3, le=4)
    width: int = Field(256, ge=16, le=512)  # Channels of the pyramid and of the mask head.
    hidden: int = Field(1024, ge=16, le=2048)  # Of the box head and the tracking head.
    mask_layers: int = Field(4, ge=1, le=8)
    roi_points: int = Field(2, ge=1, le=4)  # RoIAlign's samples along each side of a bin.
    # One size for each level of the pyramid; with none, they are taken from the labels.
    anchors_px: tuple[Annotated[float, Field(gt=0, le=4096)], ...] | None = (16, 32, 64, 128, 256)
    seen_grain_px: float | None = Field(None, ge=12, le=256)  # Resize so that a typical grain is this wide.

    loss: Literal["arcface", "softmax"] = "arcface"
    arcface_scale: float = Field(10, gt=0, le=128)
    arcface_margin: float = Field(0.3, ge=0, le=1.5)  # Radians.
    fusion: bool = False
    memory: bool = False

    steps: int = Field(8000, ge=1)
    epochs: int | None = Field(None, ge=1, le=10_000)  # Takes the place of `steps`.
    batch: int = Field(2, ge=1, le=64)
    crop_px: int = Field(1024, ge=64, le=4096)
    optimiser: Literal["sgd", "adamw"] = "sgd"
    learning_rate: float = Field(1e-3, gt=0, le=1)
    backbone_rate: Share = 1  # The backbone's share of the learning rate.
    weight_decay: Share = 1e-4
    schedule: Literal["constant", "steps", "linear"] = "constant"
    sampled_anchors: int = Field(256, ge=8, le=4096)
    proposals: int = Field(2000, ge=8, le=100_000)  # At least; more where more grains fit the picture.
    sampled_rois: int = Field(200, ge=8, le=4096)
    context_gradients: bool = True  # Whether support and reference frames train the backbone too.

    @model_validator(mode="after")
    def _parts_fit(self) -> Self:
        if self.anchors_px is not None and len(self.anchors_px) != self.levels:
            raise ValueError(f"anchors_px needs {self.levels} sizes, one for each level of the pyramid")
        if self.weights == "coco" and (self.backbone, self.stages, self.width) != ("resnet50", 4, 256):
            raise ValueError("COCO weights exist only for resnet50 at the paper preset's size")
        return self

    @property
    def levels(self) -> int:
        return 5 if self.stages == 4 else 3


_QUICK: dict[str, Any] = {
    "backbone": "resnet18",
    "stages": 3,
    "width": 48,
    "hidden": 256,
    "mask_layers": 2,
    "roi_points": 1,
    "anchors_px": None,
    "seen_grain_px": 32,
    "steps": 1500,
    "epochs": None,
    "crop_px": 128,
    "optimiser": "adamw",
    "learning_rate": 1e-3,
    "backbone_rate": 0.3,
    "schedule": "linear",
    "sampled_anchors": 128,
    "proposals": 64,
    "sampled_rois": 48,
    "context_gradients": False,
}
_MASKTRACK: dict[str, Any] = {
    "loss": "softmax",
    "fusion": True,
    "memory": True,
    "epochs": 12,
    "learning_rate": 5e-3,
    "schedule": "steps",
}


def preset_settings(method: str, preset: str, changes: Mapping[str, Any]) -> Settings:
    if preset not in PRESETS:
        raise InputError(f"There is no preset {preset!r}; choose from {', '.join(PRESETS)}.")
    values = (_MASKTRACK if method == "masktrack" else {}) | (_QUICK if preset == "quick" else {})
    settings = checked(Settings, values | dict(changes))
    if method != "masktrack" and (settings.fusion or settings.memory):
        raise InputError("The fusion and memory settings belong to the masktrack method.")
    return settings


def run_settings(stored: Mapping[str, Any], changes: Mapping[str, Any]) -> RunSettings:
    """A model's own settings, which a rigid model lacks, with an analysis's changes."""
    if fixed := [name for name in changes if name in Settings.model_fields.keys() - RunSettings.model_fields]:
        raise InputError(f"The setting {fixed[0]} is fixed when a model is trained.")
    own = {name: value for name, value in stored.items() if name in RunSettings.model_fields}
    if stored.get("memory") is False:
        own["memory_frames"] = 1
    return checked(RunSettings, own | dict(changes))


def checked[AnySettings: RunSettings](kind: type[AnySettings], values: Mapping[str, Any]) -> AnySettings:
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        first = error.errors()[0]
        if not first["loc"]:
            raise InputError(f"The settings do not fit together: {first['ctx']['error']}.") from None
        if first["type"] == "extra_forbidden":
            raise InputError(f"There is no setting {first['loc'][0]}; docs/methods.md lists them.") from None
        reason = first["msg"].replace("Input should", "should", 1)
        raise InputError(f"The setting {first['loc'][0]} {reason}.") from None
