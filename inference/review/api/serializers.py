"""What the review's endpoints take and give. Long lists are sent as built; these then only describe them."""

from typing import Any

from rest_framework import serializers as s

from annotation.api import IdField, PixelsField, PointsField
from granreview.jobs import JobSerializer
from inference.engine.chains.chain import LAST_FRAME
from inference.engine.chains.edits import EDIT_KINDS, Edit, Link
from inference.engine.chains.suspects import KINDS, MOST_LINKS

MAX_TRACKS = 200_000
MAX_SAMPLE = 300


class FrameField(s.IntegerField):
    def __init__(self, **options: Any) -> None:
        super().__init__(min_value=0, max_value=LAST_FRAME, **options)


class IdsField(s.ListField):
    def __init__(self, max_length: int = MAX_TRACKS, **options: Any) -> None:
        super().__init__(child=IdField(), max_length=max_length, **options)


class SeenSerializer(s.Serializer):
    revision = IdField(help_text="The revision that the sender was looking at")


class SeenCalibrationSerializer(SeenSerializer):
    calibration_revision = IdField()


class TrackLinkSerializer(s.Serializer):
    tail = IdField()
    last = FrameField()
    head = IdField()
    first = FrameField()


class TrackEditSerializer(s.Serializer):
    kind = s.ChoiceField([*EDIT_KINDS, "add", "extend"])
    tracks = IdsField()
    first = FrameField(required=False)
    last = FrameField(required=False, help_text="Left out: to the end")
    links = s.ListField(child=TrackLinkSerializer(), max_length=MOST_LINKS, required=False)
    angle_deg = PixelsField(min_value=-3600, max_value=3600, required=False)
    outline_px = PointsField(required=False)

    def validate(self, values: dict[str, Any]) -> Edit:
        links = [Link(**link) for link in values.pop("links", [])]
        return Edit(**values, links=links)


class EditingSerializer(SeenSerializer):
    edit = TrackEditSerializer()


class FollowingSerializer(EditingSerializer):
    grain_label = s.CharField(max_length=200, required=False)


class RevertingSerializer(SeenSerializer):
    target = IdField(required=False, help_text="An entry of the log; left out: the sender's own next one")


class DismissingSerializer(SeenSerializer):
    keys = s.ListField(child=s.CharField(max_length=80), max_length=1000, required=False)
    kind = s.ChoiceField(KINDS, required=False)


class JudgingSerializer(SeenCalibrationSerializer):
    tracks = IdsField(min_length=1)
    state = s.ChoiceField(["approved", "rejected", "unreviewed"])
    reason = s.CharField(max_length=300, allow_blank=True, required=False)
    despite_suspects = s.BooleanField(required=False)


class BulkApprovalSerializer(SeenCalibrationSerializer):
    population = IdsField(min_length=1)
    checked = s.IntegerField(min_value=0, max_value=MAX_SAMPLE, help_text="The size of the sample")
    wrong = IdsField(max_length=MAX_SAMPLE)


class SampleSizeSerializer(s.Serializer):
    size = s.IntegerField(min_value=0, max_value=MAX_SAMPLE)


class ChainSampleSerializer(SeenCalibrationSerializer):
    population = IdsField()
    sample = IdsField()
    upper_error_rates = s.ListField(child=s.FloatField(), help_text="If 0, 1, 2, ... of the sample are wrong")


class StampSerializer(s.Serializer):
    by = s.CharField()
    at = s.DateTimeField()
    revision = s.IntegerField()


class VerdictSerializer(StampSerializer):
    state = s.ChoiceField(["approved", "rejected"])
    reason = s.CharField()
    stale = s.ChoiceField(["track", "calibration"], allow_null=True, help_text="What has changed since")


class SignOffSerializer(StampSerializer):
    stale = s.BooleanField()


class SampleCheckSerializer(s.Serializer):
    population = s.IntegerField()
    checked = s.IntegerField()
    wrong = s.IntegerField()
    upper_error_rate = s.FloatField()


class TrackRowSerializer(s.Serializer):
    id = s.IntegerField()
    version = s.IntegerField(help_text="The revision that gave it its rows; 0 if the tracker did")
    label = s.CharField()  # type: ignore[assignment]
    first = s.IntegerField()
    last = s.IntegerField()
    samples = s.IntegerField()
    missing = s.IntegerField()
    diameter_px = s.FloatField()
    translation_px = s.FloatField()
    rotation_deg = s.FloatField(allow_null=True)
    edited = s.BooleanField()
    deleted = s.BooleanField()
    verdict = VerdictSerializer(allow_null=True)


class ReviewHeaderSerializer(SeenCalibrationSerializer):
    sign_off = SignOffSerializer(allow_null=True)
    samples = SampleCheckSerializer(many=True)


class ReviewSerializer(ReviewHeaderSerializer):
    ready = s.BooleanField(help_text="Whether the suspects have been found; until then there are no tracks")
    scan = JobSerializer(allow_null=True)
    tracks = TrackRowSerializer(many=True)


class ReviewChangeSerializer(ReviewHeaderSerializer):
    run = s.IntegerField()
    video = s.IntegerField()
    summary = s.CharField()
    moved = s.BooleanField(help_text="Whether any pose changed")
    tracks = TrackRowSerializer(many=True, allow_null=True, help_text="Those that changed; null: too many")
    gone = IdsField()


class EditPreviewSerializer(SeenSerializer):
    summary = s.CharField()
    first = s.IntegerField()
    last = s.IntegerField()
    confirmed = s.BooleanField(help_text="It makes joins, and the pictures bear them all out")
    warnings = s.ListField(child=s.CharField())


class SuspectSerializer(s.Serializer):
    key = s.CharField()
    kind = s.ChoiceField(KINDS)
    weight = s.FloatField()
    reasons = s.ListField(child=s.CharField())
    tracks = IdsField()
    before = s.IntegerField(help_text="The last frame before the incident; may be -1")
    after = s.IntegerField()
    x_px = s.FloatField()
    y_px = s.FloatField()
    size_px = s.FloatField()
    proposal = s.CharField()
    edit = TrackEditSerializer(allow_null=True, help_text="null: it is best left as it is")


class SuspectFilterSerializer(s.Serializer):
    kind = s.ChoiceField(KINDS, required=False)
    track = IdField(required=False)


class SuspectQueueSerializer(SeenSerializer):
    suspects = SuspectSerializer(many=True, help_text="The likeliest errors of those asked for")
    kinds = s.DictField(child=s.IntegerField(), help_text="How many are open, of each kind")
    by_track = s.DictField(child=s.IntegerField())
    frames = IdsField(help_text="Where there is any")


class LogEntrySerializer(s.Serializer):
    revision = s.IntegerField()
    actor = s.CharField()
    created_at = s.DateTimeField()
    summary = s.CharField()
    track = s.IntegerField(allow_null=True)
    frame = s.IntegerField(allow_null=True)
    undoable = s.BooleanField()
    undone = s.BooleanField()


class LogQuerySerializer(s.Serializer):
    limit = s.IntegerField(min_value=0, max_value=1_000_000, default=100)


class ReviewLogSerializer(s.Serializer):
    entries = LogEntrySerializer(many=True, help_text="Latest first")
    undo = s.CharField(allow_null=True, help_text="What the asker's next undo would take back")
    redo = s.CharField(allow_null=True)


class TrackSpanSerializer(s.Serializer):
    origin = s.ChoiceField(["tracked", "joined", "added", "edited", "bridged"])
    first = s.IntegerField()
    last = s.IntegerField()


class ChainCurvesSerializer(s.Serializer):
    length_unit = s.ChoiceField(["mm", "px"])
    frames = IdsField()
    translation = s.ListField(child=s.FloatField(allow_null=True))
    rotation_deg = s.ListField(child=s.FloatField(allow_null=True))
    spans = TrackSpanSerializer(many=True)


class StripQuerySerializer(s.Serializer):
    tracks = s.RegexField(r"^\d{1,9}(,\d{1,9}){0,3}$", help_text="Up to four ids, with commas")
    before = s.IntegerField(min_value=-1, max_value=10**9, required=False)
    after = s.IntegerField(min_value=0, max_value=10**9, required=False, help_text="Left out: its whole life")
    versions = s.CharField(required=False, help_text="The tracks' own, which lets a browser keep the picture")


class NewNoteSerializer(s.Serializer):
    track = IdField()
    frame = FrameField()
    text = s.CharField(max_length=2000)


class NoteStateSerializer(s.Serializer):
    resolved = s.BooleanField()


class NoteSerializer(NoteStateSerializer):
    id = s.IntegerField()
    track = s.IntegerField(allow_null=True)
    frame = s.IntegerField()
    text = s.CharField()
    author = s.CharField()
    created_at = s.DateTimeField()


class TrainingFrameSerializer(s.Serializer):
    frame = s.IntegerField(min_value=0, max_value=10**9)


class SentLabelsSerializer(s.Serializer):
    labelled = s.IntegerField()
    ignored = s.IntegerField()


class ReviewTallySerializer(s.Serializer):
    run = s.IntegerField()
    tracks = s.IntegerField()
    approved = s.IntegerField()
    rejected = s.IntegerField()
    stale = s.IntegerField()
    signed_off = s.BooleanField()
