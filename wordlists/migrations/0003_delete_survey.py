from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("wordlists", "0002_plain_names"), ("patterns", "0002_copy_analyses")]

    operations = [migrations.DeleteModel("Survey")]
