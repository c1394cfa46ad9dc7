from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("wordlists", "0036_fill_alternatives")]

    operations = [migrations.AddField("reviewitem", "finding_probability", models.FloatField(null=True))]
