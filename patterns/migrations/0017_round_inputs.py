import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("patterns", "0016_bundled_files")]

    operations = [
        migrations.AddField("round", "project_settings", models.JSONField(null=True)),
        migrations.AddField(
            "setup", "base_file_since", models.DateTimeField(default=django.utils.timezone.now)
        ),
    ]
