import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("wordlists", "0004_word_count"),
    ]

    operations = [
        migrations.CreateModel(
            name="DownloadedRow",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.TextField()),
                ("stamp", models.CharField(max_length=40)),
            ],
        ),
        migrations.AddField(
            model_name="comment",
            name="reading",
            field=models.TextField(default=""),
        ),
        migrations.AddField(
            model_name="comment",
            name="submission",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="comments",
                to="wordlists.submission",
            ),
        ),
        migrations.AddField(
            model_name="dispute",
            name="disagreeing",
            field=models.TextField(default=""),
        ),
        migrations.AddField(
            model_name="queuestate",
            name="unqueued",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="submission",
            name="sheet",
            field=models.CharField(default="", max_length=12),
        ),
        migrations.AddField(
            model_name="vote",
            name="withdrawn",
            field=models.BooleanField(default=False),
        ),
        migrations.AddIndex(
            model_name="vote",
            index=models.Index(fields=["project", "key"], name="wordlists_v_project_e75436_idx"),
        ),
        migrations.AddField(
            model_name="downloadedrow",
            name="project",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="downloaded_rows",
                to="wordlists.project",
            ),
        ),
        migrations.AddConstraint(
            model_name="downloadedrow",
            constraint=models.UniqueConstraint(fields=("project", "key", "stamp"), name="downloaded_once"),
        ),
    ]
