"""What the views of labels share."""

from typing import Any

from django.db.models import QuerySet
from django.http import Http404
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request

from annotation.formats.shapes import MAX_COORDINATE_PX, parse_points
from annotation.models import Video
from granreview.models import Role
from granreview.permissions import permitted
from granreview.prepared import prepared


@prepared
def _videos(video_id: int) -> QuerySet[Video]:
    return Video.objects.select_related("project").filter(pk=video_id)


def get_video(request: Request, video_id: int, role: Role = Role.ANNOTATOR, frame: int = 0) -> Video:
    video = permitted(request, _videos(video_id), role)
    if frame >= video.frame_count:
        raise Http404
    return video


@extend_schema_field({"type": "array", "items": {"type": "array", "items": {"type": "number"}}})
class PointsField(serializers.Field):
    """[x, y] pairs in pixels. Nested list fields would take seconds over a full frame."""

    def to_internal_value(self, data: Any) -> list[list[float]]:
        return parse_points(data, "A shape")

    def to_representation(self, value: Any) -> Any:
        return value


class PixelsField(serializers.FloatField):
    def __init__(self, **options: Any) -> None:
        options.setdefault("min_value", -MAX_COORDINATE_PX)
        options.setdefault("max_value", MAX_COORDINATE_PX)
        super().__init__(**options)

    def to_internal_value(self, data: Any) -> float:
        value = super().to_internal_value(data)
        if value != value:  # The text "nan" passes every comparison with a limit.
            self.fail("invalid")
        return value


class BoxField(serializers.ListField):
    """Left, top, right and bottom, from any two opposite corners."""

    def __init__(self, **options: Any) -> None:
        super().__init__(child=PixelsField(), min_length=4, max_length=4, **options)

    def to_internal_value(self, data: Any) -> list[float]:
        values = super().to_internal_value(data)
        if len(values) != 4:
            raise serializers.ValidationError("Give left, top, right and bottom.")
        (left, right), (top, bottom) = sorted(values[::2]), sorted(values[1::2])
        return [left, top, right, bottom]


class IdField(serializers.IntegerField):
    def __init__(self, **options: Any) -> None:
        super().__init__(min_value=0, max_value=2**31 - 1, **options)


class TokenField(serializers.RegexField):
    """The name that a client gives to a shape or a batch."""

    def __init__(self, **options: Any) -> None:
        super().__init__(r"^[A-Za-z0-9_-]{1,40}$", **options)
