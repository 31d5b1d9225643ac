from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("reports", "0001_initial")]

    operations = [migrations.AddField("simulation", "binned_at", models.DateTimeField(null=True))]
