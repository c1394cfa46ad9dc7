"""`save_decisions`, the only path by which a reviewer's decisions reach the lists.

It plans each decision, writes the accepted ones as one change set and, under the project's lock, records the
votes and closes the review items.
"""

import secrets
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import count

from django.contrib.auth.models import User
from django.contrib.humanize.templatetags.humanize import intcomma
from django.db import IntegrityError
from django.utils.translation import gettext as _

from hyphsite.errors import InputError
from wordlists import store
from wordlists.core.entries import Entry, Status
from wordlists.core.text.breaks import has_kinds, to_plain_text
from wordlists.core.text.spelling import (
    compute_input_key,
    compute_key,
    escape_hyphens,
    insert_breaks,
    parse_breaks,
)
from wordlists.models import (
    ChangeSet,
    ChangeSetKind,
    ListUse,
    Project,
    Queue,
    ReviewItem,
    Submission,
    Vote,
    WordList,
)
from wordlists.projects.names import slugify
from wordlists.review.decisions.planner import (
    DecisionPlanner,
    PlannedDecision,
    ReviewsByKey,
    WordReview,
    load_reviews,
)
from wordlists.review.decisions.propagation import build_decision_copies
from wordlists.review.decisions.verdicts import Decision, DecisionOutcome, DecisionResult, format_vote
from wordlists.review.items.lifecycle import (
    BUSY_BATCH_SIZE,
    WordsByKey,
    build_manual_item,
    join_discussions,
    reconcile_items,
    save_items,
    update_items,
)
from wordlists.review.items.sync import sync_queues
from wordlists.store.words import WordInLists, build_new_word, find_words, get_default_list

MAX_DECISION_COUNT = 10_000
MAX_TOKEN_LENGTH, MAX_NOTE_LENGTH = 64, 2000
WRITTEN_RESULTS = (DecisionResult.SAVED, DecisionResult.ALREADY)  # The lists have the decided hyphenation.


class DuplicateSubmissionError(Exception):
    """A submission with the same token was saved while this one was being planned."""


PlansByKey = dict[str, PlannedDecision]


def save_decisions(
    project: Project,
    author: User,
    decisions: Sequence[Decision],
    *,
    word_list: WordList | None = None,
    token: str = "",
    note: str = "",
    add: bool = False,
) -> DecisionOutcome:
    """Write `decisions`, as one change set, to every training list that has the word.

    `word_list` is the list in which they were made, if any; it is written whatever its use. With `add`, a
    missing word is added to that list or, if no list has it, to the first training list, which is created
    if there is none. A second call with the same `token` changes nothing and returns the first outcome. If
    any decision is invalid, raise InputError and save none.
    """
    return submit_decisions(find_or_build_submission(project, author, token, note), decisions, word_list, add)


def submit_decisions(
    submission: Submission,
    decisions: Sequence[Decision],
    word_list: WordList | None = None,
    add: bool = False,
    on_publish: Callable[[DecisionOutcome], object] = lambda outcome: None,
) -> DecisionOutcome:
    """Like `save_decisions`, with a `submission` from the caller.

    `on_publish` runs in the publishing transaction.
    """
    if len(decisions) > MAX_DECISION_COUNT:
        raise InputError(
            _("At most %(limit)s words can be decided at once.") % {"limit": intcomma(MAX_DECISION_COUNT)}
        )
    writer = DecisionWriter(
        submission, _index_decisions(decisions, submission.project.language), word_list, add, on_publish
    )
    if not submission.pk:
        # A list is created in the transaction that saves the decisions, so that an invalid one leaves none.
        needs_lock = len(writer.decisions_by_key) <= BUSY_BATCH_SIZE or (
            add and not word_list and not get_default_list(submission.project).pk
        )
        save = writer.save_locked if needs_lock else writer.save_optimistic
        try:
            save()
        except DuplicateSubmissionError:
            submission = find_or_build_submission(submission.project, submission.author, submission.token)
    return DecisionOutcome(submission)


@dataclass
class DecisionWriter:
    """Plans and saves the decisions of one submission."""

    submission: Submission
    decisions_by_key: dict[str, Decision]
    edited_list: WordList | None
    add: bool
    on_publish: Callable[[DecisionOutcome], object]

    def __post_init__(self) -> None:
        self.project, author, note = self.submission.project, self.submission.author, self.submission.note
        self.change = ChangeSet(project=self.project, kind=ChangeSetKind.DECISION, author=author, note=note)

    def save_locked(self) -> None:
        """Plan and save while holding the project's lock. This is for a few words."""
        with store.lock_project(self.project):
            store.write_interactive(self.change, self.compute_edits(None))
            self.record_submission(self.reviews)
            if keys_to_reconcile := _find_keys_to_reconcile(self.plans):
                update_items(self.project, self.load_current_entries(keys_to_reconcile))

    def load_current_entries(self, keys: list[str]) -> WordsByKey:
        """Return the current state of the words `keys`.

        A word that was not written is reloaded only if it was looked up for `edited_list`, or is in no list.
        """
        unwritten_words = {
            key: self.plans[key].word for key in keys if self.plans[key].result != DecisionResult.SAVED
        }
        words = {key: word for key, word in unwritten_words.items() if word.entries and not self.edited_list}
        keys_to_reload = [key for key in keys if key not in words]
        return (
            dict.fromkeys(keys_to_reload) | find_words(self.project, keys_to_reload) | words
            if keys_to_reload
            else words
        )

    def save_optimistic(self) -> None:
        """Plan before taking the lock, so that other reviewers' saves are not blocked."""
        store.write_bulk(self.change, self.compute_edits, self.record_unless_stale)
        sync_queues(self.project)
        reconcile_items(self.project, _find_keys_to_reconcile(self.plans))

    def compute_edits(self, revision: int | None) -> store.Edits:
        """Plan the decisions at `revision`, or at the latest one if it is None, and return the edits."""
        self.revision, self.reviews = revision, load_reviews(self.project, self.decisions_by_key)
        words = _find_words(self.project, self.decisions_by_key, revision, self.edited_list, self.add)
        plan_decision = DecisionPlanner(self.submission).plan_decision
        self.plans = {
            key: plan_decision(words[key], decision, self.reviews[key])
            for key, decision in self.decisions_by_key.items()
        }
        return _build_edits(self.plans, self.edited_list)

    def record_unless_stale(self) -> None:
        """Mark as stale the decisions on words changed or voted on since planning, and record the rest."""
        changed_keys = store.find_changed_keys(
            self.project.changes.filter(pk__gt=self.revision or 0, interactive=True)
        )
        reviews = load_reviews(self.project, self.decisions_by_key)
        for key, plan in self.plans.items():
            has_new_votes = (
                plan.result != DecisionResult.SAVED and reviews[key].votes != self.reviews[key].votes
            )
            if key in changed_keys or has_new_votes:
                self.plans[key] = plan._replace(result=DecisionResult.STALE)
        self.record_submission(reviews)

    def record_submission(self, reviews: ReviewsByKey) -> None:
        """Save the submission and its votes, close its items, and call `on_publish`."""
        self.submission.change = self.change if self.change.pk else None
        if any(has_kinds(format_vote(plan.new_entry)) for plan in self.plans.values()):
            self.project.enable_break_kinds()  # a pending vote is in no list yet
        _save_submission(self.submission, self.decisions_by_key, self.plans, reviews)
        self.on_publish(DecisionOutcome(self.submission))


def _transfer_to_key(marked_text: str, key: str, language: str) -> str:
    """Return `key` with the plain breaks of `marked_text`, or "" if that spells another word."""
    text = to_plain_text(marked_text)
    return insert_breaks(key, parse_breaks(text)) if compute_key(text, language) == key else ""


def _index_decisions(decisions: Sequence[Decision], language: str) -> dict[str, Decision]:
    """Return `decisions` by key. Raise InputError if a word has two different decisions."""
    decisions_by_key: dict[str, Decision] = {}
    for decision in decisions:
        key = compute_input_key(decision.word, language)
        if decisions_by_key.setdefault(key, decision) != decision:
            raise InputError(_("“%(word)s” is decided in two different ways.") % {"word": key})
    return decisions_by_key


def _find_words(
    project: Project,
    decisions_by_key: dict[str, Decision],
    revision: int | None,
    word_list: WordList | None,
    add: bool,
) -> dict[str, WordInLists]:
    """Look up the decided words at `revision`.

    A missing word is created if `add` is set. Otherwise raise InputError.
    """
    words = find_words(project, decisions_by_key, revision=revision, preferred_list=word_list)
    target_list = word_list
    for key, decision in decisions_by_key.items():
        if key not in words:
            if not add:
                raise InputError(_("No list of this project has the word “%(word)s”.") % {"word": key[:60]})
            target_list = target_list or _find_or_create_training_list(project)
            words[key] = build_new_word(target_list, escape_hyphens(decision.word))
        elif add and word_list and word_list not in words[key].entries:
            words[key].entries[word_list] = build_new_word(word_list, escape_hyphens(decision.word)).entry
    return words


def _find_or_create_training_list(project: Project) -> WordList:
    """Return the first training list of `project`. If there is none, create one with an unused name."""
    if (word_list := get_default_list(project)).pk:
        return word_list
    used_slugs = {slug for other in project.word_lists.all() for slug in (other.slug, slugify(other.name))}
    names = ("decided words" + (f" {number}" if number > 1 else "") for number in count(1))
    name = next(name for name in names if slugify(name) not in used_slugs)
    return project.word_lists.create(name=name, slug=slugify(name), use=ListUse.TRAINING)


def _find_keys_to_reconcile(plans: PlansByKey) -> list[str]:
    """Return the keys that may now belong in another queue: those that were not saved in all their lists."""
    return [
        key
        for key, (word, _new_entry, result, _agrees) in plans.items()
        if result != DecisionResult.SAVED
        or any(word_list.use != ListUse.TRAINING for word_list in word.entries.keys() - {word.word_list})
    ]


def clean_note(note: str) -> str:
    """Return `note` without NUL characters and outer whitespace. Raise InputError above MAX_NOTE_LENGTH."""
    if len(note) > MAX_NOTE_LENGTH:
        raise InputError(
            _("A comment may have at most %(limit)s characters.") % {"limit": intcomma(MAX_NOTE_LENGTH)}
        )
    return note.replace("\0", "").strip()


def find_or_build_submission(project: Project, author: User, token: str = "", note: str = "") -> Submission:
    """Return the saved submission of `author` with `token`, or a new unsaved one."""
    if len(token) > MAX_TOKEN_LENGTH or not token.isprintable():
        raise InputError(
            _("A token may have at most %(limit)d printable characters.") % {"limit": MAX_TOKEN_LENGTH}
        )
    existing = project.submissions.filter(author=author, token=token).first() if token else None
    return existing or Submission(
        project=project, author=author, token=token or secrets.token_hex(), note=clean_note(note)
    )


def _build_edits(plans: PlansByKey, edited_list: WordList | None) -> store.Edits:
    edits: dict[WordList, list[Entry]] = {}
    for _key, plan in sorted(plans.items()):
        if plan.result == DecisionResult.SAVED:
            for word_list, entry in build_decision_copies(plan.word, plan.new_entry, edited_list).items():
                edits.setdefault(word_list, []).append(entry)
    return edits


def _save_submission(
    submission: Submission, decisions_by_key: dict[str, Decision], plans: PlansByKey, reviews: ReviewsByKey
) -> None:
    """Save `submission` and its votes, and close the items.

    Call it in the transaction that publishes the change.
    """
    submission.results = {key: plan.result for key, plan in plans.items()}
    try:
        submission.save()
    except IntegrityError as error:
        raise DuplicateSubmissionError from error
    project, author = submission.project, submission.author
    vote_plans = {key: plan for key, plan in plans.items() if _is_vote(plan)}
    saved_keys = {key for key, plan in vote_plans.items() if plan.result == DecisionResult.SAVED}
    # A reviewer's new vote replaces their previous one.
    spent_vote_ids = [
        vote.pk
        for key in vote_plans
        for vote in reviews[key].pending_votes
        if key in saved_keys or vote.author == author.pk
    ]
    if spent_vote_ids:
        Vote.objects.filter(pk__in=spent_vote_ids).update(spent_by=submission, is_pending=False)
    Vote.objects.bulk_create(
        _build_vote(submission, decisions_by_key[key], plan, reviews[key]) for key, plan in vote_plans.items()
    )
    closed_item_ids = [pk for key in saved_keys for pk in reviews[key].item_ids.values()]
    ReviewItem.objects.filter(pk__in=closed_item_ids).update(closed_by=submission, is_open=False)
    project.leases.filter(holder=author, key__in=plans).delete()
    if contested_plans := {
        key: plan for key, plan in vote_plans.items() if plan.result == DecisionResult.DISCUSSED
    }:
        _open_discussions(submission, contested_plans, reviews)


def _build_vote(
    submission: Submission, decision: Decision, plan: PlannedDecision, review: WordReview
) -> Vote:
    """Return the unsaved vote for `decision`, which has resulted in `plan`.

    If the decision does not say what was shown, as in a sheet or the API, that is what a card starts with:
    the listed hyphenation or, without one, the newest prediction.
    """
    word = plan.word
    before = word.entry.text if word.entry.status > Status.BARE else ""
    offered, shown = (
        _transfer_to_key(text, word.entry.key, submission.project.language)
        for text in (decision.offered, decision.shown)
    )
    offered = offered or review.proposal
    return Vote(
        project=submission.project,
        key=word.entry.key,
        submission=submission,
        reading=format_vote(plan.new_entry),
        written=plan.result in WRITTEN_RESULTS,
        is_pending=plan.result not in WRITTEN_RESULTS,
        agrees=plan.agrees,
        is_loanword=plan.new_entry.is_loanword,
        before=before,
        offered=offered,
        alternative=review.alternative,
        shown=shown or (before if word.is_listed else offered or before),
        was_listed=word.is_listed,
        is_audit_sample=review.is_audit_sample,
        is_proofread=decision.is_proofread,
        stems=" ".join(sorted(word.stems)),
    )


def _open_discussions(submission: Submission, contested_plans: PlansByKey, reviews: ReviewsByKey) -> None:
    join_discussions(submission.project, submission.author, contested_plans)
    new_plans = {key: plan for key, plan in contested_plans.items() if not reviews[key].is_discussed}
    save_items(_build_discussion_item(submission, plan) for plan in new_plans.values())
    # A lease or a skip from the word's previous queue must not withhold it from the maintainer.
    submission.project.leases.filter(key__in=new_plans).delete()


def _is_vote(plan: PlannedDecision) -> bool:
    """Return whether `plan` is recorded as a vote. Agreeing with a colleague's saved decision is one too."""
    if plan.result == DecisionResult.ALREADY:
        return plan.word.entry.reviewer != plan.new_entry.reviewer
    return plan.result not in (DecisionResult.STALE, DecisionResult.REPEATED)


def _build_discussion_item(submission: Submission, plan: PlannedDecision) -> ReviewItem:
    item = build_manual_item(submission, Queue.DISCUSSION, plan.word, plan.new_entry.marked_text)
    # The second independent reviewer now sees the first decision, so no undo may close this item.
    if plan.agrees is False:
        item.opened_by = None
    return item
