import django.db.models.deletion
from django.db import migrations, models

TOPICS = ["health", "lists", "comparison", "pattern", "pattmp", "scores", "tuning", "release"]


class Migration(migrations.Migration):
    dependencies = [("wordlists", "0001_initial")]

    operations = [
        migrations.RenameModel("Shelf", "SortBucket"),
        migrations.RenameModel("ImportTicket", "PendingImport"),
        migrations.RenameField("changeset", "by_hand", "interactive"),
        migrations.RenameField("submission", "fates", "results"),
        migrations.RenameIndex(
            "sortbucket", "wordlists_s_word_li_1e780f_idx", "wordlists_s_word_li_61cdc6_idx"
        ),
        migrations.CreateModel(
            name="Analysis",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("topic", models.CharField(choices=[(name, name.title()) for name in TOPICS], max_length=10)),
                ("subject", models.TextField(blank=True)),
                ("state", models.PositiveBigIntegerField()),
                ("lists", models.JSONField(null=True)),
                ("created", models.DateTimeField(auto_now_add=True)),
                ("result", models.JSONField(default=dict)),
                ("counts", models.JSONField(default=dict)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="analyses",
                        to="wordlists.project",
                    ),
                ),
            ],
            options={"ordering": ["-pk"]},
        ),
        migrations.CreateModel(
            name="AnalysisChunk",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("group", models.CharField(max_length=20)),
                ("number", models.PositiveIntegerField()),
                ("packed", models.BinaryField()),
                (
                    "analysis",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="chunks",
                        to="wordlists.analysis",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("analysis", "group", "number"), name="one_chunk_a_place")
                ]
            },
        ),
    ]
