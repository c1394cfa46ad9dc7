from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("wordlists", "0021_revoke_links")]

    operations = [
        migrations.AddField("fileversion", "is_first", models.BooleanField(default=False)),
        migrations.AddField("fileversion", "row_count", models.PositiveBigIntegerField(default=0)),
        migrations.AddField("fileversion", "last_keys", models.JSONField(default=list)),
    ]
