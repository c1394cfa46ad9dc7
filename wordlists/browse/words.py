"""The provenance of one word, and editing it. Each edit is a decision, as on the desk."""

from dataclasses import dataclass

from django.contrib.auth.models import User
from django.utils.translation import gettext as _
from msgspec.structs import replace

from hyphsite.errors import InputError
from wordlists import store
from wordlists.browse.printed_words import find_unbroken_words
from wordlists.core.entries import Entry, Hyphenation, Status
from wordlists.core.text.breaks import extract_spelling, to_plain_text
from wordlists.core.text.kinds import compute_signature
from wordlists.core.text.normalisation import parse_marked_word
from wordlists.core.text.spelling import compute_key
from wordlists.history.changes import WordChange
from wordlists.models import ChangeSet, Project, Source, WordList
from wordlists.review.decisions.verdicts import (
    Decision,
    DecisionOutcome,
    Verdict,
    parse_decision,
    split_typed_words,
)
from wordlists.review.decisions.writer import save_decisions
from wordlists.store.words import build_new_word, compute_stamp, find_words

MAX_ADDED_WORD_COUNT = 200


class AmbiguousSpellingError(InputError):
    """A typed word may be the printed form of a word whose spelling changes at a break."""


@dataclass
class WordProvenance:
    """A word's entry in one list, with its sources, its history and its entries in the other lists."""

    entry: Entry | None  # None if the list does not have the word, or no longer
    source: Source | None
    reviewer: User | None
    set_by: ChangeSet | None  # the last change set that gave it its breaks or its status
    conflicts: list[tuple[Hyphenation, Source | None]]
    other_sources: list[Source]
    other_entries: list[tuple[WordList, Entry]]
    history: list[tuple[ChangeSet, WordChange]]  # newest first


def load_provenance(word_list: WordList, key: str) -> WordProvenance:
    """Return the provenance of the word `key` in `word_list`."""
    project = word_list.project
    versions = store.load_history(word_list, key)
    changes = ChangeSet.objects.select_related("author").in_bulk([change for change, _entry in versions])
    entry, history = None, list[tuple[ChangeSet, WordChange]]()
    for change, after in versions:
        history.insert(0, (changes[change], WordChange(entry, after)))
        entry = after
    lookups = (
        (other_list, store.get_entry(other_list, key))
        for other_list in project.lists.exclude(pk=word_list.pk)
    )
    other_entries = [(other_list, other_entry) for other_list, other_entry in lookups if other_entry]
    if not entry:
        return WordProvenance(None, None, None, None, [], [], other_entries, history)
    sources = project.sources.in_bulk(entry.sources)
    return WordProvenance(
        entry=entry,
        source=sources.get(entry.source),
        reviewer=User.objects.filter(pk=entry.reviewer).first(),
        set_by=next(change for change, word_change in history if word_change.changes_hyphenation),
        conflicts=[(conflict, sources.get(conflict.source)) for conflict in entry.conflicting_hyphenations],
        other_sources=[sources[source] for source in entry.other_sources if source in sources],
        other_entries=other_entries,
        history=history,
    )


def edit_word(
    word_list: WordList,
    author: User,
    key: str,
    text: str,
    seen_stamp: str,
    note: str = "",
    token: str = "",
    *,
    loanword: bool | None = None,
) -> DecisionOutcome:
    """Decide the word `key` as `text`. `seen_stamp` is the stamp of the entry that was shown.

    `loanword` sets or removes the loanword mark, unless it is None.
    """
    entry = store.get_entry(word_list, key)
    decision = parse_decision(
        key, text, seen_stamp, kinds=entry is not None and _has_same_plain_breaks(entry, text)
    )
    shown = entry.text if entry and entry.status != Status.BARE else ""
    decision = replace(decision, loanword=loanword, shown=shown)
    return save_decisions(word_list.project, author, [decision], word_list=word_list, note=note, token=token)


def _has_same_plain_breaks(entry: Entry, text: str) -> bool:
    """Return whether `text` has the plain breaks of `entry`.

    The field was prefilled with the kinds. If they are gone and no break has moved, removing them was
    intended.
    """
    return to_plain_text(text.strip()) == entry.text


def exclude_word(
    word_list: WordList, author: User, key: str, seen_stamp: str, note: str = "", token: str = ""
) -> DecisionOutcome:
    """Decide that `key` is not a word. `seen_stamp` is the stamp of the entry that was shown."""
    decision = Decision(key, Verdict.NOT_A_WORD, seen=seen_stamp)
    return save_decisions(word_list.project, author, [decision], word_list=word_list, note=note, token=token)


def add_words(
    word_list: WordList, author: User, input_text: str, *, unbroken: bool = False, as_typed: bool = False
) -> tuple[DecisionOutcome | None, list[str]]:
    """Add the hyphenated words of `input_text` to `word_list`.

    Return the outcome (None if no word is new) and the keys that the list already has, which are not changed.
    A word without a hyphen trains as having no break, so it raises InputError unless `unbroken` is set or it
    is too short to break. With `as_typed`, no word is read as a printed form such as `asz-szony`.
    """
    project, words = word_list.project, split_typed_words(input_text)
    if len(words) > MAX_ADDED_WORD_COUNT:
        raise InputError(
            _("At most %(limit)d words can be typed in at once. Import a file.")
            % {"limit": MAX_ADDED_WORD_COUNT}
        )
    texts = [parse_marked_word(word, project.language, joints=project.marks_kinds) for word in words]
    if not as_typed:
        texts = _resolve_printed_forms(project, texts)
    keys = [compute_key(to_plain_text(text), project.language) for text in texts]
    existing_words = find_words(project, keys, preferred_list=word_list)
    texts_by_key: dict[str, list[str]] = {}
    for key, text in zip(keys, texts, strict=True):
        texts_by_key.setdefault(key, []).append(text)
    decisions, existing_keys = [], []
    for key, (text, *other_texts) in texts_by_key.items():
        in_lists = existing_words.get(key) or build_new_word(word_list, text)
        if word_list in in_lists.entries:
            existing_keys.append(key)
        elif (
            extract_spelling(text) not in map(extract_spelling, other_texts)
            and len({*map(compute_signature, texts_by_key[key])}) > 1
        ):
            decisions.append(
                Decision(
                    extract_spelling(text),
                    Verdict.AMBIGUOUS,
                    (text, *other_texts),
                    compute_stamp(in_lists.entry),
                )
            )
        elif compute_signature(text) or unbroken or len(key) < project.left + project.right:
            decisions.append(
                Decision(
                    extract_spelling(text),
                    Verdict.BREAKS,
                    (text, *other_texts),
                    compute_stamp(in_lists.entry),
                )
            )
        else:
            message = _("“%(word)s” has no hyphen. Mark its breaks, or confirm that it has none.")
            raise InputError(message % {"word": text})
    if not decisions:
        return None, existing_keys
    return save_decisions(project, author, decisions, word_list=word_list, add=True), existing_keys


def _resolve_printed_forms(project: Project, texts: list[str]) -> list[str]:
    """Return `texts`, with each printed form replaced by the marked text of its word in a list of `project`.

    Raise AmbiguousSpellingError if a text may be a printed form, and the lists do not tell which word it is.
    """
    keys = {
        text: {
            candidate: compute_key(to_plain_text(candidate), project.language)
            for candidate in (*unbroken_words, text)
        }
        for text in texts
        if (unbroken_words := find_unbroken_words(text, project.language))
    }
    if not keys:
        return texts
    all_keys = {key for key_by_candidate in keys.values() for key in key_by_candidate.values()}
    listed_keys = {
        key for entries in store.lookup_in_lists(list(project.lists), all_keys).values() for key in entries
    }
    resolved_texts, questions = {}, []
    for text, key_by_candidate in keys.items():
        listed_candidates = [candidate for candidate, key in key_by_candidate.items() if key in listed_keys]
        if len(listed_candidates) == 1:
            resolved_texts[text] = listed_candidates[0]
        else:
            marked = next(iter(key_by_candidate))
            question = _("If “%(typed)s” is the word “%(word)s”, write “%(marked)s”.")
            questions.append(question % {"typed": text, "word": extract_spelling(marked), "marked": marked})
    if questions:
        advice = _("If the spelling does not change at a break, tick “The words are spelt as typed”.")
        raise AmbiguousSpellingError(" ".join([*questions, advice]))
    return [resolved_texts.get(text, text) for text in texts]
