"""What an administrator checks when things seem slow."""

import shutil
from collections import Counter

from django.conf import settings
from django.db import connection
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from granreview.jobs.registry import KINDS, Queue
from granreview.models import Job, Worker
from granreview.permissions import administrator_of


class WorkerSerializer(serializers.ModelSerializer):
    queues = serializers.ListField(child=serializers.CharField())
    gpus = serializers.ListField(child=serializers.CharField())

    class Meta:
        model = Worker
        fields = ["name", "queues", "gpus", "seen_at"]


class QueueLoadSerializer(serializers.Serializer):
    name = serializers.CharField()
    queued = serializers.IntegerField()
    running = serializers.IntegerField()


class ServerStatusSerializer(serializers.Serializer):
    database = serializers.CharField()
    broker = serializers.CharField()
    data_folder = serializers.CharField()
    disk_free_bytes = serializers.IntegerField()
    disk_total_bytes = serializers.IntegerField()
    workers = WorkerSerializer(many=True)
    queues = QueueLoadSerializer(many=True)


class UnattendedSerializer(serializers.Serializer):
    kinds = serializers.ListField(child=serializers.CharField())


@extend_schema(responses=ServerStatusSerializer)
@api_view(["GET"])
def status(request: Request) -> Response:
    administrator_of(request)
    active = Job.objects.filter(finished_at=None).values_list("kind", "state")
    load = Counter((KINDS[kind].queue, state) for kind, state in active)
    disk = shutil.disk_usage(settings.DATA_DIR)
    found = {
        "database": connection.display_name,
        "broker": "Redis" if settings.REDIS_URL else "SQLite",
        "data_folder": settings.DATA_DIR,
        "disk_free_bytes": disk.free,
        "disk_total_bytes": disk.total,
        "workers": Worker.objects.all(),
        "queues": [
            {"name": queue, "queued": load[queue, "queued"], "running": load[queue, "running"]}
            for queue in Queue
        ],
    }
    return Response(ServerStatusSerializer(found).data)


@extend_schema(responses=UnattendedSerializer)
@api_view(["GET"])
def unattended(request: Request) -> Response:
    """The kinds of job that no running worker takes. Anyone who waits for a job may know."""
    attended = {queue for queues in Worker.objects.values_list("queues", flat=True) for queue in queues}
    return Response({"kinds": [name for name, kind in KINDS.items() if kind.queue not in attended]})
