"""The scorer: how much a decision on each word of the pool would gain, and what to propose for it.

A word's *gain* is its doubt, plus the expected cost of its errors to readers: see `compute_gains`. Its
priority adds what the decision teaches the model about other words.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

import numpy as np
from django.utils import timezone
from numpy.typing import ArrayLike

from patterns.engine.corpus import Corpus, encode
from patterns.engine.kernels import Array
from patterns.engine.opinion.active_learning import WordValues
from patterns.engine.opinion.line_predictions import BAD_BREAK_COST, LinePredictions, OnlineFit
from patterns.loop.families import discount_by_family
from patterns.loop.pool import LoadedPool, Section
from patterns.loop.pool_cache import get_current_pool
from patterns.loop.progress import filter_counted_decisions
from patterns.training.config import TrainingConfig
from wordlists.core.entries import Status
from wordlists.core.text.running_text import compute_importance
from wordlists.core.text.spelling import insert_breaks, parse_breaks, to_lower
from wordlists.core.text.strings import Mask
from wordlists.models import AUDIT_SAMPLE, Project, Queue
from wordlists.review.decisions.recent import load_recent_decisions
from wordlists.review.items.candidates import Candidate
from wordlists.review.items.stream import find_top_items, sort_by_priority
from wordlists.rules.saved import apply_saved_rules
from wordlists.store.words import find_words

# The weight of what a decision teaches. Existing patterns are mostly right, so there it matters less.
TEACHING_WEIGHTS = {Section.PINNED: 0.1, Section.UNLISTED: 0.5}
# The cost to readers of a word in these queues, for as long as the patterns break it wrongly.
MISMATCH_COSTS = {Queue.BAD: BAD_BREAK_COST, Queue.MISSED: 1}
MIN_COMPONENT_LENGTH = 4  # A shorter word is often a part of another by chance.
CHANGED_WORD_GAIN = 1  # Without frequencies, this puts the words that a patch has changed first.


def compute_gains(doubts: ArrayLike, costs: ArrayLike, importances: ArrayLike) -> Array:
    """Return the expected gain of deciding words, in missed breaks that readers no longer see.

    A word without a frequency has importance 1, and gains only its doubt: any error in a list counts once.
    """
    return np.asarray(np.add(doubts, np.multiply(costs, np.subtract(importances, 1))))


class CandidateSelector:
    """Selects review candidates from `pool` or the project's current one, after the decisions so far."""

    def __init__(self, project: Project, pool: LoadedPool | None = None) -> None:
        self.project, self.config = project, TrainingConfig.from_project(project)
        self.pool = pool or get_current_pool(project, self.config)
        self.decisions_by_key = load_recent_decisions(project, self.pool.first_vote_id)
        self.counted_decisions = filter_counted_decisions(project, self.decisions_by_key.values())
        self.training_decisions = [
            decision
            for decision in self.decisions_by_key.values()
            if decision.is_trainable and not decision.is_loanword
        ]
        self.corpus = self.encode_corpus([decision.reading for decision in self.training_decisions])
        self.letters = self.pool.learner.infer_letters(self.corpus)
        self.undecided_mask = self._exclude_keys(self.pool.undecided_mask, self.decisions_by_key)
        # A word in conflict or under discussion is assigned for that reason, or not at all.
        contested_items = project.review_items.filter(
            is_open=True, reason__in=[Queue.CONFLICTS, Queue.DISCUSSION]
        )
        self.eligible_mask = self._exclude_keys(
            self.undecided_mask, contested_items.values_list("key", flat=True)
        )

    def _exclude_keys(self, mask: Mask, keys: Iterable[str]) -> Mask:
        """Return a copy of `mask`, which is over the pool's lines, with the lines of `keys` set to False."""
        mask = mask.copy()
        mask[[self.pool.line_by_key[key] for key in keys if key in self.pool.line_by_key]] = False
        return mask

    def encode_corpus(self, texts: list[str]) -> Corpus:
        """Return the corpus of `texts` in lower case."""
        return encode(to_lower("\n".join([*texts, ""]), self.project.language))

    def apply_rules(self, texts: list[str]) -> list[str]:
        """Return `texts` as the project's saved rules change them."""
        return apply_saved_rules(self.config.rules, texts, self.project.language)

    @cached_property
    def _fits(self) -> dict[Section, OnlineFit]:
        """The models of the pinned and of the unlisted words, if the pool has such words."""
        pool, fits = self.pool, {}
        if pool.pattern_checker:
            fits[Section.PINNED] = pool.check_pinned_words(self.corpus)
        if pool.learner.unlisted.line_count:
            fits[Section.UNLISTED] = pool.learner.predict_unlisted_words(self.corpus, self.letters)
        return fits

    @cached_property
    def _predictions(self) -> dict[Section, LinePredictions]:
        """The predictions for each section that has words, in the order of the pool's lines."""
        decisions = [decision for decision in self.training_decisions if decision.was_listed]
        listed_predictions = self.pool.learner.check_listed_words(
            self.encode_corpus(self.apply_rules([decision.before for decision in decisions])),
            self.encode_corpus([decision.reading for decision in decisions]),
            self.letters,
        )
        return {Section.LISTED: listed_predictions} | {
            section: fit.predictions for section, fit in self._fits.items()
        }

    @cached_property
    def doubts(self) -> Array:
        """For each line of the pool, the approximate probability that it is wrong; 0 if it is decided."""
        doubts = np.concatenate([predictions.doubts for predictions in self._predictions.values()])
        return np.asarray(doubts * self.undecided_mask)

    @cached_property
    def gains(self) -> Array:
        """For each line of the pool, the result of `compute_gains`; 0 if it is not eligible."""
        costs = np.concatenate([predictions.costs for predictions in self._predictions.values()])
        return np.asarray(compute_gains(self.doubts, costs, self.pool.importances) * self.eligible_mask)

    def select_candidates(self, count: int) -> list[Candidate]:
        """Return up to `count` words to review, by descending priority."""
        priority_by_line = self._select_listed_lines(2 * count)
        for section in self._fits:
            priority_by_line |= self._select_informative_lines(section, count)
        queue_candidates = self.renew_proposals(list(self._iter_queue_candidates(count)))
        candidates = [*self.build_candidates(priority_by_line), *queue_candidates]
        best_by_key: dict[str, Candidate] = {}
        for candidate in sort_by_priority(candidates):
            best_by_key.setdefault(candidate.key, candidate)
        return list(best_by_key.values())[:count]

    def _select_listed_lines(self, count: int) -> dict[int, float]:
        """Return the priorities of the `count` listed lines with the highest gain, by line."""
        lines = np.flatnonzero(self.eligible_mask[self.pool.slices[Section.LISTED]])
        priorities = discount_by_family(self.gains[lines], self.pool.family_ids[lines])
        top_indices = np.argsort(-priorities, kind="stable")[:count]
        return dict(zip(lines[top_indices].tolist(), priorities[top_indices].tolist(), strict=True))

    def _select_informative_lines(self, section: Section, count: int) -> dict[int, float]:
        """Return the priorities of the best `count` lines of `section`, by line of the pool."""
        lines = self.pool.slices[section]
        gains, eligible_mask = self.gains[lines], self.eligible_mask[lines]
        importances = self.pool.importances[lines] * eligible_mask
        if not eligible_mask.any():
            return {}
        # Each family is represented by its best forms.
        discounts = discount_by_family(gains + 1e-6, self.pool.family_ids[lines]) / (gains + 1e-6)
        # A word's influence grows with the square root of the importances, and this makes it proportional.
        weight = TEACHING_WEIGHTS[section] * np.sqrt(importances[eligible_mask].mean())
        values = WordValues(gains * discounts, importances, weight * discounts * eligible_mask)
        priority_by_line = self._fits[section].select_lines(values, count)
        return {lines.start + line: priority for line, priority in priority_by_line.items()}

    def build_candidates(self, priority_by_line: dict[int, float], reason: str = "") -> list[Candidate]:
        """Return a candidate for each line of the pool in `priority_by_line`, in that order.

        Without a `reason`, a word is a suspect, unless the loop itself predicts it. If a saved rule reverts a
        proposal, the question is already answered, and the priority is 0.
        """
        pool, candidates = self.pool, []
        for line, text in self._load_current_texts(list(priority_by_line)).items():
            section, key = pool.get_section(line), pool.keys[line]
            predictions, section_line = self._predictions[section], line - pool.slices[section].start
            breaks = (
                predictions.propose_breaks(section_line, parse_breaks(text))
                if text
                else predictions.get_breaks(section_line)
            )
            if self._has_joint(key, set(parse_breaks(text)).difference(breaks)):
                breaks = parse_breaks(text)
            proposal = insert_breaks(key, breaks)
            ruled_proposal = self.apply_rules([proposal])[0]
            candidates.append(
                Candidate(
                    key,
                    reason or (Queue.UNSURE if section == Section.UNLISTED else Queue.SUSPECTS),
                    parse_breaks(ruled_proposal),
                    0 if ruled_proposal == text != proposal else priority_by_line[line],
                    float(self.doubts[line]),
                    predictions.find_doubted_gap(section_line),
                )
            )
        return candidates

    def _has_joint(self, key: str, gaps: Iterable[int]) -> bool:
        """Return whether any of `gaps` divides `key` into two words of the pool, which supports a break."""
        return any(
            all(
                len(part) >= MIN_COMPONENT_LENGTH and part in self.pool.line_by_key
                for part in (key[:gap], key[gap:])
            )
            for gap in gaps
        )

    def renew_proposals(self, candidates: Sequence[Candidate]) -> list[Candidate]:
        """Return `candidates`, with the model's current proposal and doubt for each word of the pool.

        A word that a patch has changed gets none, since the pattern checker favours the old patterns.
        """
        keys = [candidate.key for candidate in candidates if candidate.reason != Queue.CHANGED]
        lines = [self.pool.line_by_key[key] for key in keys if key in self.pool.line_by_key]
        scored_by_key = {scored.key: scored for scored in self.build_candidates(dict.fromkeys(lines, 0))}
        return [
            candidate._replace(proposal=scored.proposal, doubt=scored.doubt)
            if (scored := scored_by_key.get(candidate.key))
            else candidate
            for candidate in candidates
        ]

    def _load_current_texts(self, lines: Sequence[int]) -> dict[int, str]:
        """Return the hyphenation that each of the pool's `lines` has now, or "" if it is bare."""
        pool = self.pool
        text_by_line = {line: pool.texts[line] for line in lines}
        # A round's own predictions do not replace the pool.
        unlisted_lines = [line for line in lines if pool.get_section(line) == Section.UNLISTED]
        words = find_words(self.project, [pool.keys[line] for line in unlisted_lines])
        for line in unlisted_lines:
            word = words.get(pool.keys[line])
            text_by_line[line] = word.entry.text if word and word.entry.status > Status.BARE else ""
        return text_by_line

    def _iter_queue_candidates(self, count: int) -> Iterator[Candidate]:
        """Yield the first `count` words of the round's queues, with the gain that the pool's models omit."""
        for queue in Queue.CHANGED, Queue.BAD, Queue.MISSED:
            for item in find_top_items(self.project, queue, count):
                line = self.pool.line_by_key.get(item.key)
                own_gain = (item.doubt or 0) / 2 if line is None else self.gains[line]
                importance = compute_importance(item.frequency, len(item.key))
                gain = compute_gains(own_gain, MISMATCH_COSTS.get(queue, 0), importance)
                priority = float(gain) + CHANGED_WORD_GAIN * (queue == Queue.CHANGED)
                yield Candidate.from_item(item)._replace(priority=priority)

    def iter_audit_samples(self, excluded_keys: set[str]) -> Iterator[Candidate]:
        """Yield random eligible words that are neither in `excluded_keys` nor skipped by a reviewer.

        The alternative of a pinned word is its hyphenation by the existing patterns.
        """
        ineligible_keys = excluded_keys.union(
            self.project.leases.filter(until__gt=timezone.now(), skipped=True).values_list("key", flat=True)
        )
        for line in self.pool.audit_lines[self.eligible_mask[self.pool.audit_lines]].tolist():
            if self.pool.keys[line] not in ineligible_keys:
                [candidate] = self.build_candidates({line: float(self.gains[line])}, AUDIT_SAMPLE)
                is_pinned = self.pool.get_section(line) == Section.PINNED
                yield candidate._replace(
                    alternative=parse_breaks(self.pool.texts[line]) if is_pinned else None
                )
