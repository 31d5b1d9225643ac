from rest_framework import serializers

from granreview.models import Job


class JobSerializer(serializers.ModelSerializer):
    params = serializers.DictField(read_only=True)
    result = serializers.DictField(read_only=True)
    losses = serializers.ListField(
        child=serializers.ListField(child=serializers.FloatField()),
        read_only=True,
        help_text="[step, loss] pairs",
    )

    class Meta:
        model = Job
        fields = read_only_fields = [
            *("id", "project", "kind", "title", "params", "after", "state", "error", "result"),
            *("stage", "done", "total", "seconds_left", "losses", "frames_ready"),
            *("created_by", "created_at", "started_at", "finished_at"),
        ]
