"""One word across all of a project's lists, and which of its entries a reviewer is shown."""

from collections.abc import Collection, Mapping
from hashlib import blake2b
from typing import NamedTuple

from msgspec.structs import replace

from wordlists import store
from wordlists.core.entries import Entry, Hyphenation, Status
from wordlists.core.text.breaks import with_plain_breaks
from wordlists.core.text.kinds import merge_kinds
from wordlists.core.text.normalisation import parse_word
from wordlists.core.text.spelling import compute_key, escape_hyphens, parse_breaks, strip_breaks
from wordlists.models import ListUse, Project, WordList


def compute_stamp(entry: Entry) -> str:
    """Return a hash of what a reviewer sees of `entry`. A decision includes it, to detect later changes."""
    conflicts = [conflict.marked_text for conflict in entry.conflicting_hyphenations]
    visible_fields = (
        entry.marked_text,
        int(entry.status),
        entry.left_margin,
        entry.right_margin,
        entry.reviewer,
        entry.variants,
        conflicts,
    )
    # The letter prevents spreadsheets from parsing it as a number.
    return "s" + blake2b(repr(visible_fields).encode(), digest_size=6).hexdigest()


class WordInLists(NamedTuple):
    """One word across a project's lists.

    `entry`, from `word_list`, is under review; `entries` has each list's.
    """

    word_list: WordList
    entry: Entry
    entries: dict[WordList, Entry]

    @property
    def frequency(self) -> int:
        return max((entry.frequency for entry in self.entries.values()), default=0)

    @property
    def stems(self) -> set[str]:
        return {stem for entry in self.entries.values() for stem in entry.stems}

    @property
    def is_listed(self) -> bool:
        """Whether the word has breaks other than the loop's own prediction."""
        status = self.entry.status
        return status > Status.PREDICTED or (status == Status.PREDICTED and self.word_list.pinned)


def find_reviewable_lists(project: Project) -> list[WordList]:
    """Return the training and validation lists."""
    return list(project.lists.exclude(use=ListUse.LEXICON))


def find_words(
    project: Project,
    keys: Collection[str],
    *,
    revision: int | None = None,
    preferred_list: WordList | None = None,
) -> dict[str, WordInLists]:
    """Return those of `keys` that a reviewable list or `preferred_list` has at `revision`.

    The entry under review is that of `preferred_list` if it has the word, and otherwise the most
    authoritative.
    """
    entries_by_key: dict[str, dict[WordList, Entry]] = {}
    lists = list(dict.fromkeys(filter(None, [preferred_list, *find_reviewable_lists(project)])))
    for word_list, entries in store.lookup_in_lists(lists, keys, revision=revision).items():
        for key, entry in entries.items():
            entries_by_key.setdefault(key, {})[word_list] = entry

    return {
        key: WordInLists(preferred_list, entries[preferred_list], entries)
        if preferred_list in entries
        else _select_authoritative_entry(entries)
        for key, entries in entries_by_key.items()
    }


def _select_authoritative_entry(entries: dict[WordList, Entry]) -> WordInLists:
    """Select the entry to review: one in conflict, else the highest status.

    The hyphenations of training lists that disagree with it are added to it as conflicts.
    """

    def get_precedence(word_list: WordList) -> tuple[bool, int, bool]:
        entry = entries[word_list]
        return bool(entry.conflicting_hyphenations), entry.status, word_list.use == ListUse.TRAINING

    best_list = max(entries, key=get_precedence)
    entry = entries[best_list]
    if len(entries) > 1 and best_list.use == ListUse.TRAINING and entry.status == Status.SOURCED:
        peers = [
            entries[word_list]
            for word_list in find_disagreeing_lists(entries)
            if _has_different_breaks(entries[word_list], entry)
        ]
        conflicts = [peer.hyphenation for peer in peers]
        entry = replace(entry, conflicting_hyphenations=(*entry.conflicting_hyphenations, *conflicts))
    return WordInLists(best_list, entry, entries)


def _has_different_breaks(first: Entry, second: Entry) -> bool:
    return first.breaks != second.breaks or bool(first.hyphenation.find_conflicting_gaps(second.hyphenation))


def find_disagreeing_lists(entries: Mapping[WordList, Entry]) -> list[WordList]:
    """Return the training lists whose sourced hyphenation in `entries` conflicts with another's."""
    hyphenations = {
        word_list: entry.hyphenation
        for word_list, entry in entries.items()
        if word_list.use == ListUse.TRAINING and entry.status == Status.SOURCED
    }
    return [
        word_list
        for word_list, hyphenation in hyphenations.items()
        if any(map(hyphenation.find_conflicting_gaps, hyphenations.values()))
    ]


def build_new_word(word_list: WordList, typed_text: str) -> WordInLists:
    """Return `typed_text` as a word that no list has yet, with a bare entry for `word_list`."""
    language = word_list.project.language
    text = parse_word(typed_text, language)
    return WordInLists(
        word_list, Entry(compute_key(text, language), escape_hyphens(strip_breaks(text)), Status.BARE), {}
    )


def get_default_list(project: Project) -> WordList:
    """Return the first training list, or an unsaved list with which words can be shown but not added."""
    return project.lists.filter(use=ListUse.TRAINING).first() or WordList(project=project)


def find_or_build_words(project: Project, texts: Mapping[str, str]) -> dict[str, WordInLists]:
    """Return a word for every key of `texts`. One that no list has is built from its text."""
    words = find_words(project, texts)
    if missing_keys := texts.keys() - words.keys():
        default_list = get_default_list(project)
        words |= {key: build_new_word(default_list, texts[key]) for key in missing_keys}
    return words


def complete_conflict_texts(entry: Entry) -> list[str]:
    """Return the marked text of each conflict of `entry`, with the listed breaks in its unknown gaps."""
    return [_complete_conflict_text(conflict, entry) for conflict in entry.conflicting_hyphenations]


def _complete_conflict_text(conflict: Hyphenation, entry: Entry) -> str:
    breaks = (set(entry.breaks) - conflict.known_gaps) | set(parse_breaks(conflict.text))
    marked = with_plain_breaks(conflict.marked_text, breaks)
    # A plain conflicting hyphenation with the listed breaks disagrees about their kinds.
    return marked if conflict.marked or breaks == set(entry.breaks) else merge_kinds(marked, entry.marked)
