from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("accounts", "0001_initial"), migrations.swappable_dependency(settings.AUTH_USER_MODEL)]

    operations = [
        migrations.AddField(
            "link",
            "used_by",
            models.ForeignKey(
                settings.AUTH_USER_MODEL, models.CASCADE, null=True, blank=True, related_name="+"
            ),
        )
    ]
