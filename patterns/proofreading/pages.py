"""Selecting and leasing the words of one proofreading page."""

from collections.abc import Collection, Iterator
from enum import StrEnum
from itertools import islice
from typing import NamedTuple

from django.contrib.auth.models import User

from patterns.proofreading.ranking import UNDECIDED_STATUSES, find_ranking, is_outdated, refresh_ranking
from wordlists import store
from wordlists.core.entries import Entry
from wordlists.models import Analysis, Project, Queue
from wordlists.models.review import ACTIVE_VOTE
from wordlists.review import leases
from wordlists.review.items.queries import find_open_items
from wordlists.store import analyses
from wordlists.store.words import find_words

PAGE_SIZE = 100
KEYS_PER_QUERY = 500


class EmptyReason(StrEnum):
    """Why a page has no words. The page's script and template use the values."""

    RANKING = "ranking"  # a job is building the ranking
    NO_FREQUENCIES = "no-frequencies"
    BARE = "bare"
    FINISHED = "finished"


class ProofreadingPage(NamedTuple):
    """The entries of a page, most frequent first, or the reason why there are none."""

    entries: list[Entry]
    empty_reason: EmptyReason | None = None


def assign_page(project: Project, user: User, omitted_keys: Collection[str] = ()) -> ProofreadingPage:
    """Lease to `user` the PAGE_SIZE most frequent available words, except `omitted_keys`, and return them.

    While a job replaces an outdated ranking, the page comes from the old one.
    """
    ranking = find_ranking(project)
    is_current = ranking is not None and not is_outdated(ranking)
    if not is_current and (new_ranking := refresh_ranking(project)):
        ranking, is_current = new_ranking, True
    if ranking and (entries := _lease_entries(ranking, user, omitted_keys)):
        return ProofreadingPage(entries)
    if not ranking or not is_current:
        return ProofreadingPage([], EmptyReason.RANKING)
    if ranking.result["is_truncated"] and ranking.revision < store.get_latest_revision(project):
        if refresh_ranking(project):
            return assign_page(project, user, omitted_keys)
        return ProofreadingPage([], EmptyReason.RANKING)
    if not ranking.result["has_frequencies"]:
        return ProofreadingPage([], EmptyReason.NO_FREQUENCIES)
    return ProofreadingPage(
        [], EmptyReason.BARE if ranking.result["has_bare_words"] else EmptyReason.FINISHED
    )


def _lease_entries(ranking: Analysis, user: User, omitted_keys: Collection[str]) -> list[Entry]:
    """Lease up to PAGE_SIZE words of `ranking` to `user`, and return their current entries."""
    project, entries = ranking.project, list[Entry]()
    excluded_keys = {*omitted_keys, *leases.find_unavailable_keys(project, user).keys}
    # A page shows one hyphenation of a word, so it cannot resolve a conflict or a discussion.
    for queue in Queue.CONFLICTS, Queue.DISCUSSION:
        excluded_keys.update(find_open_items(project, queue).values_list("key", flat=True))
    # It would also reveal the listed hyphenation of a word that waits for a blind decision.
    excluded_keys.update(
        find_open_items(project, Queue.SENT).filter(is_blind=True).values_list("key", flat=True)
    )
    candidate_keys = (key for key in _iter_undecided_keys(ranking) if key not in excluded_keys)
    while keys := list(islice(candidate_keys, PAGE_SIZE - len(entries))):
        words = find_words(project, keys)
        candidates = [words[key].entry for key in keys if key in words and _is_eligible(words[key].entry)]
        leased_keys = leases.lease_words(project, user, [entry.key for entry in candidates])
        entries += [entry for entry in candidates if entry.key in leased_keys]
    return entries


def _is_eligible(entry: Entry) -> bool:
    return entry.status in UNDECIDED_STATUSES and not entry.conflicting_hyphenations and not entry.variants


def _iter_undecided_keys(ranking: Analysis) -> Iterator[str]:
    """Yield the keys of `ranking` that have no saved decision since it was built.

    Reading the votes is much faster than looking the words up in the lists.
    """
    ranked_keys = analyses.load_rows(ranking, "keys")
    for start in range(0, len(ranked_keys), KEYS_PER_QUERY):
        keys = ranked_keys[start : start + KEYS_PER_QUERY]
        votes = ranking.project.votes.filter(key__in=keys, written=True).annotate(is_active=ACTIVE_VOTE)
        decided_keys = {
            key
            for key, is_active, change_id in votes.values_list("key", "is_active", "submission__change")
            if is_active and (change_id or 0) > ranking.revision
        }
        yield from (key for key in keys if key not in decided_keys)
