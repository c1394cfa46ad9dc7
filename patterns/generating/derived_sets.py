"""The sets derived from a TeX set: one for libhyphen, and one of the preferred breaks."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from msgspec import structs

from patterns.engine.patch_result import PatchResult
from patterns.formats.package import PatternPackage, format_better_tag
from patterns.formats.writer import LIBHYPHEN_FORMATS
from patterns.generating.levels import LevelsTrial, Minimums, TrainWithout, select_joint_patterns
from patterns.generating.libhyphen_set import build_libhyphen_set
from patterns.generating.marked_words import MarkedWords
from patterns.generating.preferred_breaks import find_preferred_exceptions, train_preferred_patterns


class DerivedPatterns(NamedTuple):
    """The trained patterns of the derived sets. They are slow to compute, so a release reuses its round's."""

    joints: Sequence[str] = ()
    preferred_patterns: Sequence[str] = ()
    trial: LevelsTrial | None = None


class KindExamples(NamedTuple):
    """The words that have known break kinds, and further spellings, which serve as negative examples."""

    marked_words: MarkedWords
    unverified_spellings: Iterable[str] = ()


class DerivedPatternSets(NamedTuple):
    """The derived sets of a TeX set. A field is None or empty if its set does not exist."""

    libhyphen_set: PatchResult | None = None
    preferred_patterns: Sequence[str] = ()
    preferred_exceptions: Sequence[str] = ()
    trial: LevelsTrial | None = None

    def select_package(self, format: str, package: PatternPackage) -> PatternPackage:
        """Return the package to export in `format`: the TeX set's `package`, or the libhyphen set."""
        if not self.libhyphen_set or format not in LIBHYPHEN_FORMATS:
            return package
        return replace(
            package, patterns=self.libhyphen_set.patterns, exceptions=(), rules=self.libhyphen_set.rules
        )

    def with_hyphen_minimums(self, left: int, right: int) -> "DerivedPatternSets":
        """Return a copy whose libhyphen set has the minimums `left` and `right` beside a real hyphen.

        A set that splits compounds is unchanged, since it uses the same minimums beside its joints.
        """
        libhyphen_set = self.libhyphen_set
        if not libhyphen_set or not libhyphen_set.rules or libhyphen_set.rules.splits_compounds:
            return self
        rules = structs.replace(libhyphen_set.rules, compound_left=left, compound_right=right)
        return self._replace(libhyphen_set=replace(libhyphen_set, rules=rules))

    def build_preferred_package(self, package: PatternPackage) -> PatternPackage:
        """Return the package of the preferred breaks, with metadata derived from the TeX set's `package`."""
        return replace(
            package,
            patterns=tuple(self.preferred_patterns),
            exceptions=tuple(self.preferred_exceptions),
            language=format_better_tag(package.language),
            title=f"{package.full_title}: the better breaks alone",
        )


def train_derived_patterns(
    words: MarkedWords,
    minimums: Minimums,
    train_without: TrainWithout,
    on_progress: Callable[[], None] = lambda: None,
) -> DerivedPatterns:
    """Train the patterns for joints and preferred breaks.

    `on_progress` is called periodically, and may raise to cancel.
    """
    joints, trial = select_joint_patterns(words, minimums, train_without, on_progress)
    return DerivedPatterns(joints, train_preferred_patterns(words, minimums, on_progress), trial)


def build_derived_sets(
    derived_patterns: DerivedPatterns,
    patterns: Sequence[str],
    exceptions: Sequence[str],
    minimums: Minimums,
    examples: KindExamples,
    required_texts: Sequence[str] = (),
    reviewed_texts: Sequence[str] = (),
) -> DerivedPatternSets:
    """Build the derived sets from `derived_patterns` and the TeX set's `patterns` and `exceptions`.

    `required_texts` are enforced in the libhyphen set, as `build_libhyphen_set` describes, and
    `reviewed_texts` in both sets.
    """
    all_required_texts = [*required_texts, *reviewed_texts]
    libhyphen_set = build_libhyphen_set(
        patterns,
        exceptions,
        minimums,
        derived_patterns.joints,
        examples.marked_words,
        all_required_texts,
        examples.unverified_spellings,
    )
    preferred_exceptions = (
        find_preferred_exceptions(derived_patterns.preferred_patterns, reviewed_texts, minimums)
        if derived_patterns.preferred_patterns
        else ()
    )
    return DerivedPatternSets(
        libhyphen_set, derived_patterns.preferred_patterns, preferred_exceptions, derived_patterns.trial
    )
