"""Scoring a round on held-out words and running text, and rescoring earlier rounds on the same words.

People also correct held-out words, so two scores are comparable only if they are computed at the same time.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from msgspec import convert, structs

from hyphsite.threads import map_parallel
from patterns.engine.hyphenator import Hyphenator
from patterns.loop.leakage import find_leaking_inputs
from patterns.loop.prediction import PredictionResult
from patterns.loop.predictors import ListPredictor
from patterns.loop.progress import load_progress
from patterns.loop.status import get_text_estimate
from patterns.models import Round
from patterns.models.round_data import ComparableScore, HeldOutScore
from patterns.running_text.results import TextScores
from patterns.training.config import ProgressRange, TrainingConfig, find_loop_predictions
from patterns.training.continuation import StartingPoint
from patterns.training.pattern_sets import get_inherited_exceptions
from patterns.training.running_text import compute_text_scores, load_frequencies, score_verified_words
from patterns.training.training_set import TrainingSet
from wordlists.core.text.columns import extract_spellings
from wordlists.core.text.strings import CHUNK_SIZE, Mask, Rows, Strings
from wordlists.models import ListUse, WordList

COMPARED_ROUND_COUNT = 20


class HeldOutEvaluation(NamedTuple):
    """Held-out words and the hyphenator to score on them.

    `is_validation` says that validation lists supplied them.
    """

    words: TrainingSet  # unweighted
    hyphenator: Hyphenator  # trained without `words`
    is_validation: bool

    def compute_score(self, round_: Round) -> HeldOutScore:
        """Return the score of `hyphenator` on `words`, with the inputs of `round_` that may bias it."""
        fields = {
            "words": len(self.words),
            "validation": self.is_validation,
            "seen_by": find_leaking_inputs(round_, self.is_validation),
        }
        return convert(self.hyphenator.score(self.words.corpus).as_dict() | fields, HeldOutScore)


def train_without_holdout(
    words: TrainingSet,
    lists: list[WordList],
    config: TrainingConfig,
    prediction: PredictionResult,
    progress: ProgressRange,
    start: StartingPoint | None,
) -> HeldOutEvaluation | None:
    """Train again without the held-out tenth of `words`, and return the evaluation on that tenth.

    The round's `prediction` step is also repeated without it, so that it cannot leak through predicted words.
    `start` must not have learnt it either. Return None if no word or every word is held out.
    """
    holdout_mask, predicted_mask = words.holdout_mask, find_loop_predictions(words, lists)
    if not holdout_mask.any() or holdout_mask.all():
        return None
    holdout_words = words.select(holdout_mask)
    # Distillation does not learn from the breaks of predicted words.
    if prediction.seed_words is not None and predicted_mask.any() and not config.recipe.teaching:
        seed_config = config.adapt_to_margins(prediction.seed_words)
        training = seed_config.train(
            prediction.seed_words,
            lists,
            replace(progress, end=progress.start),
            holdout_mask=prediction.seed_words.holdout_mask,
        )
        predictor = ListPredictor.from_hyphenator(seed_config.build_hyphenator(training), config)
        words = _repeat_prediction(words, predicted_mask, predictor)
    training = config.train(words, lists, progress, holdout_mask=holdout_mask, start=start)
    return HeldOutEvaluation(
        holdout_words.drop_weights(), config.build_hyphenator(training), is_validation=False
    )


def _repeat_prediction(words: TrainingSet, mask: Mask, predictor: ListPredictor) -> TrainingSet:
    """Return `words` with the lines in `mask` hyphenated by `predictor`.

    Only the corpus gets the new breaks: training reads nothing else of these lines, and new texts would take
    memory.
    """

    def predict_chunk(start: int) -> tuple[Rows, Strings]:
        """Return the rows and the new texts of the lines that change in the chunk at `start`."""
        chunk_mask = mask[start : start + CHUNK_SIZE]
        old_texts = words.texts[start : start + CHUNK_SIZE][chunk_mask]
        new_texts = predictor.predict_texts(extract_spellings(old_texts))
        is_changed = new_texts.differs(old_texts)
        return start + np.flatnonzero(chunk_mask)[is_changed], new_texts[is_changed]

    rows, texts = zip(*map_parallel(predict_chunk, range(0, len(words), CHUNK_SIZE)), strict=True)
    return replace(
        words, prebuilt_corpus=words.build_corpus_with(np.concatenate(rows), Strings.concat(texts))
    )


def score_running_text(
    round_: Round,
    words: TrainingSet,
    validation_words: TrainingSet,
    hyphenator: Hyphenator,
    exceptions: Sequence[str],
    held_out: HeldOutEvaluation | None,
) -> TextScores | None:
    """Return the value of `round_.running_text`, for its training `words` and its `validation_words`.

    The patterns of `hyphenator` are scored with `exceptions`, as they are exported.
    """
    project = round_.project
    frequencies = load_frequencies(project.lists, round_.revision)
    if not frequencies.token_count:
        return None
    exported_hyphenator = Hyphenator(
        hyphenator.patterns, exceptions, hyphenator.left, hyphenator.right, project.language, hyphenator.rules
    )
    base_hyphenator = round_.base.get_hyphenator() if round_.base and round_.is_patch else None
    scores = compute_text_scores(frequencies, words, validation_words, exported_hyphenator, base_hyphenator)
    if held_out and not held_out.is_validation:
        [score] = score_verified_words(held_out.words, frequencies, [held_out.hyphenator])
        scores = structs.replace(scores, held_out=score if score.tokens else None)
    return structs.replace(scores, estimate=get_text_estimate(load_progress(project)))


def score_earlier_rounds(
    new_round: Round, lists: list[WordList], held_out: HeldOutEvaluation
) -> list[ComparableScore]:
    """Return the number, bad count and missed count of each recent round on `held_out.words`, oldest first.

    Only rounds that held out the same words are included. A round with a biased score is included
    only if that of `new_round` is biased too.
    """
    scores = []
    is_biased = bool(find_leaking_inputs(new_round, held_out.is_validation))
    rounds = new_round.project.rounds.select_related("pattern_set", "held_out_patterns")
    for round_ in rounds[: COMPARED_ROUND_COUNT - 1]:
        if round_.held_out and round_.held_out.seen_by and not is_biased:
            continue
        if patterns := _get_holdout_patterns(round_, lists, held_out):
            pattern_set = round_.pattern_set
            exceptions = get_inherited_exceptions(round_.base)
            minimums = pattern_set.left, pattern_set.right
            hyphenator = Hyphenator(patterns.split(), exceptions, *minimums, rules=pattern_set.rules)
            score = hyphenator.score(held_out.words.corpus)
            scores.append(ComparableScore(round_.number, score.bad, score.missed))
    return scores[::-1]


def _get_holdout_patterns(round_: Round, lists: list[WordList], held_out: HeldOutEvaluation) -> str:
    """Return the patterns of `round_` that were trained without `held_out.words`, or "" if it has none."""
    if not held_out.is_validation:
        return round_.held_out_patterns.patterns if hasattr(round_, "held_out_patterns") else ""
    current_ids, round_ids = (
        {word_list.pk for word_list in word_lists if word_list.use == ListUse.VALIDATION}
        for word_lists in (lists, round_.word_lists)
    )
    return round_.pattern_set.patterns if current_ids <= round_ids else ""
