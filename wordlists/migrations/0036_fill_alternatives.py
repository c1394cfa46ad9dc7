"""Turns the patterns' hyphenation, which some queues proposed, into the item's alternative."""

from itertools import accumulate
from typing import Any

from django.db import migrations
from django.db.models import F


def parse_breaks(text: str) -> set[int]:
    """Return the offsets of the breaks of `text`, in which `--` is a real hyphen."""
    return set(accumulate(map(len, text.replace("--", "\0").split("-")[:-1])))


def query_items(apps: Any, schema_editor: Any) -> Any:
    items = apps.get_model("wordlists", "ReviewItem").objects.using(schema_editor.connection.alias)
    return items.filter(reason__in=["bad", "missed", "changed"])


def fill_alternatives(apps: Any, schema_editor: Any) -> None:
    items = query_items(apps, schema_editor)
    ids_by_gap: dict[int, list[int]] = {}
    for pk, text, proposal in items.values_list("pk", "text", "proposal"):
        breaks, other_breaks = parse_breaks(text), parse_breaks(proposal)
        ids_by_gap.setdefault(min(other_breaks - breaks or breaks - other_breaks, default=0), []).append(pk)
    for gap, ids in ids_by_gap.items():
        for start in range(0, len(ids), 500):
            items.filter(pk__in=ids[start : start + 500]).update(gap=gap)
    items.update(alternative=F("proposal"), proposal=F("text"), marked_proposal=F("marked"))


def restore_proposals(apps: Any, schema_editor: Any) -> None:
    query_items(apps, schema_editor).exclude(alternative="").update(
        proposal=F("alternative"), marked_proposal="", gap=0
    )


class Migration(migrations.Migration):
    dependencies = [("wordlists", "0035_alternatives")]

    operations = [migrations.RunPython(fill_alternatives, restore_proposals)]
