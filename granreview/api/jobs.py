"""Watching and cancelling jobs."""

from django.db.models import Q
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from granreview.jobs import JobSerializer, cancel_job
from granreview.models import Job, Role
from granreview.permissions import get_in_project, get_project, require_role, user_of

RECENT_JOBS = 100


@extend_schema(responses=JobSerializer(many=True))
@api_view(["GET"])
def jobs(request: Request, project_id: int) -> Response:
    """Every job that has not ended, and the hundred newest."""
    every = get_project(request, project_id).jobs.all()
    listed = every.filter(Q(finished_at=None) | Q(pk__in=every[:RECENT_JOBS]))
    return Response(JobSerializer(listed, many=True).data)


@extend_schema(responses=JobSerializer)
@api_view(["GET"])
def job(request: Request, job_id: int) -> Response:
    return Response(JobSerializer(get_in_project(request, Job.objects, job_id)).data)


@extend_schema(request=None, responses=JobSerializer)
@api_view(["POST"])
def cancel(request: Request, job_id: int) -> Response:
    """Anyone may cancel their own job, and a supervisor any job."""
    found, user = get_in_project(request, Job.objects, job_id), user_of(request)
    if found.created_by_id != user.pk:
        require_role(found.project, user, Role.SUPERVISOR)
    cancel_job(found, user)
    found.refresh_from_db()
    return Response(JobSerializer(found).data)
