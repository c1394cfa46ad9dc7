from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("patterns", "0019_apostrophe_rules")]

    operations = [migrations.AddField("round", "running_text", models.JSONField(null=True))]
