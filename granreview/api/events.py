"""The audit log."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from granreview.api.bodies import query_of
from granreview.models import Event
from granreview.permissions import get_project

PAGE = 100


class EventSerializer(serializers.ModelSerializer):
    data = serializers.DictField(read_only=True)  # type: ignore[assignment]

    class Meta:
        model = Event
        fields = read_only_fields = ["number", "kind", "actor", "data", "created_at"]


class EventQuerySerializer(serializers.Serializer):
    before = serializers.IntegerField(required=False, help_text="Only events with a lower number")


@extend_schema(parameters=[EventQuerySerializer], responses=EventSerializer(many=True))
@api_view(["GET"])
def events(request: Request, project_id: int) -> Response:
    """The newest hundred events."""
    project = get_project(request, project_id)
    before = query_of(request, EventQuerySerializer).get("before", project.last_event + 1)
    return Response(
        EventSerializer(project.events.filter(number__lt=before).reverse()[:PAGE], many=True).data
    )
