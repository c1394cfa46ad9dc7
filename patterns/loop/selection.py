"""Filling the named queues after a round.

The scorer ranks a bounded sample of the words, so this takes seconds on a list of any size.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice

import numpy as np
from django.utils.translation import gettext as _

from hyphsite import jobs
from patterns.engine import opinion
from patterns.engine.hyphenator import Disagreements
from patterns.engine.kernels import Array
from patterns.engine.opinion.baseline import BaselineModel
from patterns.engine.opinion.edges import propose_edges
from patterns.engine.opinion.model import NO_PRIORS, Priors
from patterns.loop.builder import Build
from patterns.loop.families import iter_first_per_family
from patterns.loop.pool import MAX_LISTED_COUNT, Section
from patterns.loop.pool_cache import load_full_pool
from patterns.loop.scorer import MISMATCH_COSTS, CandidateSelector, compute_gains
from patterns.training.training_set import MIN_TRAINING_WORDS, FrequencySampler, TrainingSet
from wordlists import store
from wordlists.core.entries import Status
from wordlists.core.text.running_text import compute_importance
from wordlists.core.text.spelling import insert_breaks, parse_breaks
from wordlists.core.text.strings import Mask
from wordlists.models import Project, Queue
from wordlists.review.items.candidates import Candidate
from wordlists.review.items.lifecycle import MAX_QUEUE_SIZE
from wordlists.review.items.queries import count_open_items
from wordlists.review.items.refill import refill_queues
from wordlists.review.items.samples import MAX_SAMPLE_SIZE, save_sample
from wordlists.review.items.stream import sort_by_priority

MIN_VERIFIED_COUNT = 5000  # With fewer, pinned or predicted words also serve as evidence.
MAX_MISMATCH_COUNT = 50_000  # scored per round, for each of the two queues
MIN_UNSURE_DOUBT = 0.15


def fill_queues(project: Project, build: Build) -> dict[str, int]:
    """Refill the review queues for the patterns of `build`, and return the count of open items by queue."""
    jobs.report_progress(_("Looking for words that need a person"))
    ranking = _QueueRanking(project, build)
    candidates = list(ranking.iter_candidates()) if len(build.words) else []
    jobs.report_progress(_("Filling the review queues"))
    refill_queues(project, candidates, ranking.total_counts)
    return count_open_items(project)


def rank_lines(mask: Mask, priorities: Array) -> Array:
    """Return the line indices in `mask` by descending `priorities`. Ties stay in line order."""
    lines = np.flatnonzero(mask)
    return lines[np.argsort(-priorities[lines], kind="stable")]


class _QueueRanking:
    """Selects each queue's candidates. `total_counts` gets its size before the limit."""

    def __init__(self, project: Project, build: Build) -> None:
        self.project, self.build, self.words = project, build, build.words
        self.selector = CandidateSelector(project, load_full_pool(project))
        self.sampler = FrequencySampler(self.words, seed=store.get_latest_revision(project))
        self.is_reviewed = self.words.columns["status"] == Status.REVIEWED
        self.total_counts: Counter[Queue] = Counter()
        self.refuted_keys: set[str] = set()  # The error detector is sure that the patterns are right.

    def iter_candidates(self) -> Iterator[Candidate]:
        """Yield the candidates of each queue, best first, and save the sample of examples for the cards."""
        mismatches = list(self._iter_mismatches())
        changes = sort_by_priority(self.build.changed_candidates)[:MAX_QUEUE_SIZE]
        yield from self._calibrate([*changes, *self._apply_rules(mismatches)])
        yield from self._apply_rules(list(self._iter_second_looks()))
        yield from self._iter_doubted_words({candidate.key for candidate in mismatches})
        self._save_example_sample()
        if self.project.whole_syllables:
            is_trusted = self.words.verified_mask | (self.words.verified_mask.sum() < MIN_VERIFIED_COUNT)
            words = self.words.select(self.sampler.sample(is_trusted, MAX_LISTED_COUNT))
            is_undecided = words.columns["status"] != Status.REVIEWED
            candidates = select_edge_candidates(words, is_undecided, self.selector.config.priors)
            self.total_counts[Queue.EDGES] = len(candidates)
            yield from self._apply_rules(candidates[:MAX_QUEUE_SIZE])

    def _apply_rules(self, candidates: list[Candidate]) -> Iterator[Candidate]:
        """Yield `candidates` with the saved rules applied to their proposals.

        A saved rule is final, so a candidate is dropped if the rules revert its proposal to the listed text.
        """
        proposals = [insert_breaks(candidate.key, candidate.proposal) for candidate in candidates]
        ruled_proposals = self.selector.apply_rules(proposals)
        for candidate, proposal, ruled_proposal in zip(candidates, proposals, ruled_proposals, strict=True):
            if ruled_proposal == proposal or ruled_proposal != candidate.text:
                yield candidate._replace(proposal=parse_breaks(ruled_proposal))

    def _calibrate(self, candidates: list[Candidate]) -> list[Candidate]:
        """Return `candidates` with their proposals as alternatives, and only what the model proposes.

        Each asks about a gap at which the two differ, preferably a break that the latest patterns add.
        """
        questions = []
        for candidate in candidates:
            breaks, other_breaks = set(parse_breaks(candidate.text)), set(candidate.proposal)
            added_breaks = (
                breaks - other_breaks if candidate.reason == Queue.CHANGED else other_breaks - breaks
            )
            questions.append(
                candidate._replace(
                    proposal=candidate.proposal if candidate.key in self.refuted_keys else tuple(breaks),
                    alternative=candidate.proposal,
                    gap=min(added_breaks or breaks ^ other_breaks, default=0),
                )
            )
        return self.selector.renew_proposals(questions)

    def _get_detector(self) -> BaselineModel:
        """Return the baseline of the listed words or, if they are few, of the more numerous pinned words."""
        baselines = self.selector.pool.baselines.values()
        return max(baselines, key=lambda baseline: min(baseline.corpus.line_count, MIN_VERIFIED_COUNT))

    def _iter_mismatches(self) -> Iterator[Candidate]:
        """Yield the undecided words in which the patterns make a bad break, then those that only miss one."""
        disagreements = self.build.hyphenator.disagreements(self.words.corpus)
        is_reviewable = ~self.is_reviewed & ~self.build.model_predicted_mask
        has_bad, has_error = np.zeros((2, len(self.words)), bool)
        has_bad[disagreements.lines[disagreements.bad]] = has_error[disagreements.lines] = True
        for queue, mask in (Queue.BAD, has_bad), (Queue.MISSED, has_error & ~has_bad):
            self.total_counts[queue] = int(np.count_nonzero(mask & is_reviewable))
            words = self.words.select(self.sampler.sample(mask & is_reviewable, MAX_MISMATCH_COUNT))
            yield from self._rank_mismatches(queue, words, self.build.hyphenator.disagreements(words.corpus))

    def _rank_mismatches(
        self, queue: Queue, words: TrainingSet, disagreements: Disagreements
    ) -> Iterator[Candidate]:
        """Yield up to MAX_QUEUE_SIZE of `words`, with the patterns' hyphenation as the proposal.

        A word's doubt is the highest probability with which the error detector agrees with the patterns at
        any of its `disagreements`.
        """
        judgement = self._get_detector().judge(words.corpus)
        probabilities = judgement.chances_at(disagreements.lines, disagreements.offsets)
        supports = np.where(disagreements.bad, probabilities, 1 - probabilities) * (probabilities > 0)
        doubts = np.zeros(len(words))
        np.maximum.at(doubts, disagreements.lines, supports)
        importances = compute_importance(words.columns["frequency"], list(map(len, words.keys)))
        gains = compute_gains(doubts, MISMATCH_COSTS[queue], importances)
        for line in np.argsort(-gains, kind="stable")[:MAX_QUEUE_SIZE].tolist():
            start, end = np.searchsorted(disagreements.lines, [line, line + 1])
            text = words.texts[line]
            proposal = tuple(set(parse_breaks(text)) ^ set(disagreements.offsets[start:end].tolist()))
            if judgement.doubts[line] > opinion.STRONG_THRESHOLD and {*judgement.proposal(line)} == {
                *proposal
            }:
                self.refuted_keys.add(words.keys[line])
            yield Candidate(
                words.keys[line], queue, proposal, float(gains[line]), float(doubts[line]), text=text
            )

    def _iter_second_looks(self) -> Iterator[Candidate]:
        """Yield the reviewed words that are almost certainly wrong, judging by the other listed words.

        Fewer than MIN_TRAINING_WORDS of those are no evidence against a person.
        """
        baseline = self.selector.pool.baselines[Section.LISTED]
        if baseline.corpus.line_count < MIN_TRAINING_WORDS:
            return
        words = self.words.select(self.is_reviewed & ~self.words.loanword_mask)
        judgement = baseline.judge(words.corpus)
        for line in rank_lines(
            judgement.disputed & (judgement.doubts > opinion.STRONG_THRESHOLD), judgement.doubts
        ):
            doubt, proposal = float(judgement.doubts[line]), judgement.proposal(line)
            yield Candidate(
                words.keys[line], Queue.SECOND_LOOK, proposal, doubt, doubt, text=words.texts[line]
            )

    def _iter_doubted_words(self, excluded_keys: set[str]) -> Iterator[Candidate]:
        """Yield the suspects and then the unsure predictions of the pool, except `excluded_keys`."""
        selector, pool = self.selector, self.selector.pool
        doubts = selector.doubts * selector.eligible_mask
        doubts[[pool.line_by_key[key] for key in excluded_keys & pool.line_by_key.keys()]] = 0
        is_suspect = doubts > opinion.SUSPECT_THRESHOLD
        is_suspect[pool.slices[Section.UNLISTED]] = False
        is_unsure = (doubts > MIN_UNSURE_DOUBT) & pool.unverified_mask
        self.total_counts[Queue.SUSPECTS] = int(is_suspect.sum())
        unsure_lines = rank_lines(is_unsure & ~is_suspect, selector.gains)
        first_indices = iter_first_per_family(
            [pool.keys[line] for line in unsure_lines], pool.family_ids[unsure_lines]
        )
        for queue, lines in (
            (Queue.SUSPECTS, rank_lines(is_suspect, selector.gains)[:MAX_QUEUE_SIZE]),
            (Queue.UNSURE, unsure_lines[list(islice(first_indices, MAX_QUEUE_SIZE))]),
        ):
            priority_by_line = dict(zip(lines.tolist(), selector.gains[lines].tolist(), strict=True))
            candidates = selector.build_candidates(priority_by_line, queue)
            yield from (candidate for candidate in candidates if candidate.priority)

    def _save_example_sample(self) -> None:
        """Store up to MAX_SAMPLE_SIZE of the sourced words as the project's sample of examples."""
        is_sourced = self.words.columns["status"] == Status.SOURCED
        lines = rank_lines(self.sampler.sample(is_sourced, MAX_SAMPLE_SIZE), self.sampler.priorities)
        save_sample(self.project, self.words.texts[lines].tolist(), int(is_sourced.sum()))


def select_edge_candidates(words: TrainingSet, mask: Mask, priors: Priors = NO_PRIORS) -> list[Candidate]:
    """Return a candidate for each word in `mask` with a proposed break near an edge, by confidence."""
    confidences_by_line: defaultdict[int, dict[int, float]] = defaultdict(dict)
    for line, offset, confidence in zip(
        *(column.tolist() for column in propose_edges(words.corpus, priors)), strict=True
    ):
        if mask[line]:
            confidences_by_line[line][offset] = confidence
    candidates = [
        Candidate(
            words.get_key(line),
            Queue.EDGES,
            (*parse_breaks(words.texts[line]), *confidence_by_gap),
            priority=min(confidence_by_gap.values()),
            doubt=min(confidence_by_gap.values()),
            text=words.texts[line],
        )
        for line, confidence_by_gap in confidences_by_line.items()
    ]
    return sorted(candidates, key=lambda candidate: -candidate.priority)
