from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("patterns", "0021_round_lexicon")]

    operations = [migrations.AddField("round", "has_inferred_letters", models.BooleanField(default=False))]
