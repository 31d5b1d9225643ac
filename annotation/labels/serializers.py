from typing import Any

from rest_framework import serializers

from annotation.api import IdField, PointsField, TokenField
from annotation.formats.shapes import MAX_LABEL_LENGTH, MAX_SHAPES, parse_shape
from annotation.labels.edits import Edit
from annotation.labels.store import ORIGINS, Record, record_of
from annotation.models import Change, LabelClass, LabelledFrame

_LABELME_KEYS = ("label", "shape_type", "points", "group_id", "flags")


class ShapeSerializer(serializers.Serializer):
    id = serializers.CharField(read_only=True)
    version = serializers.CharField(read_only=True, help_text="The batch that last wrote it")
    order = serializers.IntegerField(read_only=True, help_text="Later shapes lie on top")
    author = serializers.IntegerField(read_only=True, allow_null=True)
    label = serializers.CharField(max_length=MAX_LABEL_LENGTH, allow_blank=True, trim_whitespace=False)  # type: ignore[assignment]
    shape_type = serializers.CharField()
    points = PointsField()
    group_id = serializers.IntegerField(allow_null=True, default=None)
    flags = serializers.DictField(child=serializers.BooleanField(), default=dict)
    extra = serializers.DictField(default=dict, help_text="LabelMe's other keys: description, mask, ...")
    origin = serializers.ChoiceField(ORIGINS, default="drawn")
    origin_detail = serializers.CharField(max_length=300, allow_blank=True, default="")
    proposal = serializers.BooleanField(default=False)
    rival_of = TokenField(allow_null=True, default=None, help_text="The shape that this one clashed with")

    def validate(self, data: dict[str, Any]) -> Record:
        shape = parse_shape(data["extra"] | {key: data[key] for key in _LABELME_KEYS}, "A shape")
        record = record_of(shape, data["origin"], data["origin_detail"], proposal=data["proposal"])
        return record | {"rival_of": data["rival_of"]}


class ShapeEditSerializer(serializers.Serializer):
    id = TokenField()
    base = TokenField(allow_null=True, help_text="The version that was edited; null for a new shape")
    shape = ShapeSerializer(allow_null=True, help_text="Null deletes")

    def validate(self, data: dict[str, Any]) -> Edit:
        return Edit(**data)


class ShapeBatchSerializer(serializers.Serializer):
    batch = TokenField()
    summary = serializers.CharField(max_length=200, allow_blank=True, default="")
    edits = serializers.ListSerializer[Edit](
        child=ShapeEditSerializer(), allow_empty=False, max_length=MAX_SHAPES
    )


class ShapeClashSerializer(serializers.Serializer):
    id = serializers.CharField()
    rival = serializers.CharField(allow_null=True, help_text="Where the sender's version was saved")
    author = serializers.IntegerField(allow_null=True)


class SavedBatchSerializer(serializers.Serializer):
    revision = serializers.IntegerField()
    shapes = ShapeSerializer(many=True, help_text="Those that the batch wrote, as they are now")
    deleted = serializers.ListField(child=serializers.CharField())
    clashes = ShapeClashSerializer(many=True)


class FrameLabelsSerializer(serializers.Serializer):
    revision = serializers.IntegerField()
    shapes = ShapeSerializer(many=True)
    status = serializers.ChoiceField(LabelledFrame.Status.choices)
    assignee = serializers.IntegerField(allow_null=True)
    next_group_id = serializers.IntegerField(help_text="Unused in every frame of the video")


class FrameLabelsQuerySerializer(serializers.Serializer):
    revision = IdField(required=False, help_text="The frame as it was then")


class GroupIdsSerializer(serializers.Serializer):
    count = serializers.IntegerField(min_value=1, max_value=MAX_SHAPES)
    first = serializers.IntegerField(read_only=True)


class FrameChangeSerializer(serializers.ModelSerializer):
    author_name = serializers.CharField(source="author.display_name", default="", read_only=True)

    class Meta:
        model = Change
        fields = read_only_fields = [
            "revision",
            "author",
            "author_name",
            "created_at",
            "summary",
            "shape_count",
        ]


class FrameHistoryQuerySerializer(serializers.Serializer):
    before = IdField(required=False, help_text="Only revisions below this one")


class FrameRestoreSerializer(serializers.Serializer):
    revision = IdField()
    batch = TokenField()


class LabelledFrameSerializer(serializers.ModelSerializer):
    video_name = serializers.CharField(read_only=True)
    open_comments = serializers.IntegerField(read_only=True)

    class Meta:
        model = LabelledFrame
        fields = read_only_fields = [
            *("video", "video_name", "frame", "revision", "status", "assignee", "updated_at"),
            *("shape_count", "outline_count", "proposal_count", "rival_count", "open_comments"),
        ]


class LabelClassSerializer(serializers.ModelSerializer):
    colour = serializers.RegexField(r"^#[0-9a-fA-F]{6}$", required=False)

    class Meta:
        model = LabelClass
        fields = ["id", "name", "colour"]
