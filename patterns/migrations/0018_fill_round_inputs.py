"""Fills in the facts that rounds, releases and setups now record."""

from typing import Any

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

WIDENED_MINIMUMS_NOTE = "The patterns keep to minimums of"


def query_rows(apps: Apps, schema_editor: BaseDatabaseSchemaEditor, model_name: str) -> Any:
    """Return all rows of the historical model `model_name`."""
    return apps.get_model("patterns", model_name).objects.using(schema_editor.connection.alias).all()


def fill_setups(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Set `base_file_since` to the time at which the base file was imported."""
    for setup in query_rows(apps, schema_editor, "Setup").exclude(base_file=None):
        setup.base_file_since = setup.base_file.created
        setup.save(update_fields=["base_file_since"])


def fill_rounds(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Set the `project_settings` of each training round, and the `seen_by` of each held-out score."""
    sets = {
        pk: (name, left, right)
        for pk, name, left, right in query_rows(apps, schema_editor, "PatternSet").values_list(
            "pk", "name", "left", "right"
        )
    }
    for round_ in query_rows(apps, schema_editor, "Round").select_related("project"):
        if round_.kind == "train":
            _name, left, right = sets[round_.pattern_set_id]
            if any(note.startswith(WIDENED_MINIMUMS_NOTE) for note in round_.notes):
                left, right = min(left, round_.project.left), min(right, round_.project.right)
            round_.project_settings = {"left": left, "right": right, "recipe": round_.recipe}
        names = [sets[round_.base_id][0]] if round_.base_id else []
        names += [
            sets[settings["pin"]][0] if settings["pin"] in sets else settings["name"]
            for settings in round_.lists
            if round_.kind == "train" and settings["use"] == "training" and settings["pinned"]
        ]
        if round_.held_out and names:
            round_.held_out["seen_by"] = list(dict.fromkeys(names))
        round_.save(update_fields=["project_settings", "held_out"])


def fill_releases(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Copy the held-out score and the corrected words of each release's round into its `facts`."""
    rounds = query_rows(apps, schema_editor, "Round")
    for release in query_rows(apps, schema_editor, "Release"):
        if not (round_ := rounds.filter(pattern_set=release.origin_id).first()):
            continue
        if release.facts["training"]:
            release.facts["training"]["held_out"] = round_.held_out
        if round_.correction:
            release.facts.setdefault("fixed_words", round_.correction["mended"])
            release.facts.setdefault("changed_count", round_.correction["changed"])
        release.save(update_fields=["facts"])


class Migration(migrations.Migration):
    """Changes rows only: PostgreSQL cannot alter a table in a transaction that has changed its rows."""

    dependencies = [("patterns", "0017_round_inputs")]

    operations = [
        migrations.RunPython(fill_setups, migrations.RunPython.noop),
        migrations.RunPython(fill_rounds, migrations.RunPython.noop),
        migrations.RunPython(fill_releases, migrations.RunPython.noop),
    ]
