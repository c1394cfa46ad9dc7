"""Makes the projects that chose the default recipe follow it, instead of a stored copy of its settings."""

from typing import Any

from django.db import migrations

OLD_DEFAULT_RECIPE = {
    "profile": [[1, 3, 1, 5, 1], [1, 3, 1, 5, 1], [2, 6, 1, 3, 1], [2, 7, 1, 3, 1]],
    "teaching": {"letters": 2_000_000, "bad_cost": 2.0, "size": 1.45, "scaled": True},
}


def clear_default_recipes(apps: Any, schema_editor: Any) -> None:
    """Delete the stored recipe of each setup called "automatic" that has OLD_DEFAULT_RECIPE."""
    setups = apps.get_model("patterns", "Setup").objects.using(schema_editor.connection.alias)
    for setup in setups.filter(name="automatic"):
        if setup.recipe == OLD_DEFAULT_RECIPE:
            setup.recipe = None
            setup.save(update_fields=["recipe"])


class Migration(migrations.Migration):
    dependencies = [("patterns", "0024_continued_rounds")]

    operations = [migrations.RunPython(clear_default_recipes, migrations.RunPython.noop)]
