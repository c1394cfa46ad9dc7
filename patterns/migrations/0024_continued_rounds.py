"""Lets a round record the round that it continues from, and stores the last fitted tagger."""

import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("patterns", "0023_fill_inferred_letters"),
    ]

    operations = [
        migrations.CreateModel(
            name="StoredTagger",
            fields=[
                (
                    "round",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="patterns.round",
                    ),
                ),
                ("format", models.PositiveSmallIntegerField()),
                ("packed", models.BinaryField()),
            ],
        ),
        migrations.AddField(
            model_name="round",
            name="bad_cost",
            field=models.FloatField(null=True),
        ),
        migrations.AddField(
            model_name="round",
            name="start",
            field=models.JSONField(null=True),
        ),
    ]
