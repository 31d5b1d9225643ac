from django.conf import settings
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotation.videos.actions import start_server_import
from annotation.videos.server_folder import entries_of, locate
from granreview.api.bodies import body_of, query_of
from granreview.jobs import JobSerializer
from granreview.permissions import get_project, user_of

LISTED = 500


class ServerEntrySerializer(serializers.Serializer):
    name = serializers.CharField()
    size = serializers.IntegerField(allow_null=True, help_text="null for a folder")


class ServerListingSerializer(serializers.Serializer):
    allowed = serializers.BooleanField(help_text="Whether an administrator has opened a folder")
    entries = ServerEntrySerializer(many=True, help_text=f"The first {LISTED}, folders first")
    total = serializers.IntegerField()


class ServerQuerySerializer(serializers.Serializer):
    path = serializers.CharField(max_length=1000, default="", allow_blank=True, trim_whitespace=False)


class ServerImportSerializer(serializers.Serializer):
    paths = serializers.ListField(
        child=serializers.CharField(max_length=1000, allow_blank=True, trim_whitespace=False),
        allow_empty=False,
        max_length=LISTED,
        help_text="Files or folders, relative to the server's folder",
    )
    images_as = serializers.ChoiceField(["sequence", "photos"], default="sequence")


class ServerFolder(APIView):
    @extend_schema(parameters=[ServerQuerySerializer], responses=ServerListingSerializer)
    def get(self, request: Request, project_id: int) -> Response:
        """The footage in the folder that an administrator has opened for import, or in one below it."""
        get_project(request, project_id)
        path, allowed = query_of(request, ServerQuerySerializer)["path"], bool(settings.IMPORT_FOLDER)
        found = sorted(entries_of(locate(path)), key=lambda entry: not entry.is_dir()) if allowed else []
        entries = [
            {"name": entry.name, "size": None if entry.is_dir() else entry.stat().st_size}
            for entry in found[:LISTED]
        ]
        return Response({"allowed": allowed, "entries": entries, "total": len(found)})

    @extend_schema(request=ServerImportSerializer, responses={202: JobSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        """Copies footage from there into the project."""
        project = get_project(request, project_id)
        job = start_server_import(project, user_of(request), **body_of(request, ServerImportSerializer))
        return Response(JobSerializer(job).data, status=202)
