"""The inference of letter classes as 0.2.0 did it, for migration 0023. It must not change."""

import unicodedata
from collections import Counter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

UNKNOWN, NO_BREAK, BREAK = -1, 0, 1
SAMPLE_SIZE, MAX_LETTER_COUNT = 30_000, 200
MIN_VOWEL_SCORE = 0.25  # Relative to the mean score on the vowels' side of the cut.
MAX_SUCCESSOR_SHARE = 0.6  # Of a vowel's occurrences, the share that precedes any one letter.
MIN_INNER_SHARE, MIN_BETWEEN_SHARE = 0.72, 0.005  # See `_find_syllabic`.
MIN_PAIR_SHARE, MAX_SPLIT_SHARE = 0.3, 0.15  # See `_find_digraphs`.


class _EncodedWords(NamedTuple):
    """Concatenated words without combining marks: each letter's id (0 is the dot) and label."""

    letters: Array
    labels: Array


def infer_letter_classes(
    vocabulary: list[str], labelled_texts: list[str], minimums: tuple[int, int]
) -> dict[str, Any]:
    """Return the value of `Round.letters` for the lower-case `vocabulary` and `labelled_texts`."""
    counts = Counter("".join([*vocabulary, *labelled_texts]))
    scripts = {
        letter: unicodedata.name(letter, "").partition(" ")[0] for letter in counts if letter.isalpha()
    }
    script_counts = Counter[str]()
    for letter, script in scripts.items():
        script_counts[script] += counts[letter] * (script != "MODIFIER")
    script = max(sorted(script_counts), key=script_counts.__getitem__, default="")
    alphabet = "\0" + "".join(
        letter for letter, _ in counts.most_common(MAX_LETTER_COUNT) if scripts.get(letter) == script
    )
    bare_text = _encode_texts(vocabulary, alphabet, minimums)
    labelled_text = _encode_texts(labelled_texts, alphabet, minimums)
    size = len(alphabet) + 1
    pair_counts = np.bincount(
        bare_text.letters[:-1] * size + bare_text.letters[1:], minlength=size**2
    ).reshape(size, size)
    # A vowel has many different successors. This excludes the `c` of `ch`, which alternates like a vowel.
    is_vowel = _refine_vowels(
        _find_vowels(pair_counts) & (pair_counts[:, 1:].max(1) <= MAX_SUCCESSOR_SHARE * pair_counts.sum(1)),
        labelled_text,
    )

    def join_letters(mask: Array) -> str:
        return "".join(sorted(alphabet[letter_id] for letter_id in np.flatnonzero(mask[:-1])))

    digraphs = _find_digraphs(pair_counts, is_vowel, labelled_text)
    is_syllabic = _find_syllabic(bare_text, is_vowel)
    is_syllabic[digraphs[:, 1]] = False  # The `h` of `chr` is not between two consonants.
    return {
        "vowels": join_letters(is_vowel),
        "syllabic": join_letters(is_syllabic & ~_find_non_nuclei(labelled_text, is_vowel)),
        "digraphs": sorted(alphabet[first] + alphabet[second] for first, second in digraphs),
    }


def _encode_texts(texts: list[str], alphabet: str, minimums: tuple[int, int]) -> _EncodedWords:
    """Encode `texts` by index in `alphabet`, with labels inside `minimums`. Other letters share the last id."""
    left, right = minimums
    letters, labels = [0], [UNKNOWN]
    for word in (side for text in texts for side in text.split("--")):
        spelling = word.replace("-", "")
        breaks = {len(word[:index].replace("-", "")) for index, letter in enumerate(word) if letter == "-"}
        for gap, letter in enumerate(spelling + "\0"):
            if unicodedata.category(letter)[0] != "M":
                letters.append(alphabet.find(letter) % (len(alphabet) + 1))
                labels.append(int(gap in breaks) if left <= gap <= len(spelling) - right else UNKNOWN)
    return _EncodedWords(np.array(letters), np.array(labels))


def _find_vowels(pair_counts: Array) -> Array:
    """Return a mask of the vowels, from the `pair_counts` of adjacent letters.

    Vowels and consonants tend to alternate, so they are the two sides of the maximum cut of the graph of
    adjacent letters. The eigenvector of its lowest eigenvalue approximates that cut. The side with fewer
    letters is the vowels.
    """
    adjacency = (pair_counts + pair_counts.T).astype(float)
    adjacency[[0, -1]] = adjacency[:, [0, -1]] = 0
    np.fill_diagonal(adjacency, 0)
    if not adjacency.any():
        return np.zeros(len(pair_counts), bool)
    degrees = adjacency.sum(1) + 1
    scores = np.linalg.eigh(adjacency / np.sqrt(np.outer(degrees, degrees)))[1][:, 0] / np.sqrt(degrees)
    scores = np.round(scores / np.abs(scores).max(), 6)

    def count_effective_letters(mask: Array) -> float:
        return float(degrees[mask].sum() ** 2 / (degrees[mask] ** 2).sum())

    scores *= 1 if count_effective_letters(scores > 0) <= count_effective_letters(scores < 0) else -1
    return np.asarray(scores > MIN_VOWEL_SCORE * np.average(scores[scores > 0], weights=degrees[scores > 0]))


def _refine_vowels(is_vowel: Array, labelled_text: _EncodedWords) -> Array:
    """Return `is_vowel` with letters toggled in turn, while more syllables get exactly one vowel."""
    parts = ((labelled_text.labels == BREAK) | (labelled_text.letters == 0)).cumsum()
    # A word's first part is excluded: inside the margin it may be two syllables.
    starts_at_break = np.zeros(parts[-1] + 1, bool)
    starts_at_break[parts[labelled_text.labels == BREAK]] = True
    is_used = starts_at_break[parts] & (labelled_text.letters < len(is_vowel) - 1)
    keys, counts = np.unique(
        parts[is_used] * len(is_vowel) + labelled_text.letters[is_used], return_counts=True
    )
    parts, letters = np.divmod(keys, len(is_vowel))
    is_vowel = is_vowel.copy()
    while len(parts):
        vowel_counts = np.bincount(parts, counts * is_vowel[letters])[parts]
        toggled_counts = vowel_counts + np.where(is_vowel[letters], -counts, counts)
        gains = np.bincount(letters, (toggled_counts == 1) * 1 - (vowel_counts == 1), len(is_vowel))
        # Ignore a gain that could be random noise.
        gains -= 1 + np.sqrt(np.bincount(letters, minlength=len(is_vowel)))
        if gains.max() <= 0:
            break
        is_vowel[gains.argmax()] ^= True
    return is_vowel


def _find_syllabic(text: _EncodedWords, is_vowel: Array) -> Array:
    """Return a mask of the syllabic consonants.

    They are usually the inner one of two consonants that begin a word, and often lie between two consonants.
    """
    letters, size = np.pad(text.letters, (0, 3)), len(is_vowel)
    vowel_mask = is_vowel[letters]
    consonant_mask = ~vowel_mask & (letters > 0)
    onset_starts = 1 + np.flatnonzero(
        (letters[:-3] == 0) & consonant_mask[1:-2] & consonant_mask[2:-1] & vowel_mask[3:]
    )
    outer_counts, inner_counts = (
        np.bincount(letters[onset_starts + step], minlength=size) for step in (0, 1)
    )
    is_often_between = (
        _count_between_consonants(text, is_vowel)
        > MIN_BETWEEN_SHARE * np.bincount(letters, minlength=size) + 2
    )
    return np.asarray(is_often_between & (inner_counts > MIN_INNER_SHARE * (inner_counts + outer_counts + 5)))


def _count_between_consonants(text: _EncodedWords, is_vowel: Array) -> Array:
    """Return for each letter id how often it is a consonant between two consonants in `text`."""
    is_consonant = ~is_vowel[text.letters] & (text.letters > 0)
    is_between = is_consonant[:-2] & is_consonant[1:-1] & is_consonant[2:]
    return np.bincount(text.letters[1:-1][is_between], minlength=len(is_vowel))


def _find_non_nuclei(labelled_text: _EncodedWords, is_vowel: Array) -> Array:
    """Return a mask of the letters that are often between consonants, but seldom in a part with no vowel."""
    parts = ((labelled_text.labels == BREAK) | (labelled_text.letters == 0)).cumsum()
    is_vowelless = np.bincount(parts, is_vowel[labelled_text.letters])[parts] == 0
    vowelless_counts = np.bincount(labelled_text.letters[is_vowelless], minlength=len(is_vowel))
    return np.asarray(_count_between_consonants(labelled_text, is_vowel) > 4 + 8 * vowelless_counts)


def _find_digraphs(pair_counts: Array, is_vowel: Array, labelled_text: _EncodedWords) -> Array:
    """Return the id pairs of the digraphs, one per row.

    These are consonants of which one is often next to the other, and that `labelled_text` seldom splits.
    """
    size, counts = len(pair_counts), pair_counts.sum(0)
    is_consonant = ~is_vowel & (counts > 0)
    is_consonant[[0, -1]] = False
    is_frequent = pair_counts > MIN_PAIR_SHARE * np.minimum.outer(counts, counts) + 20
    pair_keys = labelled_text.letters[:-1] * size + labelled_text.letters[1:]
    split_counts, unsplit_counts = (
        np.bincount(pair_keys[labelled_text.labels[1:] == label], minlength=size**2).reshape(size, size)
        for label in (BREAK, NO_BREAK)
    )
    is_digraph = (
        is_frequent
        & np.outer(is_consonant, is_consonant)
        & (split_counts <= MAX_SPLIT_SHARE * (split_counts + unsplit_counts))
    )
    np.fill_diagonal(is_digraph, False)
    return np.argwhere(is_digraph)
