from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("wordlists", "0029_delete_predicted_samples")]

    operations = [
        # The default lets the removal be reversed.
        migrations.AlterField("examplesample", "verified", models.BooleanField(default=True)),
        migrations.RemoveField("examplesample", "verified"),
    ]
