import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("patterns", "0002_copy_analyses")]

    operations = [
        migrations.DeleteModel("Sheet"),
        migrations.DeleteModel("Study"),
        migrations.RenameModel("Run", "Round"),
        migrations.AlterField(
            "round",
            "project",
            models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="rounds", to="wordlists.project"
            ),
        ),
        migrations.AlterField(
            "round",
            "pattern_set",
            models.OneToOneField(
                on_delete=django.db.models.deletion.PROTECT, related_name="round", to="patterns.patternset"
            ),
        ),
    ]
