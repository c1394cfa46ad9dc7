"""The three-way merge of blocks, for imports, syncs and write-backs. No Django.

    operation    base                      incoming     current
    import       empty                     the file     the list
    sync         the file's last version   the file     the list
    write-back   the file's last version   the list     the file

All blocks are sorted by key. A key has several rows if a file has several lines for its word.
"""

from typing import NamedTuple

import numpy as np

from wordlists.core.blocks import Entries, get_field_codecs, make_absent_entries, select_by_keys
from wordlists.core.entries import Entry
from wordlists.core.text.columns import extract_spellings
from wordlists.core.text.strings import Mask, Strings

# The fields to which every source of a word contributes. The others describe one source's hyphenation.
SHARED_FIELDS = ("other_sources", "frequency", "stems", "spellings")
CLAIM_FIELDS = tuple(name for name in get_field_codecs(Entry) if name not in ("key", *SHARED_FIELDS))


class ThreeWayMerge(NamedTuple):
    """Parallel blocks, with a row for each key at which the incoming side differs from the base.

    The row is the key's first one on that side, or an absent entry.
    """

    base: Entries
    incoming: Entries
    current: Entries
    merged: Entries  # the result in the rows of `is_clean`; an absent entry removes the word
    is_clean: Mask  # False if both sides changed the word, or one has several rows for it

    @property
    def keys(self) -> Strings:
        return self.merged.key


def merge_three_way(base: Entries, incoming: Entries, current: Entries) -> ThreeWayMerge:
    """Apply the changes from `base` to `incoming` to the words of `current` that are still as in `base`.

    The caller resolves the rows that are not clean.
    """
    keys = find_changed_keys(base, incoming)
    is_clean = np.ones(len(keys), bool)
    if not (base or current) and len(keys) == len(incoming):  # as in most blocks of a first import
        absent = make_absent_entries(keys)
        return ThreeWayMerge(absent, incoming, absent, incoming, is_clean)
    for block in base, incoming, current:
        is_clean &= ~keys.is_in(block.key[block.key.is_duplicated()])
    base, incoming, current = (select_first_rows(block, keys) for block in (base, incoming, current))
    is_clean &= ~current.differs(base, CLAIM_FIELDS)

    has_other_sources, is_present = current.has_value("other_sources"), incoming.has_value("status")
    changes_shared = incoming.differs(base, SHARED_FIELDS)
    is_clean &= ~(changes_shared & current.differs(base, SHARED_FIELDS))
    # A word that other sources also have is neither removed nor spelt differently by this one alone.
    rows = is_clean & has_other_sources
    is_clean[rows] = ~differ_in_spelling(incoming[rows], current[rows])
    rows = ~changes_shared & is_present & current.has_value("status")
    merged = incoming.replace_rows(rows, current[rows], SHARED_FIELDS)
    return ThreeWayMerge(base, incoming, current, merged, is_clean)


def find_changed_keys(first: Entries, second: Entries) -> Strings:
    """Return the sorted, distinct keys whose rows differ between the blocks `first` and `second`."""
    if not (first and second):
        keys = (first or second).key
    elif first.key.array.equals(second.key.array):
        keys = first.key[first.differs(second)]
    else:
        keys = Strings.concat([first.key, second.key])
        key_ids = keys.encode_as_ids()
        first_ids, second_ids = key_ids[: len(first)], key_ids[len(first) :]
        is_changed = np.bincount(first_ids, minlength=len(keys)) != np.bincount(
            second_ids, minlength=len(keys)
        )
        # The keys with equal row counts align row by row.
        first_rows, second_rows = ~is_changed[first_ids], ~is_changed[second_ids]
        is_changed[first_ids[first_rows][first[first_rows].differs(second[second_rows])]] = True
        keys = keys[is_changed[key_ids]].deduplicate()
        keys = keys[keys.argsort()]
    return keys[keys.is_run_start()]


def differ_in_spelling(first: Entries, second: Entries) -> Mask:
    """Return the mask of the rows whose spellings differ between `first` and `second`."""
    return extract_spellings(first.get_strings("text")).differs(extract_spellings(second.get_strings("text")))


def select_first_rows(block: Entries, keys: Strings) -> Entries:
    """Return, for each of `keys`, its first row in the sorted `block`, or an absent entry."""
    return select_by_keys(block[block.key.is_run_start()], keys)
