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
    "document",
]


class Migration(migrations.Migration):
    dependencies = [("wordlists", "0033_blind_review")]

    operations = [
        migrations.AddField(
            "project",
            "unbroken_words",
            models.TextField(blank=True, default="", verbose_name="words that never break"),
        ),
        migrations.AddField(
            "project",
            "unbroken_names",
            models.BooleanField(default=False, verbose_name="never break capitalised names"),
        ),
        migrations.AddField("reviewitem", "checked_text", models.TextField(default="")),
        migrations.AddField("reviewitem", "finding", models.TextField(default="")),
        migrations.AlterField(
            "analysis",
            "topic",
            models.CharField(choices=[(topic, topic.title()) for topic in TOPICS], max_length=10),
        ),
        migrations.CreateModel(
            "Sentences",
            [
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.ForeignKey("wordlists.FileVersion", models.CASCADE, related_name="+")),
                ("key", models.TextField()),
                ("text", models.TextField()),
            ],
            options={"indexes": [models.Index(fields=["key", "version"], name="sentences_by_word")]},
        ),
    ]
