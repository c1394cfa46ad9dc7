from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("wordlists", "0026_fold_stream_items")]

    operations = [
        migrations.RemoveConstraint("reviewitem", "once_in_a_queue"),
        migrations.RemoveIndex("reviewitem", "by_rank"),
        migrations.RemoveIndex("reviewitem", "conflicts"),
        migrations.RemoveField("reviewitem", "reason"),
        migrations.RenameField("reviewitem", "queue", "reason"),
        migrations.RenameField("reviewitem", "rank", "priority"),
        migrations.AlterField("reviewitem", "reason", models.CharField(max_length=12)),
        migrations.AddConstraint(
            "reviewitem",
            models.UniqueConstraint(fields=("key", "project", "reason"), name="unique_item_reason"),
        ),
        migrations.AddIndex(
            "reviewitem",
            models.Index(
                fields=["project", "reason", "-priority", "key", "is_transient"],
                condition=models.Q(is_open=True),
                name="items_by_priority",
            ),
        ),
        migrations.AddIndex(
            "reviewitem",
            models.Index(
                fields=["project", "position", "key"],
                condition=models.Q(is_open=True, position__isnull=False),
                name="stream_items",
            ),
        ),
        migrations.AddIndex(
            "reviewitem",
            models.Index(
                fields=["project", "reason"], condition=models.Q(reason="conflicts"), name="conflicts"
            ),
        ),
    ]
