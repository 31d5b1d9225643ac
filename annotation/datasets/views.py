from django.db.models import Count, Prefetch, Sum
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotation.api import BoxField, IdField, PixelsField
from annotation.datasets import actions
from annotation.models import Covered, Dataset, DatasetFrame, LabelPolicy
from granreview.api.bodies import body_of
from granreview.bin import move_to_bin
from granreview.models import Role
from granreview.permissions import get_in_project, get_project, user_of


class LabelPolicySerializer(serializers.Serializer):
    covered = serializers.ChoiceField(Covered.choices, help_text="What grains flagged as occluded are")
    min_diameter_px = PixelsField(min_value=0, max_value=10_000, help_text="Smaller grains are background")


class NewDatasetSerializer(serializers.Serializer):
    name = serializers.CharField(max_length=200, allow_blank=True, required=False)
    videos = serializers.ListField(child=IdField(), allow_null=True, required=False, max_length=10_000)
    accepted_only = serializers.BooleanField(required=False)
    crop_px = BoxField(allow_null=True, required=False)
    split_by = serializers.ChoiceField(Dataset.SplitBy.choices, required=False)
    ratios = serializers.ListField(child=PixelsField(min_value=0), min_length=3, max_length=3, required=False)
    stretch_frames = serializers.IntegerField(min_value=2, max_value=10**7, required=False)
    seed = IdField(required=False)


class DatasetSplitSerializer(serializers.Serializer):
    split = serializers.ChoiceField(DatasetFrame.Split.choices)
    frames = serializers.IntegerField()
    outlines = serializers.IntegerField(help_text="Before any crop")


class DatasetSerializer(serializers.ModelSerializer):
    crop_px = serializers.ListField(child=serializers.IntegerField(), allow_null=True, read_only=True)
    ratios = serializers.ListField(child=serializers.FloatField(), read_only=True)
    notes = serializers.ListField(child=serializers.CharField(), read_only=True)
    splits = serializers.SerializerMethodField()

    class Meta:
        model = Dataset
        fields = read_only_fields = [
            *("id", "project", "version", "name", "created_by", "created_at", "covered", "min_diameter_px"),
            *("crop_px", "split_by", "ratios", "stretch_frames", "seed", "accepted_only", "notes", "splits"),
        ]

    @extend_schema_field(DatasetSplitSerializer(many=True))
    def get_splits(self, dataset: Dataset) -> list[dict[str, object]]:
        totals = (
            dataset.frames.order_by()
            .values("split")
            .annotate(frames=Count("id"), outlines=Sum("outline_count"))
        )
        found = {total["split"]: dict(total) for total in totals}
        return [found.get(split, {"split": split, "frames": 0, "outlines": 0}) for split in actions.SPLITS]


class DatasetFrameSerializer(serializers.ModelSerializer):
    video = serializers.IntegerField(source="labelled_frame.video_id")
    frame = serializers.IntegerField(source="labelled_frame.frame")

    class Meta:
        model = DatasetFrame
        fields = ["video", "frame", "revision", "split", "outline_count"]


class DatasetDetailSerializer(DatasetSerializer):
    frames = DatasetFrameSerializer(many=True, read_only=True)

    class Meta(DatasetSerializer.Meta):
        fields = [*DatasetSerializer.Meta.fields, "frames"]


class Datasets(APIView):
    @extend_schema(responses=DatasetSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        return Response(DatasetSerializer(get_project(request, project_id).datasets, many=True).data)

    @extend_schema(request=NewDatasetSerializer, responses={201: DatasetSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        project = get_project(request, project_id)
        dataset = actions.freeze(project, user_of(request), **body_of(request, NewDatasetSerializer))
        return Response(DatasetSerializer(dataset).data, status=201)


class OneDataset(APIView):
    @extend_schema(responses=DatasetDetailSerializer)
    def get(self, request: Request, dataset_id: int) -> Response:
        # Joined, because SQLite refuses to prefetch the parents of over 1,000 rows.
        frames = DatasetFrame.objects.select_related("labelled_frame")
        datasets = Dataset.objects.prefetch_related(Prefetch("frames", frames))
        return Response(DatasetDetailSerializer(get_in_project(request, datasets, dataset_id)).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, dataset_id: int) -> Response:
        dataset = get_in_project(request, Dataset.objects, dataset_id, Role.SUPERVISOR)
        move_to_bin(dataset, user_of(request))
        return Response(status=204)


class Policy(APIView):
    @extend_schema(responses=LabelPolicySerializer)
    def get(self, request: Request, project_id: int) -> Response:
        return Response(LabelPolicySerializer(LabelPolicy.of(get_project(request, project_id))).data)

    @extend_schema(request=LabelPolicySerializer, responses=LabelPolicySerializer)
    def put(self, request: Request, project_id: int) -> Response:
        project = get_project(request, project_id, Role.SUPERVISOR)
        actions.set_policy(project, user_of(request), **body_of(request, LabelPolicySerializer))
        return Response(LabelPolicySerializer(LabelPolicy.of(project)).data)
