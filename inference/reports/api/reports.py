"""Making, listing and downloading reports."""

from functools import cache

from django.http import Http404
from django.http.response import HttpResponseBase
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotation.api import IdField
from granreview.api.bodies import body_of
from granreview.files import serve_file
from granreview.jobs import JobSerializer
from granreview.models import Project, Role
from granreview.permissions import get_in_project, get_project, user_of
from inference.reports.api.bodies import ChainsSerializer
from inference.reports.issuing import delete_report, start_report
from inference.reports.models import Report
from inference.reports.subject import Provenance

MOST_RUNS = 200


class NewReportSerializer(ChainsSerializer):
    runs = serializers.ListField(child=IdField(), min_length=1, max_length=MOST_RUNS)
    formats = serializers.ListField(
        child=serializers.ChoiceField(Report.Format.values), min_length=1, max_length=20
    )


@extend_schema_field(Provenance)  # type: ignore[arg-type]  # Its pydantic support is untyped.
class ProvenanceField(serializers.JSONField):
    pass


class ReportSerializer(serializers.ModelSerializer):
    job = JobSerializer(allow_null=True)
    formats = serializers.ListField(child=serializers.ChoiceField(Report.Format.values))
    sources = serializers.ListField(child=ProvenanceField())
    author = serializers.CharField(source="created_by.display_name", default="", read_only=True)
    outdated = serializers.SerializerMethodField(help_text="A review or calibration has changed since")

    class Meta:
        model = Report
        fields = read_only_fields = [
            *("id", "title", "formats", "job", "author", "created_at"),
            *("file_name", "size_bytes", "sha256", "issued", "sources", "outdated"),
        ]

    def get_outdated(self, report: Report) -> bool:
        return any(
            self.context["revisions"](source["run"])
            not in (None, (source["review_revision"], source["calibration_revision"]))
            for source in report.sources
        )


def _context(project: Project) -> dict[str, object]:
    @cache
    def revisions(run_id: int) -> tuple[str, int] | None:
        run = project.runs.filter(pk=run_id).select_related("video").first()
        return (str(run.review_log.count()), run.video.calibration_revision) if run else None

    return {"revisions": revisions}


class ReportsView(APIView):
    @extend_schema(responses=ReportSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        project = get_project(request, project_id)
        reports = project.reports.select_related("job", "created_by")
        return Response(ReportSerializer(reports, many=True, context=_context(project)).data)

    @extend_schema(request=NewReportSerializer, responses={202: ReportSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        project = get_project(request, project_id, Role.SUPERVISOR)
        report = start_report(project, user_of(request), **body_of(request, NewReportSerializer))
        return Response(ReportSerializer(report, context=_context(project)).data, 202)


@extend_schema(responses={204: None})
@api_view(["DELETE"])
def delete(request: Request, report_id: int) -> Response:
    delete_report(get_in_project(request, Report.objects, report_id, Role.SUPERVISOR), user_of(request))
    return Response(status=204)


@extend_schema(responses={(200, "application/octet-stream"): bytes})
@api_view(["GET"])
def download(request: Request, report_id: int) -> HttpResponseBase:
    report = get_in_project(request, Report.objects, report_id)
    if not report.file_name:
        raise Http404
    return serve_file(report.path, download_as=report.file_name)
