from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("patterns", "0013_standard_names")]

    operations = [
        migrations.AddField(
            "round",
            "kind",
            models.CharField(choices=[("train", "Train"), ("patch", "Patch")], default="train", max_length=5),
        ),
        migrations.AlterField("round", "recipe_name", models.CharField(blank=True, max_length=200)),
        migrations.AlterField("round", "recipe", models.JSONField(null=True)),
        migrations.AlterField("round", "levels", models.JSONField(default=list)),
    ]
