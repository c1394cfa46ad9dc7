"""Two levels for libhyphen: patterns that split compounds, and patterns for the parts.

The second level is the one-level set with additions for the edges of parts. So a word whose joint the first
level misses still breaks as it does in TeX.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from msgspec import structs

from patterns.engine.automaton import ODD_DIGITS
from patterns.engine.corpus import PADDING, Corpus
from patterns.engine.dic_rules import DicRules
from patterns.engine.hyphenator import Hyphenator
from patterns.engine.kernels import Array, to_text
from patterns.engine.opinion.words import BREAK, NO_BREAK, build_word_arrays
from patterns.engine.pattern_table import format_pattern_table, parse_pattern_table
from patterns.engine.recipe import DERIVED_SET_RECIPE
from patterns.engine.score import Score
from patterns.engine.train import assign_folds
from patterns.engine.tuning.distillation import train_recipe
from patterns.engine.tuning.fitting import MAX_PATTERN_LENGTH
from patterns.engine.tuning.lossless import extend_patterns
from patterns.engine.tuning.splicing import build_bare_corpus
from patterns.formats.libhyphen import HYPHEN_JOINT
from patterns.generating import MIN_MARKED_BREAK_COUNT
from patterns.generating.marked_words import MarkedWords, is_joint
from patterns.patching.two_levels import INHIBITING_DIGIT
from wordlists.core.text.spelling import HYPHEN

Minimums = tuple[int, int]
# Trains one-level patterns without the lines in a mask.
TrainWithout = Callable[[Array], Sequence[str]]

MIN_PART_LENGTH = 2
FOLD_COUNT = 10
# Folds are held out in turn, until the trial is conclusive.
MAX_TRIAL_FOLDS, MIN_TRIAL_WORD_COUNT = 4, 2000
GAP_VALUE, BAD_COST = 100, 2
SWEEP_PENALTIES = (4, 1.5, 1.5)  # Missed breaks that an added pattern must find, in each sweep.


class LevelsTrial(NamedTuple):
    """The number of held-out `words`, and their scores with `one` level and with `two`."""

    words: int
    one: Score
    two: Score

    @property
    def favours_two(self) -> bool:
        """Whether two levels make fewer errors, and no more bad breaks."""
        one_level, two_levels = self.one, self.two
        return (
            two_levels.bad <= one_level.bad
            and two_levels.bad + two_levels.missed < one_level.bad + one_level.missed
        )

    @property
    def is_conclusive(self) -> bool:
        """Whether enough words were scored, and the counts of bad breaks and of all errors agree."""
        one_level, two_levels = self.one, self.two
        has_fewer_errors = two_levels.bad + two_levels.missed < one_level.bad + one_level.missed
        return self.words >= MIN_TRIAL_WORD_COUNT and has_fewer_errors == self.favours_two

    def as_dict(self) -> dict[str, Any]:
        one_level, two_levels = self.one.as_dict(), self.two.as_dict()
        return {"words": self.words, "one": one_level, "two": two_levels, "levels": 1 + self.favours_two}


def select_joint_patterns(
    words: MarkedWords, minimums: Minimums, train_without: TrainWithout, on_progress: Callable[[], None]
) -> tuple[tuple[str, ...], LevelsTrial | None]:
    """Return the patterns that find joints, and the trial that compared one level with two.

    The patterns are empty unless two levels score better on held-out words. The trial is None if `words` has
    too few joints.
    """
    if words.count_breaks(is_joint) < MIN_MARKED_BREAK_COUNT:
        return (), None
    corpus, joint_corpus = words.corpus, words.filter_breaks(is_joint)
    folds, trial = assign_folds(corpus, FOLD_COUNT), LevelsTrial(0, Score(), Score())
    for fold in range(MAX_TRIAL_FOLDS):
        holdout_mask = folds == fold
        patterns = train_without(holdout_mask)
        rules = build_first_level(
            _train_joint_patterns(joint_corpus.weighted(~holdout_mask), on_progress), corpus, minimums
        )
        second_level_patterns = train_second_level(patterns, rules, corpus.weighted(~holdout_mask), minimums)
        test_corpus = corpus.weighted(holdout_mask)
        trial = LevelsTrial(
            trial.words + int(holdout_mask.sum()),
            trial.one + Hyphenator(patterns, (), *minimums).score(test_corpus),
            trial.two + Hyphenator(second_level_patterns, (), *minimums, rules=rules).score(test_corpus),
        )
        if trial.is_conclusive:
            break
    return _train_joint_patterns(joint_corpus, on_progress) if trial.favours_two else (), trial


def _train_joint_patterns(joint_corpus: Corpus, on_progress: Callable[[], None]) -> tuple[str, ...]:
    """Train on `joint_corpus` by distillation. patgen's method finds three times as many false joints."""
    return train_recipe(
        DERIVED_SET_RECIPE,
        joint_corpus,
        MIN_PART_LENGTH,
        MIN_PART_LENGTH,
        on_progress=lambda completed, total: on_progress(),
    ).patterns


def build_first_level(joints: Sequence[str], corpus: Corpus, minimums: Minimums) -> DicRules:
    """Return rules that split words at their hyphens, and at the joints that the patterns `joints` find."""
    if not joints:
        return DicRules((HYPHEN_JOINT,), *minimums, (HYPHEN,))
    # libhyphen has no minimums for this level, so patterns must keep a single letter from becoming a part.
    guards = [
        guard
        for letter in to_text(corpus.alphabet[1:])
        for edge in (".", HYPHEN)
        for guard in (f"{edge}{letter}{INHIBITING_DIGIT}", f"{INHIBITING_DIGIT}{letter}{edge}")
    ]
    left, right = (min(minimum, MIN_PART_LENGTH) for minimum in minimums)
    return DicRules(
        format_pattern_table(parse_pattern_table([HYPHEN_JOINT, *joints, *guards])), left, right, (HYPHEN,)
    )


def extract_joint_patterns(rules: DicRules) -> tuple[str, ...]:
    """Return the `joints` from which `build_first_level` built `rules`, without inhibiting digits."""
    table = parse_pattern_table(pattern.replace(str(INHIBITING_DIGIT), "") for pattern in rules.joints)
    return format_pattern_table(
        {letters: digits for letters, digits in table.items() if HYPHEN not in letters}
    )


def build_splitter(rules: DicRules) -> Hyphenator:
    """Return a hyphenator that breaks words only at the joints of `rules`."""
    return Hyphenator((), (), 1, 1, rules=structs.replace(rules, changes=(), blanks=()))


def train_second_level(
    patterns: Sequence[str], rules: DicRules, corpus: Corpus, minimums: Minimums
) -> tuple[str, ...]:
    """Return `patterns` extended to break the parts that `rules` produce, as well as whole words."""
    if not rules.splits_compounds:
        return tuple(patterns)
    words, unpadded = build_word_arrays(corpus, *minimums), slice(PADDING, -PADDING)
    codes, marks = words.letters[unpadded], words.labels[unpadded]
    values = ((marks == BREAK) - BAD_COST * (marks == NO_BREAK)).astype(np.int16) * GAP_VALUE
    joint_mask = build_splitter(rules).find_digits(corpus)[unpadded] & ODD_DIGITS > 0
    word_indices = np.append(0, (codes == 0).cumsum()[:-1])
    compound_mask = np.isin(word_indices, word_indices[joint_mask])
    joint_positions = np.flatnonzero(joint_mask[compound_mask])
    part_values = values[compound_mask]
    for distance in range(1 - rules.compound_right, rules.compound_left):
        part_values[joint_positions + distance] = 0
    combined_corpus = build_bare_corpus(
        np.concatenate([codes, np.insert(codes[compound_mask], joint_positions, 0)])
    )
    combined_values = np.pad(np.concatenate([values, np.insert(part_values, joint_positions, 0)]), PADDING)
    penalties = [penalty * GAP_VALUE for penalty in SWEEP_PENALTIES]
    return extend_patterns(
        combined_corpus, combined_values, patterns, penalties, BAD_COST, MAX_PATTERN_LENGTH
    )
