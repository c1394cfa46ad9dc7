from django.db import migrations, models

TOPICS = [
    "health",
    "lists",
    "comparison",
    "blind",
    "correction",
    "pattern",
    "pattmp",
    "scores",
    "tuning",
    "release",
    "frequent",
]


class Migration(migrations.Migration):
    dependencies = [("wordlists", "0032_file_version_patches")]

    operations = [
        migrations.AddField("reviewitem", "is_blind", models.BooleanField(default=False)),
        migrations.AlterField(
            "analysis",
            "topic",
            models.CharField(choices=[(topic, topic.title()) for topic in TOPICS], max_length=10),
        ),
    ]
