from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("accounts", "0002_link_used_by")]

    operations = [migrations.RenameModel("Token", "ApiToken")]
