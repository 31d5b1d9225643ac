from dataclasses import fields

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from granreview.api.bodies import body_of
from granreview.bin import move_to_bin
from granreview.errors import InputError
from granreview.jobs import JobSerializer
from granreview.models import Role
from granreview.permissions import get_in_project, get_project, require_role, user_of
from inference.comparisons import actions
from inference.comparisons.models import Comparison
from inference.engine.evaluate.report import Scores

MAX_CANDIDATES = 8  # Of each kind.


class ComparisonScoresSerializer(serializers.Serializer):
    """Shares are fractions. See docs/evaluation.md."""

    def get_fields(self) -> dict[str, serializers.Field]:
        return {score.name: serializers.FloatField(allow_null=True) for score in fields(Scores)}


class ComparisonMarkSerializer(serializers.Serializer):
    kind = serializers.ChoiceField(["right", "missed", "false", "switched"])
    points_px = serializers.ListField(child=serializers.ListField(child=serializers.FloatField()))


class ComparisonFrameSerializer(serializers.Serializer):
    video = serializers.IntegerField()
    frame = serializers.IntegerField()
    size_px = serializers.ListField(child=serializers.IntegerField())
    missed = serializers.IntegerField()
    false = serializers.IntegerField()
    id_switches = serializers.IntegerField()
    drawing = ComparisonMarkSerializer(many=True)


class ComparisonEntrySerializer(serializers.Serializer):
    name = serializers.CharField()
    method = serializers.CharField()
    run = serializers.IntegerField(allow_null=True, help_text="null for a model")
    scores = ComparisonScoresSerializer()
    worst = ComparisonFrameSerializer(many=True)
    notes = serializers.ListField(child=serializers.CharField())


class ComparisonSerializer(serializers.ModelSerializer):
    job = JobSerializer(read_only=True, allow_null=True)

    class Meta:
        model = Comparison
        fields = read_only_fields = ["id", "project", "truth", "job", "created_by", "created_at"]


class ScoredComparisonSerializer(ComparisonSerializer):
    entries = ComparisonEntrySerializer(many=True, read_only=True)

    class Meta(ComparisonSerializer.Meta):
        fields = [*ComparisonSerializer.Meta.fields, "entries"]


class NewComparisonSerializer(serializers.Serializer):
    dataset = serializers.IntegerField(required=False, help_text="The truth is its test split")
    reviewed_run = serializers.IntegerField(required=False, help_text="The truth is its approved chains")
    models = serializers.ListField(child=serializers.IntegerField(), max_length=MAX_CANDIDATES)
    runs = serializers.ListField(child=serializers.IntegerField(), max_length=MAX_CANDIDATES)


class ComparisonsView(APIView):
    @extend_schema(responses=ComparisonSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        found = get_project(request, project_id).comparisons.select_related("job").defer("entries")
        return Response(ComparisonSerializer(found, many=True).data)

    @extend_schema(request=NewComparisonSerializer, responses={201: ComparisonSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        """Scores models and analyses against one truth."""
        project, body = get_project(request, project_id), body_of(request, NewComparisonSerializer)
        if ("dataset" in body) == ("reviewed_run" in body):
            raise InputError("Choose either a dataset or a reviewed analysis as the truth.")
        comparison = actions.start_comparison(
            project,
            user_of(request),
            get_object_or_404(project.datasets, pk=body["dataset"])
            if "dataset" in body
            else get_object_or_404(project.runs, pk=body["reviewed_run"]),
            [get_object_or_404(project.trained_models, pk=pk) for pk in dict.fromkeys(body["models"])],
            [get_object_or_404(project.runs, pk=pk) for pk in dict.fromkeys(body["runs"])],
        )
        return Response(ComparisonSerializer(comparison).data, 201)


class ComparisonView(APIView):
    @extend_schema(responses=ScoredComparisonSerializer)
    def get(self, request: Request, comparison_id: int) -> Response:
        comparison = get_in_project(request, Comparison.objects, comparison_id)
        return Response(ScoredComparisonSerializer(comparison).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, comparison_id: int) -> Response:
        comparison, user = get_in_project(request, Comparison.objects, comparison_id), user_of(request)
        if comparison.created_by_id != user.pk:
            require_role(comparison.project, user, Role.SUPERVISOR)
        move_to_bin(comparison, user)
        return Response(status=204)
