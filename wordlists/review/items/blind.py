"""Blind review items, which offer two hyphenations and do not reveal their origins or the listed one."""

from collections.abc import Collection
from contextlib import suppress

from hyphsite.errors import InputError
from wordlists.core.entries import Status
from wordlists.core.text.kinds import transfer_to_spelling
from wordlists.core.text.spelling import escape_hyphens
from wordlists.models import Project, Queue, ReviewItem, Submission
from wordlists.review.items.lifecycle import MANUAL_QUEUES, UNDECIDED, build_manual_item
from wordlists.store.words import WordInLists, build_new_word, find_words, get_default_list


def find_blind_candidates(project: Project, keys: Collection[str]) -> dict[str, WordInLists]:
    """Return the words of `keys`, in that order, that nobody has decided, sent, reported or asked about.

    A word that no list has is included if a decision could add it.
    """
    manual_items = project.review_items.filter(UNDECIDED, key__in=keys, reason__in=MANUAL_QUEUES)
    unavailable_keys = {
        *manual_items.values_list("key", flat=True),
        *project.votes.pending().values_list("key", flat=True),
    }
    listed_words, default_list, words = find_words(project, keys), get_default_list(project), {}
    for key in keys:
        with suppress(InputError):
            word = listed_words.get(key) or build_new_word(default_list, escape_hyphens(key))
            if word.entry.key == key and word.entry.status < Status.REVIEWED and key not in unavailable_keys:
                words[key] = word
    return words


def build_blind_item(submission: Submission, word: WordInLists, first: str, second: str) -> ReviewItem:
    """Return an unsaved item that offers the texts `first` and `second` for `word`, in that order.

    It has no kinds and no group, since both derive from the listed hyphenation.
    """
    spelling = word.entry.spelling
    item = build_manual_item(submission, Queue.SENT, word, transfer_to_spelling(second, spelling))
    item.is_blind, item.text = True, transfer_to_spelling(first, spelling)
    item.proposal = transfer_to_spelling(second, spelling)
    item.marked = item.marked_proposal = item.group = ""
    return item
