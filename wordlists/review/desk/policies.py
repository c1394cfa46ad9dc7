"""Inferring a policy from similar decisions, and applying it to all the words that it covers."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property, partial

from django.contrib.auth.models import User
from django.db import IntegrityError
from django.utils.translation import gettext as _

from hyphsite.errors import InputError
from wordlists import store
from wordlists.core.blocks import Block, Entries
from wordlists.core.entries import Entry
from wordlists.core.text.policies import Policy, suggest_policies
from wordlists.core.text.spelling import compute_key, to_lower
from wordlists.core.text.strings import Strings, sanitise_search_text
from wordlists.models import (
    ChangeSet,
    ChangeSetKind,
    ListUse,
    Project,
    Queue,
    ReviewItem,
    Role,
    Submission,
    WordList,
)
from wordlists.review.decisions.recent import RecentDecision, find_first_recent_vote_id, load_recent_decisions
from wordlists.review.decisions.writer import find_or_build_submission
from wordlists.review.desk.groups import MAX_SEARCHED_WORD_COUNT, GroupRow, load_nearby_entries
from wordlists.review.items.sync import sync_queues
from wordlists.rules.application import RuleRequest, iter_rule_changes
from wordlists.rules.saved import add_policy_exceptions, find_saved_rule, save_rule

MIN_SUPPORT_COUNT = 3  # decisions that a policy needs
# How many words a policy with that support may change. Each further decision doubles it.
BASE_WORD_LIMIT = 50
MAX_POLICY_ROW_COUNT = 1000  # A policy changes only the words of its table.
POLICY_QUEUES = (Queue.BAD, Queue.MISSED, Queue.SUSPECTS, Queue.UNSURE)


@dataclass
class PolicyOffer:
    """A policy that the desk offers to apply, with the words that it covers."""

    policy: Policy
    decisions: list[str]  # the hyphenations that support it
    changed_rows: list[GroupRow]
    confirmed_rows: list[GroupRow]  # queued words whose listed hyphenation it confirms
    complete: bool  # the rows are all the words of all lists that it covers

    @property
    def count(self) -> int:
        return len(self.rows)

    @cached_property
    def rows(self) -> list[GroupRow]:
        """The changed and the confirmed rows, most frequent first."""
        return _sort_rows(self.changed_rows + self.confirmed_rows)


def _sort_rows(rows: Iterable[GroupRow]) -> list[GroupRow]:
    return sorted(rows, key=lambda row: (-row.frequency, row.key))


def find_policy(project: Project, user: User, rejected: str, chosen: str) -> PolicyOffer | None:
    """Return the most general policy that explains preferring `chosen` to `rejected`, or None.

    Enough recent decisions must support it, and none may contradict it. With double review, only a maintainer
    is offered one.
    """
    if project.double_review and project.get_role(user) != Role.MAINTAINER:
        return None
    decisions = [
        decision
        for decision in load_recent_decisions(project, find_first_recent_vote_id(project)).values()
        if decision.is_trainable and not decision.is_loanword
    ]
    lists, entries = list(project.lists.filter(use=ListUse.TRAINING)), None
    candidates = suggest_policies(rejected, chosen, (project.left, project.right), project.language)
    get_support = cache(partial(_find_support, decisions=decisions, language=project.language))
    for policy in candidates:
        support = get_support(policy)
        # Decisions that all have `i` at some position are no evidence about other vowels there.
        narrower_policies = (other for other in candidates if other.is_specialisation_of(policy))
        if len(support) < MIN_SUPPORT_COUNT or support in map(get_support, narrower_policies):
            continue
        if entries is None:
            key = compute_key(chosen, project.language)
            entries = Block.concat((load_nearby_entries(word_list, key) for word_list in lists), Entry)
            sizes = [word_list.counts["total"] for word_list in lists]
            total_count = sum(sizes)
            searched_count = sum(min(size, MAX_SEARCHED_WORD_COUNT) for size in sizes)
        matching_entries = entries[entries.key.contains(policy.letters)].tolist()
        texts = policy.apply_to([entry.text for entry in matching_entries], project.language)
        changed_rows = {
            entry.key: GroupRow(entry.key, entry.text, texts[index], "", entry.frequency)
            for index, entry in enumerate(matching_entries)
            if index in texts
        }
        max_word_count = BASE_WORD_LIMIT * 2 ** min(len(support) - MIN_SUPPORT_COUNT, 30)
        if len(changed_rows) * total_count > max_word_count * searched_count:
            continue
        confirmed_rows = {
            item.key: GroupRow(item.key, item.text, item.text, "", item.frequency)
            for item in _find_confirmed_items(project, policy)
        }
        saved_rule = find_saved_rule(project, policy.search, policy.middle)
        exceptions = set(saved_rule.active_exceptions if saved_rule else ())
        all_rows = _sort_rows(
            row for row in (confirmed_rows | changed_rows).values() if row.key not in exceptions
        )
        rows = all_rows[:MAX_POLICY_ROW_COUNT]
        offer = PolicyOffer(
            policy,
            support,
            [row for row in rows if row.key in changed_rows],
            [row for row in rows if row.key not in changed_rows],
            searched_count == total_count and len(rows) == len(all_rows),
        )
        return offer if rows else None
    return None


def _find_support(policy: Policy, decisions: list[RecentDecision], language: str) -> list[str]:
    """Return the hyphenations that were chosen over one that violates `policy`.

    The result is empty if a chosen hyphenation violates it.
    """
    letters = policy.letters
    matching_decisions = [decision for decision in decisions if letters in decision.key]
    chosen_texts = [decision.reading for decision in matching_decisions]
    if len(chosen_texts) < MIN_SUPPORT_COUNT or policy.apply_to(chosen_texts, language):
        return []
    shown_pairs = [
        (decision, text)
        for decision in matching_decisions
        for text in (decision.offered, decision.shown, decision.alternative)
    ]
    violations = policy.apply_to([text for _decision, text in shown_pairs], language)
    return list(dict.fromkeys(to_lower(shown_pairs[index][0].reading, language) for index in violations))


def _find_confirmed_items(project: Project, policy: Policy) -> list[ReviewItem]:
    """Return the open items whose `compared_text` differs from the listed one only by violating `policy`."""
    items = list(
        project.review_items.filter(reason__in=POLICY_QUEUES, is_open=True, key__contains=policy.letters)
    )
    proposals = policy.apply_to([item.compared_text for item in items], project.language)
    return [items[index] for index, text in proposals.items() if text == items[index].text]


def apply_policy(
    project: Project,
    author: User,
    hyphenations: tuple[str, str],
    search: str,
    keys: Collection[str],
    exceptions: Collection[str],
    token: str,
) -> int:
    """Apply the policy for `hyphenations` (rejected, chosen) as one change set, and save it as a rule.

    It changes or confirms only `keys`, the ticked rows of its table, and returns their count. They stay
    undecided, since their other gaps were not reviewed. The rule skips `exceptions`, the unticked rows. Raise
    InputError if the policy's expression is no longer `search`.
    """
    submission = find_or_build_submission(project, author, token)
    if not submission.pk:
        offer = find_policy(project, author, *hyphenations)
        if not offer or offer.policy.search != search:
            raise InputError(_("The decisions no longer show this policy, or it has been resolved already."))
        with suppress(IntegrityError):  # The same request was saved meanwhile.
            _write_policy(submission, offer, frozenset(keys), frozenset(exceptions))
        submission = find_or_build_submission(project, author, submission.token)
    closed_count = submission.closed.values("key").distinct().count()
    return closed_count + (submission.change.word_count if submission.change else 0)


def _write_policy(
    submission: Submission, offer: PolicyOffer, keys: frozenset[str], exceptions: frozenset[str]
) -> None:
    project, policy = submission.project, offer.policy
    note = f"Always {policy}, as in {', '.join(offer.decisions[-3:])}"  # stored, so not translated
    change = ChangeSet(project=project, kind=ChangeSetKind.RULE, author=submission.author, note=note)
    rule = RuleRequest(policy.search, policy.middle, exceptions=exceptions)
    ticked_keys = Strings.from_items(map(sanitise_search_text, keys))

    def iter_new_entries(word_list: WordList, revision: int) -> Iterator[Entries]:
        for _old, new in iter_rule_changes(word_list, rule, revision):
            if ticked_entries := new[new.key.is_in(ticked_keys)]:
                yield ticked_entries

    def on_publish() -> None:
        if not change.pk:  # No word changed, but the activity page must offer to undo the rest.
            change.save()
        submission.change = change
        submission.save()
        if saved_rule := find_saved_rule(project, policy.search, policy.middle):
            add_policy_exceptions(saved_rule, submission, map(sanitise_search_text, exceptions))
        else:
            save_rule(
                project, rule.search, rule.replacement, exceptions, note[:200], submission.author, submission
            )
        confirmed_ids = [item.pk for item in _find_confirmed_items(project, policy) if item.key in keys]
        ReviewItem.objects.filter(pk__in=confirmed_ids).update(closed_by=submission, is_open=False)

    lists = project.lists.filter(use=ListUse.TRAINING)
    store.write_bulk(
        change,
        lambda revision: {word_list: iter_new_entries(word_list, revision) for word_list in lists},
        on_publish=on_publish,
    )
    sync_queues(project)
