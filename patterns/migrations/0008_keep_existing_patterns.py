"""A project that was started from existing patterns, and has no hyphenated list, now keeps those patterns."""

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

A_LIST = 1000  # sourced words


def keep_existing_patterns(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    names = "patterns.Setup", "patterns.Pin", "wordlists.Contents"
    setups, pins, contents = (
        apps.get_model(name).objects.using(schema_editor.connection.alias) for name in names
    )
    for setup in setups.filter(base=None):
        in_training = {
            "word_list__project": setup.project_id,
            "word_list__use": "training",
            "word_list__deleted_at": None,
        }
        pinned_to = set(pins.filter(**in_training).values_list("pattern_set", "pattern_set__imported"))
        counts = contents.filter(**in_training).values_list("counts", flat=True)
        if len(pinned_to) == 1 and all(each.get("sourced", 0) < A_LIST for each in counts):
            pattern_set, is_imported = pinned_to.pop()
            if is_imported:
                setup.kept_id = pattern_set
                setup.save(update_fields=["kept"])


class Migration(migrations.Migration):
    dependencies = [("patterns", "0007_kept_files")]

    operations = [migrations.RunPython(keep_existing_patterns)]
