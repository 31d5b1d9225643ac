from rest_framework.request import Request

from granreview.models import Role
from granreview.permissions import get_in_project
from inference.runs.models import Run


def get_run(request: Request, run_id: int, role: Role = Role.ANNOTATOR) -> Run:
    runs = Run.objects.filter(video__binned_at=None).select_related("video__project")
    return get_in_project(request, runs, run_id, role)
