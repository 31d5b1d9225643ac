"""Starting, listing and deleting analyses, and the demo."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotation.api import IdField
from annotation.models import Video
from granreview.api.bodies import body_of, query_of
from granreview.api.projects import ProjectSerializer
from granreview.jobs import JobSerializer
from granreview.models import Role
from granreview.permissions import get_in_project, get_project, require_role, user_of
from inference.engine.options import TRACKERS
from inference.runs import actions
from inference.runs.api.models import model_in
from inference.runs.demo import start_demo
from inference.runs.models import Run


class NoticeSerializer(serializers.Serializer):
    kind = serializers.CharField()
    message = serializers.CharField()
    frames = serializers.ListField(child=serializers.IntegerField())


class RunSerializer(serializers.ModelSerializer):
    job = JobSerializer(read_only=True, allow_null=True)
    frames_ready = serializers.IntegerField(read_only=True)
    notices = NoticeSerializer(many=True, read_only=True)

    class Meta:
        model = Run
        fields = read_only_fields = [
            *("id", "project", "video", "model", "model_name", "model_made_labels", "method", "job"),
            *("finished", "frames_ready", "track_count", "notices", "created_by", "created_at"),
        ]


class AnalysisSerializer(serializers.Serializer):
    model = serializers.IntegerField(allow_null=True, help_text="null: the analysis labels a frame itself")
    grain_px = serializers.FloatField(min_value=4, max_value=4000, required=False, allow_null=True)
    tracker = serializers.ChoiceField(TRACKERS, required=False, help_text="Default: the model's own")


class BatchSerializer(AnalysisSerializer):
    videos = serializers.ListField(
        child=IdField(),
        required=False,
        max_length=10_000,
        help_text="Default: every video, photographs aside, that this model has not analysed yet",
    )


class RunQuerySerializer(serializers.Serializer):
    video = serializers.IntegerField(min_value=0, max_value=2**62, required=False)


class DemoSerializer(serializers.Serializer):
    project = ProjectSerializer()
    job = JobSerializer()


class RunsView(APIView):
    @extend_schema(parameters=[RunQuerySerializer], responses=RunSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        found = get_project(request, project_id).runs.filter(video__binned_at=None)
        found = found.filter(**query_of(request, RunQuerySerializer))
        return Response(RunSerializer(found.select_related("job"), many=True).data)

    @extend_schema(request=BatchSerializer, responses={201: RunSerializer(many=True)})
    def post(self, request: Request, project_id: int) -> Response:
        """Analyses many videos with the same settings, each as a job of its own."""
        project = get_project(request, project_id)
        body = body_of(request, BatchSerializer)
        body["model"] = model_in(project, body["model"])
        started = actions.start_batch(project, user_of(request), **body)
        return Response(RunSerializer(started, many=True).data, 201)


@extend_schema(request=AnalysisSerializer, responses={201: RunSerializer})
@api_view(["POST"])
def analyse(request: Request, video_id: int) -> Response:
    video = get_in_project(request, Video.objects, video_id)
    body = body_of(request, AnalysisSerializer)
    body["model"] = model_in(video.project, body["model"])
    return Response(RunSerializer(actions.start_run(video, user_of(request), **body)).data, 201)


class RunView(APIView):
    @extend_schema(responses=RunSerializer)
    def get(self, request: Request, run_id: int) -> Response:
        return Response(RunSerializer(get_in_project(request, Run.objects, run_id)).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, run_id: int) -> Response:
        """A finished run may hold other people's review work, so only a supervisor deletes it."""
        run, user = get_in_project(request, Run.objects, run_id), user_of(request)
        if run.finished or run.created_by_id != user.pk:
            require_role(run.project, user, Role.SUPERVISOR)
        actions.delete_run(run, user)
        return Response(status=204)


@extend_schema(request=None, responses={201: DemoSerializer})
@api_view(["POST"])
def demo(request: Request) -> Response:
    """Makes a project whose job adds a simulated clip, then trains a model and analyses the clip."""
    job = start_demo(user_of(request))
    return Response(
        DemoSerializer({"project": job.project, "job": job}, context={"user": request.user}).data, 201
    )
