"""Change sets get their count of words. One that changed several lists has its patches read for it."""

from typing import Any

import msgspec
import zstandard
from django.db import migrations, models


def count_words(apps: Any, schema_editor: Any) -> None:
    alias = schema_editor.connection.alias
    changes = apps.get_model("wordlists", "ChangeSet").objects.using(alias)
    patches = apps.get_model("wordlists", "Patch").objects.using(alias)
    changes.update(word_count=models.F("size"))
    in_several = changes.annotate(lists=models.Count("word_lists")).filter(lists__gt=1)
    for change in list(in_several.values_list("pk", flat=True)):
        keys = set()
        for patch in patches.filter(change=change).iterator(100):
            keys |= find_changed_keys(patch, patches)
        changes.filter(pk=change).update(word_count=len(keys))


def find_changed_keys(patch: Any, patches: Any) -> set[str]:
    after = load_entries(patch)
    if not patch.whole:
        return set(after)
    earlier = patches.filter(word_list=patch.word_list_id, start=patch.start, change__lt=patch.change_id)
    first = earlier.filter(whole=True).aggregate(last=models.Max("change"))["last"] or 0
    before: dict[str, list[Any]] = {}
    for layer in earlier.filter(change__gte=first).order_by("change"):
        before |= load_entries(layer)
    # An entry is a list: its key, text and status come first. Status 0 removes the word.
    before = {key: entry for key, entry in before.items() if entry[2]}
    return {key for key in before | after if before.get(key) != after.get(key)}


def load_entries(patch: Any) -> dict[str, list[Any]]:
    return {entry[0]: entry for entry in msgspec.msgpack.decode(zstandard.decompress(patch.data))}


class Migration(migrations.Migration):
    dependencies = [("wordlists", "0003_delete_survey")]

    operations = [
        migrations.AddField("changeset", "word_count", models.PositiveIntegerField(default=0)),
        migrations.RunPython(count_words, migrations.RunPython.noop),
    ]
