"""Judging the decided audit samples, for the estimate of what is still wrong."""

import numpy as np

from patterns.loop.progress import ErrorEstimate, estimate_error_rate
from patterns.loop.scorer import CandidateSelector
from wordlists.core.text.spelling import insert_breaks
from wordlists.review.decisions.recent import RecentDecision


def compute_error_estimate(selector: CandidateSelector) -> ErrorEstimate | None:
    """Estimate the error rate from the audit samples that `selector` knows; None if they are too few."""
    samples = [
        decision
        for decision in selector.counted_decisions
        if decision.is_audit_sample and decision.is_trainable
    ]
    texts = selector.apply_rules(_predict_samples(selector, samples))
    wrong_count = sum(
        decision.differs_from(text, selector.project) for decision, text in zip(samples, texts, strict=True)
    )
    return estimate_error_rate(
        selector.project,
        selector.counted_decisions,
        wrong_count,
        max(selector.pool.undecided_count - len(selector.decisions_by_key), 0),
        selector.pool.word_count,
        _compute_text_factor(selector),
    )


def _predict_samples(selector: CandidateSelector, samples: list[RecentDecision]) -> list[str]:
    """Return the hyphenation that each of `samples` would have without its decision.

    That is the listed one, or else that of the existing patterns which its vote records. For another word it
    comes from a model that is fitted without such samples.
    """
    text_by_key = {
        decision.key: decision.before if decision.was_listed else decision.alternative for decision in samples
    }
    if held_out := {decision.key: decision for decision in samples if not text_by_key[decision.key]}:
        decisions = [*held_out.values()]
        decisions += [decision for decision in selector.training_decisions if decision.key not in held_out]
        corpus = selector.encode_corpus([decision.reading for decision in decisions])
        predictions = selector.pool.learner.predict_decided_words(
            corpus.weighted(np.arange(len(decisions)) >= len(held_out)), selector.letters
        )
        for line, key in enumerate(held_out):
            text_by_key[key] = insert_breaks(key, predictions.get_breaks(line))
    return [text_by_key[decision.key] for decision in samples]


def _compute_text_factor(selector: CandidateSelector) -> float | None:
    """Return the ratio of the error rate in running text to the error rate of the undecided words.

    A few words make up most of a text, so a small random sample cannot measure this, and the model's doubts
    are used. Return None if there are no frequencies or no doubts.
    """
    pool, doubts = selector.pool, selector.doubts
    sample_doubts = doubts[pool.audit_lines][selector.undecided_mask[pool.audit_lines]]
    if not pool.token_count or not sample_doubts.any():
        return None
    wrong_token_count = (doubts * pool.frequencies).sum() / sample_doubts.mean() + pool.unsampled_token_count
    return float(wrong_token_count / pool.token_count)
