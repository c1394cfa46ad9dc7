"""Applying a project's house style to the entries of an exported exception list."""

from collections.abc import Iterable, Iterator

from wordlists import store
from wordlists.core.blocks import Block, Entries, align_streams, has_status
from wordlists.core.entries import HYPHENATED_STATUSES, Entry, Status, with_breaks
from wordlists.core.text.breaks import extract_spelling
from wordlists.core.text.columns import extract_spellings
from wordlists.core.text.house_style import COMPONENT_SEPARATORS, split_components
from wordlists.core.text.spelling import to_lower
from wordlists.models import WordList

WORD_STATUSES = (Status.BARE, *HYPHENATED_STATUSES)


def apply_house_style(blocks: Iterable[Entries], word_list: WordList, revision: int) -> Iterator[Entries]:
    """Yield the sorted `blocks` of `word_list` at `revision`, as its project's house style changes them.

    Each word of the style, and each name of the list if it applies to names, gets a reviewed entry with no
    break. Longer words lose their breaks inside those.
    """
    style = word_list.project.house_style
    if style.is_empty:
        yield from blocks
        return
    spellings = _load_name_candidates(word_list, revision) if style.includes_names else []
    unbroken_keys = style.find_unbroken_keys(spellings)
    spelling_by_key = {
        to_lower(component, style.language): component
        for component in split_components([*spellings, *style.words])
    }
    unbroken_entries = Block.from_items(
        (
            Entry(key, spelling_by_key[key], Status.REVIEWED, left_margin=1, right_margin=1)
            for key in sorted(unbroken_keys)
            if len(key) > 1
        ),
        Entry,
    )
    for entries, additions in align_streams(blocks, [unbroken_entries] if unbroken_entries else []):
        if entries and (is_compound := entries.key.matches_regex(f"[{COMPONENT_SEPARATORS}]")).any():
            compounds = [
                with_breaks(entry, style.filter_breaks(entry.spelling, entry.breaks, unbroken_keys))
                for entry in entries[is_compound]
            ]
            entries = entries.replace_rows(is_compound, compounds)
        yield entries.upsert(additions) if entries and additions else entries or additions


def _load_name_candidates(word_list: WordList, revision: int) -> list[str]:
    """Return the spellings with a capital in `word_list`, and every spelling of their components in it."""
    language, spellings = word_list.project.language, list[str]()
    for entries in store.iter_blocks(word_list, revision=revision, statuses=WORD_STATUSES):
        block_spellings = extract_spellings(entries.get_strings("text")[has_status(entries, WORD_STATUSES)])
        spellings += block_spellings[block_spellings.matches_regex(r"\p{Lu}")]
    keys = {to_lower(component, language) for component in split_components(spellings)}
    for entry in store.lookup(word_list, keys, revision=revision).values():
        spellings += [entry.spelling, *entry.spellings, *map(extract_spelling, entry.variants)]
    return spellings
