"""The audit logs: each project's, and the server's own."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from granreview.api.bodies import query_of
from granreview.models import Event, SiteEvent
from granreview.permissions import administrator_of, get_project

PAGE = 100


class EventSerializer(serializers.ModelSerializer):
    data = serializers.DictField(read_only=True)  # type: ignore[assignment]

    class Meta:
        model = Event
        fields = read_only_fields = ["number", "kind", "actor", "data", "created_at"]


class SiteEventSerializer(serializers.ModelSerializer):
    number = serializers.IntegerField(source="pk", read_only=True)

    class Meta:
        model = SiteEvent
        fields = read_only_fields = ["number", "actor", "summary", "address", "created_at"]


class LogQuerySerializer(serializers.Serializer):
    before = serializers.IntegerField(required=False, help_text="Only events with a lower number")
    actor = serializers.IntegerField(required=False, min_value=0, max_value=2**31, help_text="A user's id")


class EventQuerySerializer(LogQuerySerializer):
    by_people = serializers.BooleanField(default=False, help_text="Leaves out what jobs did")
    without = serializers.CharField(default="", help_text="Kinds to leave out, with commas between")


def _filters(query: dict[str, int], number: str) -> dict[str, int]:
    lookups = {"before": f"{number}__lt", "actor": "actor"}
    return {lookup: query[name] for name, lookup in lookups.items() if name in query}


@extend_schema(parameters=[EventQuerySerializer], responses=EventSerializer(many=True))
@api_view(["GET"])
def events(request: Request, project_id: int) -> Response:
    """The newest hundred events."""
    project, query = get_project(request, project_id), query_of(request, EventQuerySerializer)
    found = project.events.filter(**_filters(query, "number"))
    found = found.exclude(kind__in=query["without"].split(",")[:100])
    if query["by_people"]:
        found = found.exclude(actor=None)
    return Response(EventSerializer(found.reverse()[:PAGE], many=True).data)


@extend_schema(parameters=[LogQuerySerializer], responses=SiteEventSerializer(many=True))
@api_view(["GET"])
def site_events(request: Request) -> Response:
    """The newest hundred sign-ins and changes to accounts."""
    administrator_of(request)
    found = SiteEvent.objects.filter(**_filters(query_of(request, LogQuerySerializer), "pk"))
    return Response(SiteEventSerializer(found[:PAGE], many=True).data)
