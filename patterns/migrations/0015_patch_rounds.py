from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

SCORE_KEYS = ("good", "bad", "missed", "precision", "recall", "f_score")


def convert_patch_rounds(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Set the kind of each patch round, and remove its placeholder recipe and level.

    The score of that level moves into `correction`.
    """
    rounds = apps.get_model("patterns", "Round").objects.using(schema_editor.connection.alias)
    for round_ in rounds.filter(correction__isnull=False):
        round_.correction["score"] = {key: round_.levels[-1][key] for key in SCORE_KEYS}
        round_.kind, round_.recipe_name, round_.recipe, round_.levels = "patch", "", None, []
        round_.save()


def restore_placeholders(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Reverse `convert_patch_rounds`."""
    rounds = apps.get_model("patterns", "Round").objects.using(schema_editor.connection.alias)
    for round_ in rounds.filter(kind="patch"):
        pattern_count = len(round_.pattern_set.patterns.split())
        round_.levels = [{"level": 1, "patterns": pattern_count, **round_.correction.pop("score")}]
        round_.recipe_name, round_.recipe = "corrections", {}
        round_.save()


def delete_pools(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Delete every pool: `packed` stores column names that were renamed. Pools are rebuilt on demand."""
    apps.get_model("patterns", "Pool").objects.using(schema_editor.connection.alias).delete()


class Migration(migrations.Migration):
    """Changes rows only: PostgreSQL cannot alter a table in a transaction that has changed its rows."""

    dependencies = [("patterns", "0014_round_kind")]

    operations = [
        migrations.RunPython(convert_patch_rounds, restore_placeholders),
        migrations.RunPython(delete_pools, delete_pools),
    ]
