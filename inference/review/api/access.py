from django.db.models import QuerySet
from rest_framework.request import Request

from granreview.models import Role
from granreview.permissions import permitted
from granreview.prepared import prepared
from inference.runs.models import Run


@prepared
def _runs(run_id: int) -> QuerySet[Run]:
    return Run.objects.filter(pk=run_id, video__binned_at=None).select_related("project", "video__project")


def get_run(request: Request, run_id: int, role: Role = Role.ANNOTATOR) -> Run:
    return permitted(request, _runs(run_id), role)
