"""Word families: the forms of one stem, for lists whose entries have stems from a dictionary."""

from collections.abc import Iterator, Sequence

import numpy as np

from patterns.engine.kernels import Array
from wordlists import store
from wordlists.core.blocks import get_field_codecs
from wordlists.core.entries import Entry
from wordlists.core.text.strings import Strings
from wordlists.models import WordList

PROBE_WORD_COUNT = 200  # A list is not scanned if none of the probed words has a stem.
MAX_SUFFIX_LENGTH, MIN_STEM_LENGTH = 3, 4


def compute_family_ids(lists: Sequence[WordList], revision: int, keys: Strings) -> Array:
    """Return a family id for each of `keys`, from the stems in `lists` at `revision`.

    Words with the same first stem share an id. A word without a stem gets a unique negative id.
    """
    family_ids, id_by_stem = -1 - np.arange(len(keys)), dict[str, int]()
    probed_entries = store.lookup_in_lists(
        lists, keys[np.arange(0, len(keys), len(keys) // PROBE_WORD_COUNT + 1)], revision=revision
    )
    order = keys.argsort()
    sorted_keys = keys[order]
    for word_list in lists:
        if not any(entry.stems for entry in probed_entries[word_list].values()):
            continue
        for block in store.iter_blocks(word_list, revision=revision):
            rows = sorted_keys.find_rows(block.key)
            has_stem = (rows >= 0) & block.has_value("stems")
            stems = get_field_codecs(Entry)["stems"].decode_column(block.get_strings("stems")[has_stem])
            family_ids[order[rows[has_stem]]] = [
                id_by_stem.setdefault(entry_stems[0], len(id_by_stem)) for entry_stems in stems
            ]
    return family_ids


def discount_by_family(priorities: Array, family_ids: Array) -> Array:
    """Return `priorities` divided by the square of each word's rank within its family.

    The best word of a family keeps its priority, the second keeps a quarter, the third a ninth, and so on.
    """
    if not (family_ids >= 0).any():
        return priorities
    order = np.lexsort((-priorities, family_ids))
    ranks = np.empty(len(order))
    ranks[order] = np.arange(len(order)) - family_ids[order].searchsorted(family_ids[order])
    return np.asarray(priorities / (1 + ranks) ** 2)


def iter_first_per_family(keys: Sequence[str], family_ids: Array) -> Iterator[int]:
    """Yield the index in `keys` of the first word of each family.

    For a word with a negative family id, stems are approximated by removing up to MAX_SUFFIX_LENGTH letters.
    """
    seen_stems: set[str | int] = set()
    for index, (key, family_id) in enumerate(zip(keys, family_ids.tolist(), strict=True)):
        stem_lengths = range(max(len(key) - MAX_SUFFIX_LENGTH, MIN_STEM_LENGTH), len(key) + 1)
        stems = {family_id} if family_id >= 0 else {key[:length] for length in stem_lengths}
        if seen_stems.isdisjoint(stems):
            seen_stems |= stems
            yield index
