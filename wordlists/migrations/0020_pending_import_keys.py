"""Gives stored import previews the keys that new ones have. Release 0.1.0 did not report skipped lines."""

from typing import Any

from django.db import migrations


def update_previews(apps: Any, schema_editor: Any) -> None:
    imports = apps.get_model("wordlists", "PendingImport").objects.using(schema_editor.connection.alias)
    for pending in imports.defer("refused"):
        if pending.report:
            pending.report["counts"].setdefault("skipped", 0)
            pending.report["examples"].setdefault("skipped", [])
        for word in pending.understood.get("first", []):
            if "original" in word:
                word["source_line"] = word.pop("original")
        pending.save(update_fields=["report", "understood"])


class Migration(migrations.Migration):
    dependencies = [("wordlists", "0019_patch_column_names")]

    operations = [migrations.RunPython(update_previews, migrations.RunPython.noop)]
