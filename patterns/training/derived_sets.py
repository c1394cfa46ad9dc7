"""The sets that a round or a release derives from its TeX set, if the breaks of its words have kinds."""

from collections.abc import Sequence

import numpy as np
from django.utils.translation import gettext as _

from patterns.engine.dic_rules import DicRules
from patterns.generating.derived_sets import (
    DerivedPatterns,
    DerivedPatternSets,
    KindExamples,
    build_derived_sets,
    train_derived_patterns,
)
from patterns.generating.levels import Minimums, extract_joint_patterns
from patterns.generating.marked_words import MarkedWords
from patterns.models import PatternSet, Round
from patterns.training.config import ProgressRange, TrainingConfig
from patterns.training.training_set import FrequencySampler, TrainingSet, load_training_words
from wordlists.core.entries import Status
from wordlists.core.text.strings import Mask
from wordlists.models import Project, WordList

MAX_EXAMPLE_COUNT = 500_000
MAX_NOTE_WORD_COUNT = 10


def train_derived_sets(
    config: TrainingConfig,
    words: TrainingSet,
    lists: Sequence[WordList],
    patterns: Sequence[str],
    exceptions: Sequence[str],
    progress: ProgressRange,
) -> DerivedPatternSets:
    """Return the derived sets for the `patterns` and `exceptions` that `config` trained on `words`."""
    if not words.block.has_value("marked").any():
        return DerivedPatternSets()
    example_mask = _select_kind_examples(words)
    # This is one step of unknown duration, so the progress fraction stays constant.
    fixed_progress = ProgressRange(progress.label, progress.start, progress.start)

    def train_without(holdout_mask: Mask) -> Sequence[str]:
        excluded_mask = example_mask.copy()
        excluded_mask[example_mask] = holdout_mask
        return config.train(words, lists, fixed_progress, holdout_mask=excluded_mask).patterns

    examples, minimums = _build_examples(words, example_mask), (config.left, config.right)
    derived_patterns = train_derived_patterns(
        examples.marked_words, minimums, train_without, fixed_progress.report_progress
    )
    reviewed_texts = _list_reviewed_texts(words)
    return build_derived_sets(derived_patterns, patterns, exceptions, minimums, examples, (), reviewed_texts)


def rebuild_derived_sets(
    round_: Round, patterns: Sequence[str], exceptions: Sequence[str], required_words: TrainingSet
) -> DerivedPatternSets:
    """Rebuild the derived sets of `round_` for new `patterns`, `exceptions` and `required_words`."""
    round_set = round_.pattern_set
    if not (round_set.for_libhyphen or round_set.better or required_words.marked.nonempty_mask.any()):
        return DerivedPatternSets()
    rules = round_set.for_libhyphen.rules if round_set.for_libhyphen else None
    derived_patterns = DerivedPatterns(
        extract_joint_patterns(rules) if rules else (),
        round_set.better.patterns.split() if round_set.better else (),
    )
    lists = round_.word_lists
    words = TrainingConfig.from_round(round_).select_words(load_training_words(lists, round_.revision), lists)
    examples, minimums = (
        _build_examples(words, _select_kind_examples(words)),
        (round_set.left, round_set.right),
    )
    texts = _list_marked_texts(required_words), _list_reviewed_texts(required_words)
    return build_derived_sets(derived_patterns, patterns, exceptions, minimums, examples, *texts)


def _select_kind_examples(words: TrainingSet) -> Mask:
    """Return a mask of the lines to learn break kinds from. Only imported predictions can have kinds."""
    columns, verified_mask = words.columns, words.verified_mask
    imported_mask = np.isin(
        columns["word_list"], np.unique(columns["word_list"][words.marked.nonempty_mask & ~verified_mask])
    )
    return FrequencySampler(words, 0).sample(
        (verified_mask | imported_mask) & (columns["weight"] > 0), MAX_EXAMPLE_COUNT
    )


def _build_examples(words: TrainingSet, example_mask: Mask) -> KindExamples:
    """Return the `words` in `example_mask` with their break kinds, and the spellings of the others."""
    selected = words.select(example_mask)
    marked_words = MarkedWords(
        _list_marked_texts(selected), selected.drop_weights().corpus, selected.columns["word_list"]
    )
    return KindExamples(marked_words, words.select(~example_mask).keys)


def _list_marked_texts(words: TrainingSet) -> list[str]:
    return [marked or text for marked, text in zip(words.marked.tolist(), words.texts.tolist(), strict=True)]


def _list_reviewed_texts(words: TrainingSet) -> list[str]:
    return _list_marked_texts(words.select(words.columns["status"] == Status.REVIEWED))


def save_derived_sets(
    derived_sets: DerivedPatternSets,
    project: Project,
    name: str,
    minimums: Minimums,
    rules: DicRules | None,
    licence: str = "",
) -> dict[str, PatternSet]:
    """Save `derived_sets`, and return them by the field that references them in the TeX set called `name`.

    The preferred set shares the `rules` of the TeX set.
    """
    common_fields = {"left": minimums[0], "right": minimums[1], "licence": licence}
    sets_by_field = {}
    if derived_sets.preferred_patterns:
        sets_by_field["better"] = project.pattern_sets.create(
            name=_("%(set)s, better breaks") % {"set": name},
            exceptions="\n".join(derived_sets.preferred_exceptions),
            **common_fields,
            **PatternSet.serialise_patterns(derived_sets.preferred_patterns, rules),
        )
    if libhyphen_set := derived_sets.libhyphen_set:
        sets_by_field["for_libhyphen"] = project.pattern_sets.create(
            name=_("%(set)s for LibreOffice") % {"set": name},
            **common_fields,
            **PatternSet.serialise_patterns(libhyphen_set.patterns, libhyphen_set.rules),
        )
    return sets_by_field


def describe_failed_words(derived_sets: DerivedPatternSets) -> list[str]:
    """Return a note on the required words that the libhyphen set gets wrong, or [] if there are none."""
    if not derived_sets.libhyphen_set or not (failed_words := derived_sets.libhyphen_set.failed_words):
        return []
    message = _("Decided words that libhyphen cannot break as decided: %(count)s, such as %(words)s.")
    examples = ", ".join(expected for expected, _actual in failed_words[:MAX_NOTE_WORD_COUNT])
    return [message % {"count": f"{len(failed_words):,}", "words": examples}]
