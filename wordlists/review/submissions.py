"""Submissions other than decisions: sending words for review, asking about a word, and commenting."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from django.contrib.auth.models import User
from django.utils.translation import gettext as _

from hyphsite.errors import InputError
from wordlists import store
from wordlists.core.text.breaks import to_plain_text
from wordlists.core.text.kinds import transfer_to_spelling
from wordlists.core.text.normalisation import parse_marked_word, parse_word
from wordlists.core.text.spelling import compute_key
from wordlists.models import Project, Queue, ReviewItem, Submission
from wordlists.review.decisions.writer import find_or_build_submission
from wordlists.review.items.lifecycle import (
    MAX_QUEUE_SIZE,
    UNDECIDED,
    WordsByKey,
    build_manual_item,
    join_discussions,
    reconcile_items,
)
from wordlists.store.words import build_new_word, get_default_list


def send_for_review(project: Project, author: User, words: Sequence[str], note: str = "") -> int:
    """Queue `words`, given with their proposed breaks, in `Queue.SENT`, and return their count.

    Decided words are reopened. Raise InputError for more than MAX_QUEUE_SIZE words.
    """
    if len(words) > MAX_QUEUE_SIZE:
        raise InputError(_("At most %(limit)s words can be sent at once.") % {"limit": f"{MAX_QUEUE_SIZE:,}"})
    return _enqueue_words(find_or_build_submission(project, author, note=note), Queue.SENT, words)


class CheckedWord(NamedTuple):
    """A word that a document's check doubts: as the patterns break it, the proposal and the reason."""

    text: str
    proposal: str
    finding: str  # a key of FINDING_TEMPLATES
    probability: float  # of an error


def send_checked_words(project: Project, author: User, words: Sequence[CheckedWord], note: str) -> int:
    """Queue `words` in `Queue.SENT`, in that order, and return their count."""
    submission = find_or_build_submission(project, author, note=note)
    index_by_key = {compute_key(word.text, project.language): index for index, word in enumerate(words)}

    def complete_item(item: ReviewItem) -> None:
        index = index_by_key[item.key]
        item.checked_text, item.finding = words[index].text, words[index].finding
        item.finding_probability = words[index].probability
        item.priority = (1 - index / len(words)) / 2 - submission.pk

    return _enqueue_words(submission, Queue.SENT, [word.proposal for word in words], complete_item)


def ask_question(project: Project, author: User, word: str, question: str = "", token: str = "") -> None:
    """Move `word`, with the breaks in question, from its queues to the discussion, and post `question`."""
    with store.lock_project(project):
        submission = find_or_build_submission(project, author, token, question)
        if submission.pk:
            return
        text = parse_marked_word(word, project.language, joints=project.marks_kinds)
        key = compute_key(to_plain_text(text), project.language)
        _save_comment(submission, key, text)
        if project.review_items.filter(UNDECIDED, reason=Queue.DISCUSSION, key=key).exists():
            project.leases.filter(holder=author, key=key).delete()
        else:
            _enqueue_words(submission, Queue.DISCUSSION, [word])
            project.leases.filter(key=key).delete()


def add_comment(project: Project, author: User, word: str, text: str, token: str = "") -> None:
    """Post `text` in the thread of `word`. Raise InputError if it is empty."""
    with store.lock_project(project):
        submission = find_or_build_submission(project, author, token, text)
        if not submission.note:
            raise InputError(_("Write a comment first."))
        if not submission.pk:
            _save_comment(submission, compute_key(parse_word(word, project.language), project.language))


def _save_comment(submission: Submission, key: str, hyphenation: str = "") -> None:
    project, author = submission.project, submission.author
    submission.save()
    submission.comments.create(
        project=project, key=key, author=author, text=submission.note, reading=hyphenation
    )
    join_discussions(project, author, [key])


def _enqueue_words(
    submission: Submission,
    queue: Queue,
    words: Sequence[str],
    complete_item: Callable[[ReviewItem], None] = lambda item: None,
) -> int:
    """Save `submission`, and open an item in `queue` for each of `words`, which `complete_item` may edit."""
    project = submission.project
    marked_texts = [parse_marked_word(word, project.language, joints=project.marks_kinds) for word in words]
    texts = {compute_key(to_plain_text(text), project.language): text for text in marked_texts}
    default_list = get_default_list(project)

    def propose_items(words: WordsByKey) -> list[ReviewItem]:
        resolved_words = {
            key: word or build_new_word(default_list, texts[key]) for key, word in words.items()
        }
        items = [
            build_manual_item(submission, queue, word, transfer_to_spelling(texts[key], word.entry.spelling))
            for key, word in resolved_words.items()
        ]
        for item in items:
            complete_item(item)
        return items

    submission.save()
    reconcile_items(project, texts, propose_items)
    return len(texts)
