"""Checking a document: which of its words the patterns may break wrongly. No Django.

The evidence for a gap is the house style, or else the trusted words, or else the pattern checker.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from hyphsite.threads import open_background_executor
from patterns.documents.findings import Finding, Reason, Severity
from patterns.documents.trusted_words import TrustedWords, look_up_labels
from patterns.engine.corpus import Corpus, encode
from patterns.engine.hyphenator import Hyphenator
from patterns.engine.kernels import Array
from patterns.engine.opinion.baseline import BaselineModel
from patterns.engine.opinion.line_predictions import (
    MIN_NEW_BREAK_PROBABILITY,
    LinePredictions,
    find_line_maximums,
)
from patterns.engine.opinion.model import NO_PRIORS, Priors
from patterns.engine.opinion.pattern_checker import PatternChecker
from patterns.engine.opinion.words import BREAK, UNKNOWN
from wordlists.core.text.house_style import HouseStyle
from wordlists.core.text.spelling import escape_hyphens, insert_breaks, to_lower, unify_punctuation

# The lowest probability of a bad break for each severity, in descending order.
MIN_PROBABILITIES = {Severity.BAD: 0.5, Severity.POSSIBLE: 0.1, Severity.UNLIKELY: 0.02}
# The `max_step_count` of the two baselines. A full fit takes several times as long.
MAX_PATTERN_STEP_COUNT, MAX_TRUSTED_STEP_COUNT = 3000, 15_000
MAX_RELATED_COUNT = 20_000  # of the trusted words that the model learns from
LIST_MINIMUM = 2  # The model learns from the trusted words with hyphen minimums of at most this.
MIN_PROBABILITY = 1e-7  # of a break that a trusted word lacks; 0 would mean that the gap is not judged


def split_units(word: str, hyphenator: Hyphenator) -> list[str]:
    """Return the *units* of `word`: what a program looks up in `hyphenator`, such as one side of a hyphen."""
    return hyphenator.split_text(escape_hyphens(unify_punctuation(word)))


def count_units(word_counts: Mapping[str, int], hyphenator: Hyphenator) -> dict[str, int]:
    """Return the count of each unit of the words in `word_counts` that is long enough to break, by spelling.

    A unit is spelt in lower case if any word has it so, and otherwise as it first occurs.
    """
    counts, spelling_by_key = Counter[str](), dict[str, str]()
    for word, count in word_counts.items():
        for spelling in [word] if word.isalpha() else split_units(word, hyphenator):
            if len(spelling) >= hyphenator.left + hyphenator.right:
                key = to_lower(spelling, hyphenator.language)
                counts[key] += count
                if key == spelling or key not in spelling_by_key:
                    spelling_by_key[key] = spelling
    return {spelling_by_key[key]: count for key, count in counts.items()}


def check_units(
    counts: Mapping[str, int],
    hyphenator: Hyphenator,
    trusted: TrustedWords,
    style: HouseStyle,
    priors: Priors = NO_PRIORS,
) -> list[Finding]:
    """Return the findings for `counts`, a result of `count_units`, by severity and then by descending count.

    `priors` is what the model knows about the language besides the `trusted` words.
    """
    if not counts:
        return []
    spellings = list(counts)
    corpus = encode(hyphenator.hyphenate(to_lower("\n".join([*spellings, ""]), hyphenator.language)))
    predictions, is_trusted = _predict_breaks(corpus, hyphenator, trusted, priors)
    _ignore_spelling_changes(predictions, hyphenator, spellings)
    bad_risks = find_line_maximums(predictions.risks * predictions.breaks, corpus)
    house_keys, unbroken_keys = style.find_unbroken_keys(), style.find_unbroken_keys(spellings)
    findings = []
    is_doubted = (bad_risks >= MIN_PROBABILITIES[Severity.UNLIKELY]) | (
        predictions.doubts > MIN_NEW_BREAK_PROBABILITY
    )
    for line in np.flatnonzero(is_doubted | bool(unbroken_keys)).tolist():
        spelling, breaks = spellings[line], predictions.get_breaks(line)
        proposal = style.filter_breaks(spelling, _propose_breaks(predictions, line, breaks), unbroken_keys)
        if style.filter_breaks(spelling, breaks, unbroken_keys) != breaks:
            is_name = style.filter_breaks(spelling, breaks, house_keys) == breaks
            verdict = Severity.BAD, Reason.NAME if is_name else Reason.HOUSE_WORD, 1.0
        elif proposal != breaks:
            severity = _classify_risk(bad_risks[line])
            risk = float((predictions.doubts if severity == Severity.MISSED else bad_risks)[line])
            verdict = severity, Reason.LISTED if is_trusted[line] else Reason.MODEL, risk
        else:
            continue
        text, proposed_text = insert_breaks(spelling, breaks), insert_breaks(spelling, proposal)
        findings.append(Finding(text, proposed_text, counts[spelling], *verdict))
    ranks = {severity: rank for rank, severity in enumerate(Severity)}
    return sorted(findings, key=lambda item: (ranks[item.severity], -item.frequency, -item.probability))


def _ignore_spelling_changes(
    predictions: LinePredictions, hyphenator: Hyphenator, spellings: list[str]
) -> None:
    """Clear the probabilities where `hyphenator` breaks `spellings` with a change: no break is missed."""
    if hyphenator.rules and hyphenator.rules.changes:
        for start, (_breaks, changes) in zip(
            predictions.corpus.line_starts, hyphenator.readings(spellings), strict=False
        ):
            for change in changes:
                predictions.probabilities[start + change.gap] = 0


def _classify_risk(bad_risk: float) -> Severity:
    """Return the severity of a wrong word in which `bad_risk` is the probability of a bad break."""
    return next((name for name, minimum in MIN_PROBABILITIES.items() if bad_risk >= minimum), Severity.MISSED)


def _propose_breaks(predictions: LinePredictions, line: int, breaks: tuple[int, ...]) -> tuple[int, ...]:
    """Return the model's proposal for `line`, whose current `breaks` lose the most doubted one too.

    That break moves by a letter if this is the likeliest way in which it is wrong.
    """
    proposal = set(predictions.propose_breaks(line, breaks))
    probabilities = predictions.get_probabilities(line)
    gap = min(breaks, key=lambda gap: probabilities[gap] or 1, default=0)
    if gap in proposal and 0 < probabilities[gap] <= 1 - MIN_PROBABILITIES[Severity.UNLIKELY]:
        proposal.remove(gap)
        neighbour = max(gap - 1, gap + 1, key=probabilities.__getitem__)
        if probabilities[neighbour] > (1 - probabilities[gap]) / 2:
            proposal.add(neighbour)
    return tuple(sorted(proposal))


def _predict_breaks(
    corpus: Corpus, hyphenator: Hyphenator, trusted: TrustedWords, priors: Priors
) -> tuple[LinePredictions, Array]:
    """Judge `corpus`, the output of `hyphenator`. Also return the mask of lines that `trusted` refutes."""
    minimums = hyphenator.left, hyphenator.right
    # With wider minimums, `com-put-er` would teach nothing about the second break of `com-put-ers`.
    list_minimums = min(hyphenator.left, LIST_MINIMUM), min(hyphenator.right, LIST_MINIMUM)
    with open_background_executor() as submit:
        pattern_fit = submit(lambda: BaselineModel.fit(corpus, priors, minimums, MAX_PATTERN_STEP_COUNT))
        related = trusted.select_related_words(corpus, MAX_RELATED_COUNT)
        verified = BaselineModel.fit(related, priors, list_minimums, MAX_TRUSTED_STEP_COUNT)
        patterns = pattern_fit.result()
    predictions = PatternChecker(hyphenator, patterns, verified).check_words(trusted.decisions).predictions
    labels = look_up_labels(patterns.listed.words, patterns.build_words(trusted.corpus))
    is_known = labels > UNKNOWN
    probabilities = np.where(is_known, np.maximum(labels, MIN_PROBABILITY), predictions.probabilities)
    is_refuted = find_line_maximums(is_known & ((labels == BREAK) != predictions.breaks), corpus) > 0
    return replace(predictions, probabilities=probabilities), is_refuted
