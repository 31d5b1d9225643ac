from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.models.functions import Cast, Concat

import inference.assist.models


def keep_line_ids(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Lines that are marked already were named after their session's id."""
    sessions = apps.get_model("assist", "AxisSession").objects.using(schema_editor.connection.alias)
    sessions.update(line_prefix=Concat(models.Value("axis-"), Cast("id", models.CharField())))


class Migration(migrations.Migration):
    dependencies = [("assist", "0001_initial")]

    operations = [
        migrations.AddField("axissession", "binned_at", models.DateTimeField(null=True)),
        migrations.AddField(
            "axissession",
            "line_prefix",
            models.CharField(default=inference.assist.models.new_line_prefix, max_length=30),
        ),
        migrations.RunPython(keep_line_ids, migrations.RunPython.noop),
    ]
