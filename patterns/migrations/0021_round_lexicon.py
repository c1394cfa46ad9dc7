from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("patterns", "0020_round_running_text")]

    operations = [migrations.AddField("round", "lexicon", models.JSONField(null=True))]
