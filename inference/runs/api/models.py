"""Training, listing, downloading and uploading models."""

from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view, parser_classes
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from granreview.api.bodies import body_of
from granreview.files import serve_file
from granreview.jobs import JobSerializer
from granreview.models import Project, Role
from granreview.permissions import get_in_project, get_project, require_role, user_of
from inference.engine.options import METHODS, PRESETS, is_weak
from inference.runs import actions
from inference.runs.models import TrainedModel


class TrainedModelSerializer(serializers.ModelSerializer):
    job = JobSerializer(read_only=True, allow_null=True)
    labels = serializers.ListField(child=serializers.CharField(), read_only=True)
    weak = serializers.SerializerMethodField(help_text="It does badly even on its own training frames")

    class Meta:
        model = TrainedModel
        fields = read_only_fields = [
            *("id", "project", "name", "origin", "ready", "job", "start_from", "dataset", "method", "labels"),
            *("grain_px", "steps", "training_f1", "model_made_labels", "created_by", "created_at"),
            *("resumable", "weak"),
        ]

    def get_weak(self, model: TrainedModel) -> bool:
        return is_weak(model.training_f1)


class TrainingSerializer(serializers.Serializer):
    name = serializers.CharField(max_length=200, required=False, allow_blank=True)
    method = serializers.ChoiceField(METHODS, required=False)
    steps = serializers.IntegerField(min_value=1, max_value=1_000_000, required=False, allow_null=True)
    start_from = serializers.IntegerField(required=False, allow_null=True, help_text="A model to fine-tune")
    dataset = serializers.IntegerField(required=False, allow_null=True, help_text="Default: all labels now")
    preset = serializers.ChoiceField(PRESETS, required=False, help_text="For the published methods")
    settings = serializers.DictField(required=False, help_text="Changes to the preset; see docs/methods.md")
    allow_long = serializers.BooleanField(required=False, help_text="Train even if it takes many hours")


class ModelNameSerializer(serializers.Serializer):
    name = serializers.CharField(max_length=200)


class ModelFileSerializer(serializers.Serializer):
    file = serializers.FileField()


def model_in(project: Project, model_id: int | None) -> TrainedModel | None:
    return None if model_id is None else get_object_or_404(project.trained_models, pk=model_id)


class ModelsView(APIView):
    @extend_schema(responses=TrainedModelSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        models = get_project(request, project_id).trained_models.select_related("job")
        return Response(TrainedModelSerializer(models, many=True).data)

    @extend_schema(request=TrainingSerializer, responses={201: TrainedModelSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        """Trains a model from the project's labelled frames."""
        project = get_project(request, project_id)
        body = body_of(request, TrainingSerializer)
        body["start_from"] = model_in(project, body.get("start_from"))
        model = actions.start_training(project, user_of(request), **body)
        return Response(TrainedModelSerializer(model).data, 201)


class ModelView(APIView):
    @extend_schema(responses=TrainedModelSerializer)
    def get(self, request: Request, model_id: int) -> Response:
        return Response(TrainedModelSerializer(get_in_project(request, TrainedModel.objects, model_id)).data)

    @extend_schema(request=ModelNameSerializer, responses=TrainedModelSerializer)
    def patch(self, request: Request, model_id: int) -> Response:
        model = self.own(request, model_id)
        actions.rename_model(model, user_of(request), **body_of(request, ModelNameSerializer))
        return Response(TrainedModelSerializer(model).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, model_id: int) -> Response:
        actions.delete_model(self.own(request, model_id), user_of(request))
        return Response(status=204)

    @staticmethod
    def own(request: Request, model_id: int) -> TrainedModel:
        """A model may be changed by whoever made it, and by a supervisor."""
        model, user = get_in_project(request, TrainedModel.objects, model_id), user_of(request)
        if model.created_by_id != user.pk:
            require_role(model.project, user, Role.SUPERVISOR)
        return model


@extend_schema(request=None, responses=TrainedModelSerializer)
@api_view(["POST"])
def resume(request: Request, model_id: int) -> Response:
    """Carries on a training that was cancelled or failed, from its last checkpoint."""
    model = ModelView.own(request, model_id)
    actions.resume_training(model, user_of(request))
    return Response(TrainedModelSerializer(model).data)


@extend_schema(request=ModelFileSerializer, responses={201: TrainedModelSerializer})
@api_view(["POST"])
@parser_classes([MultiPartParser])
def upload(request: Request, project_id: int) -> Response:
    project = get_project(request, project_id)
    file = body_of(request, ModelFileSerializer)["file"]
    model = actions.upload_model(project, user_of(request), file.name, file.chunks())
    return Response(TrainedModelSerializer(model).data, 201)


@extend_schema(responses={(200, "application/octet-stream"): bytes})
@api_view(["GET"])
def download(request: Request, model_id: int) -> HttpResponseBase:
    model = get_in_project(request, TrainedModel.objects, model_id)
    name = f"{model.name}.safetensors"
    return serve_file(model.path, content_type="application/octet-stream", download_as=name)
