from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("wordlists", "0034_document_checks")]

    operations = [
        migrations.AddField("reviewitem", "alternative", models.TextField(default="")),
        migrations.AddField("vote", "alternative", models.TextField(default="")),
    ]
