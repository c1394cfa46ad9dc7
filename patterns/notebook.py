"""The Python API for scripts and notebooks, which accepts paths, profile names and plain words. No Django."""

import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from hyphsite.errors import InputError
from patterns.engine import train as engine
from patterns.engine.corpus import Corpus, encode
from patterns.engine.hyphenator import Hyphenator
from patterns.engine.recipe import AUTOMATIC, AUTOMATIC_RECIPE, PROFILES, Profile, Recipe, build_profile
from patterns.engine.score import Training
from patterns.formats.input_words import read_input_words
from patterns.formats.reader import build_include_loader, read_patterns
from patterns.generating import standalone
from wordlists.formats.batches import RejectedLine
from wordlists.formats.input_files import read_input_file
from wordlists.formats.options import ReadOptions
from wordlists.formats.readers import read_training_text

WordSource = str | Path | Iterable[str]  # A file's path, or the words themselves.
ProfileSpec = str | Iterable[Sequence[int]]  # A built-in profile's name, or five numbers for each level.


def read_list(words: WordSource, language: str = "", encoding: str = "utf-8") -> Corpus:
    """Return a corpus of the hyphenated `words`, for training or scoring.

    Invalid lines are skipped with a warning.
    """
    data, name, options = _load_source(words, language, encoding=encoding)
    text, rejected_lines = read_training_text(data, name, options)
    _warn_rejected(name, rejected_lines)
    return encode(text)


def train(
    words: Corpus | WordSource,
    profile: ProfileSpec = "correctopt",
    left: int = 2,
    right: int = 2,
    base: Sequence[str] = (),
) -> Training:
    """Train patterns on `words` as patgen does.

    Pass a corpus from `read_list` to reuse its index across calls.
    """
    return engine.train(_resolve_corpus(words), _resolve_profile(profile), left, right, base)


def generate(
    words: WordSource,
    profile: ProfileSpec = AUTOMATIC,
    left: int = 2,
    right: int = 2,
    language: str = "",
    **read_options: Any,
) -> standalone.GeneratedSets:
    """Train every set that the break kinds in `words` allow.

    `read_options` are import options, such as `encoding`.
    """
    is_file = isinstance(words, str | Path)  # In a file, `=` often marks every break.
    data, name, options = _load_source(
        words, language, **(read_options if is_file else {"equals": "joint"} | read_options)
    )
    marked_words, rejected_lines = standalone.read_marked_words(data, name, options)
    _warn_rejected(name, rejected_lines)
    recipe = AUTOMATIC_RECIPE if profile == AUTOMATIC else Recipe(_resolve_profile(profile))
    return standalone.generate_sets(marked_words, recipe, (left, right), language)


def cross_validate(
    words: Corpus | WordSource,
    profile: ProfileSpec = "correctopt",
    folds: int = 10,
    left: int = 2,
    right: int = 2,
) -> list[engine.FoldResult]:
    """Split `words` into `folds` parts, and return the training and the held-out score of each."""
    return engine.cross_validate(_resolve_corpus(words), _resolve_profile(profile), folds, left, right)


def load(
    path: str | Path, left: int | None = None, right: int | None = None, language: str = ""
) -> Hyphenator:
    """Return a hyphenator for a `.pat`, `.tex`, `.dic` or XML file.

    `left` and `right` default to the file's, or 2. Each of the reader's notes gives a warning.
    """
    file = read_patterns(
        Path(path).read_bytes(), str(path), language=language, load_included=build_include_loader(path)
    )
    for note in file.notes:
        warnings.warn(f"{path}: {note}", stacklevel=2)
    return file.build_hyphenator(file.resolve_minimums(left, right), language)


def hyphenate(hyphenator: Hyphenator, words: Iterable[str]) -> list[str]:
    """Normalise and hyphenate each of `words`. An invalid word is returned unchanged, with a warning."""
    inputs = words.split() if isinstance(words, str) else list(words)
    if not any(inputs):
        return inputs
    text, rejected_lines = read_input_words(
        _encode_lines(inputs), "words", ReadOptions("wls", hyphenator.language)
    )
    _warn_rejected("words", rejected_lines)
    texts = hyphenator.hyphenate(text, changes=True).split("\n")
    return [new or old for new, old in zip(texts, inputs, strict=False)]


def _load_source(words: WordSource, language: str, **read_options: Any) -> tuple[bytes, str, ReadOptions]:
    """Return the bytes of `words`, a name for messages, and the options to read them with."""
    if isinstance(words, str | Path):
        return read_input_file(Path(words)), str(words), ReadOptions(language=language, **read_options)
    return _encode_lines(words), "words", ReadOptions("wlh", language, equals=read_options.get("equals", ""))


def _encode_lines(words: Iterable[str]) -> bytes:
    return "".join(" ".join(word.split()) + "\n" for word in words).encode()


def _warn_rejected(name: str, rejected_lines: Sequence[RejectedLine]) -> None:
    for rejected_line in rejected_lines:
        warnings.warn(
            f"{name}, line {rejected_line.line}: {rejected_line.text!r} {rejected_line.reason}", stacklevel=3
        )


def _resolve_corpus(words: Corpus | WordSource) -> Corpus:
    return words if isinstance(words, Corpus) else read_list(words)


def _resolve_profile(profile: ProfileSpec) -> Profile:
    if not isinstance(profile, str):
        return build_profile(profile)
    if profile not in PROFILES:
        raise InputError(f"There is no profile {profile!r}. Choose from {', '.join(PROFILES)}.")
    return PROFILES[profile]
