"""Records the letter classes that each distilled round of 0.2.0 inferred, so that it can be repeated."""

from importlib import import_module
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from django.db import migrations

from patterns.migrations._letters import SAMPLE_SIZE, infer_letter_classes

load_entries = import_module("wordlists.migrations.0023_fill_file_versions").load_entries

PREDICTED, SOURCED, REVIEWED = 2, 3, 4
TARGET_VOCABULARY_SIZE = 50_000


def sample_rows(rows: Any, max_count: int) -> Any:
    """Return at most `max_count` of `rows`, at evenly spaced indices."""
    count = min(max(max_count, 0), len(rows))
    return rows[np.arange(count) * len(rows) // max(count, 1)]


def load_texts(patches: Any, round_: Any) -> tuple[list[str], list[str]]:
    """Return samples of the vocabulary of `round_`, and of its labelled words, from the query set `patches`."""
    tables = []
    for settings in round_.lists:
        entries = load_entries(patches.filter(word_list=settings["id"], change__lte=round_.revision))
        statuses = entries["status"].to_numpy()
        is_validation = np.full(len(entries), settings["use"] == "validation")
        columns = {"key": entries["key"], "text": entries["text"], "rank": statuses + 10 * is_validation}
        tables.append(pa.table(columns | {"is_labelled": (statuses >= SOURCED) | settings["pinned"]}))
    # A word's entry with the highest status is used, unless a validation list has the word.
    words = pa.concat_tables(tables).sort_by([("key", "ascending"), ("rank", "descending")])
    words = words.take(pc.index_in(pc.unique(words["key"]), words["key"]))
    words = words.filter((pc.field("rank") >= PREDICTED) & (pc.field("rank") <= REVIEWED))
    is_labelled = words["is_labelled"].to_numpy()
    labelled_rows = np.flatnonzero(is_labelled)
    bare_rows = sample_rows(np.flatnonzero(~is_labelled), TARGET_VOCABULARY_SIZE - len(labelled_rows))
    vocabulary, labelled_texts = (
        pc.utf8_lower(words["text"].take(sample_rows(rows, SAMPLE_SIZE))).to_pylist()
        for rows in (np.append(labelled_rows, bare_rows), labelled_rows)
    )
    return vocabulary, labelled_texts


def fill_letters(apps: Any, schema_editor: Any) -> None:
    alias = schema_editor.connection.alias
    rounds = apps.get_model("patterns", "Round").objects.using(alias)
    patches = apps.get_model("wordlists", "PagePatch").objects.using(alias)
    for round_ in rounds.filter(kind="train", letters__isnull=True, lexicon__isnull=True):
        if round_.recipe.get("teaching") and round_.lists:
            minimums = round_.pattern_set.left, round_.pattern_set.right
            letters = infer_letter_classes(*load_texts(patches, round_), minimums)
            rounds.filter(pk=round_.pk).update(letters=letters, has_inferred_letters=True)


def clear_letters(apps: Any, schema_editor: Any) -> None:
    rounds = apps.get_model("patterns", "Round").objects.using(schema_editor.connection.alias)
    rounds.filter(has_inferred_letters=True).update(letters=None)


class Migration(migrations.Migration):
    dependencies = [("patterns", "0022_round_inferred_letters"), ("wordlists", "0023_fill_file_versions")]

    operations = [migrations.RunPython(fill_letters, clear_letters)]
