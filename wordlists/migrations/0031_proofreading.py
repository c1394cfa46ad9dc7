from django.db import migrations, models

TOPICS = "health lists comparison correction pattern pattmp scores tuning release frequent"


class Migration(migrations.Migration):
    dependencies = [("wordlists", "0030_remove_sample_verified")]

    operations = [
        migrations.AddField("vote", "is_proofread", models.BooleanField(default=False)),
        migrations.AlterField(
            "analysis",
            "topic",
            models.CharField(max_length=10, choices=[(topic, topic.title()) for topic in TOPICS.split()]),
        ),
    ]
