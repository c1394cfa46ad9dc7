"""Generating every pattern set from one word list without a project, for commands and scripts."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from hyphsite.errors import InputError
from hyphsite.files import write_atomically
from patterns.engine.corpus import encode
from patterns.engine.hyphenator import Hyphenator
from patterns.engine.kernels import Array, to_text
from patterns.engine.recipe import Recipe
from patterns.engine.score import Training
from patterns.engine.tuning.distillation import train_recipe
from patterns.formats.package import PatternPackage, build_trained_package
from patterns.formats.writer import export_package, resolve_format
from patterns.generating import NO_PREFERRED_SET_MESSAGE
from patterns.generating.derived_sets import (
    DerivedPatternSets,
    KindExamples,
    build_derived_sets,
    train_derived_patterns,
)
from patterns.generating.levels import LevelsTrial, Minimums
from patterns.generating.marked_words import MarkedWords
from wordlists.core.text.spelling import to_lower
from wordlists.formats.batches import RejectedLine
from wordlists.formats.options import ReadOptions
from wordlists.formats.readers import read_training_text, read_words


@dataclass(frozen=True)
class GeneratedSets:
    """A TeX set and its derived sets. `tex`, `libhyphen` and `better` are their hyphenators."""

    training: Training  # Of the TeX set.
    package: PatternPackage
    derived_sets: DerivedPatternSets

    @property
    def tex(self) -> Hyphenator:
        return self.package.build_hyphenator()

    @property
    def libhyphen(self) -> Hyphenator:
        return self.derived_sets.select_package("dic", self.package).build_hyphenator()

    @property
    def better(self) -> Hyphenator | None:
        return (
            self.derived_sets.build_preferred_package(self.package).build_hyphenator()
            if self.derived_sets.preferred_patterns
            else None
        )

    @property
    def trial(self) -> LevelsTrial | None:
        return self.derived_sets.trial

    def save(self, path: str | Path, *, better: bool = False) -> None:
        """Write the format that the extension of `path` selects, for the preferred breaks if `better`.

        Raises InputError if that set does not exist or cannot be exported.
        """
        format, derived_sets = resolve_format(str(path)), self.derived_sets
        if better and not derived_sets.preferred_patterns:
            raise InputError(NO_PREFERRED_SET_MESSAGE)
        package = (
            derived_sets.build_preferred_package(self.package)
            if better
            else derived_sets.select_package(format, self.package)
        )
        write_atomically(Path(path), [export_package(format, package)[1]])


def read_marked_words(data: bytes, name: str, options: ReadOptions) -> tuple[MarkedWords, list[RejectedLine]]:
    """Parse the word list `data`, and return its words with their break kinds, and its rejected lines."""
    text, rejected_lines = read_training_text(data, name, options)
    language = options.language
    marked_by_text = {
        to_lower(word.text, language): to_lower(word.marked, language)
        for word in read_words(data, name, options)
        if word.marked
    }
    lines = re.sub("[0-9]", "", text).split("\n")[:-1]
    return MarkedWords([marked_by_text.get(line, line) for line in lines], encode(text)), rejected_lines


def generate_sets(
    words: MarkedWords,
    recipe: Recipe,
    minimums: Minimums,
    language: str = "",
    base: Sequence[str] = (),
    exceptions: Sequence[str] = (),
) -> GeneratedSets:
    """Train the TeX set on `words` with `recipe`, then its derived sets. `exceptions` belong to `base`."""
    corpus = words.corpus

    def train_without(holdout_mask: Array) -> Sequence[str]:
        return train_recipe(recipe, corpus.weighted(~holdout_mask), *minimums, base).patterns

    training = train_recipe(recipe, corpus, *minimums, base)
    derived_sets = build_derived_sets(
        train_derived_patterns(words, minimums, train_without),
        training.patterns,
        exceptions,
        minimums,
        KindExamples(words),
    )
    package = build_trained_package(
        training.patterns, exceptions, minimums, language, to_text(corpus.alphabet[1:])
    )
    return GeneratedSets(training, package, derived_sets)
