from django.urls import path
from rest_framework.decorators import api_view
from rest_framework.response import Response

from granreview import urls
from granreview.files import serve_file
from granreview.jobs import JobSerializer, start_job
from granreview.permissions import get_project


@api_view(["POST"])
def start(request, project_id, queue):
    project = get_project(request, project_id)
    job = start_job(f"probe-{queue}", project, request.user, title="Probe", gate=request.data["gate"])
    return Response(JobSerializer(job).data)


@api_view(["GET"])
def file(request, project_id):
    return serve_file(get_project(request, project_id).folder / "probe.bin", download_as="砂 1.bin")


urlpatterns = [
    path("api/projects/<int:project_id>/probe.bin", file),
    path("api/projects/<int:project_id>/probe/<queue>/", start),
    *urls.urlpatterns,
]
