"""A card's examples are never predictions. The next round or pool replaces a deleted sample."""

from typing import Any

from django.db import migrations


def delete_predicted_samples(apps: Any, schema_editor: Any) -> None:
    apps.get_model("wordlists", "ExampleSample").objects.filter(verified=False).delete()


class Migration(migrations.Migration):
    dependencies = [("wordlists", "0028_policy_exceptions")]

    operations = [migrations.RunPython(delete_predicted_samples, migrations.RunPython.noop)]
