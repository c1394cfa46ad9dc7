from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("wordlists", "0027_item_reasons")]

    operations = [
        migrations.CreateModel(
            "PolicyException",
            [
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.TextField()),
                (
                    "rule",
                    models.ForeignKey("wordlists.rule", models.CASCADE, related_name="policy_exceptions"),
                ),
                ("submission", models.ForeignKey("wordlists.submission", models.CASCADE, related_name="+")),
            ],
        ),
    ]
