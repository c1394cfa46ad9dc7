"""The health report of a list: its alphabet, break statistics and anomalous words, in one pass."""

import re
import unicodedata
from collections import Counter, defaultdict
from heapq import nlargest
from itertools import islice

import numpy as np
from msgspec import Struct, field
from numpy.typing import NDArray

from wordlists.core.blocks import has_status
from wordlists.core.entries import HYPHENATED_STATUSES, Entry, Status
from wordlists.core.text.characters import get_script, strip_accents, to_code_points
from wordlists.core.text.collation import compute_sort_keys
from wordlists.core.text.spelling import convert_marks, escape_hyphens, strip_breaks, to_lower
from wordlists.core.text.strings import Strings
from wordlists.models import WordList
from wordlists.prepare.context import get_frequency, iter_blocks_with_progress

LONG_WORD_LENGTH = 8  # letters

MAX_EXAMPLE_COUNT, MAX_BIN_EXAMPLE_COUNT = 100, 3

Int64Array = NDArray[np.int64]

MAX_LETTER_EXAMPLE_COUNT = 5
RARE_LETTER_RATIO = 20_000  # A letter is rare if it occurs less than once in this many letters.
# Lower-case letters of different scripts that look alike, or whose capitals do.
HOMOGLYPH_GROUPS = (
    "aаαɑ", "bвβ", "cсϲ", "dԁ", "eеε", "ëё", "èѐ", "əә", "hнһη", "iіι", "ïїϊ", "jј", "kкκ", "mмμ", "nν",
    "oоοօ", "óό", "öӧ", "pрρ", "sѕ", "tтτ", "uս", "vν", "wԝ", "xхχ", "yуυү", "zζ", "гγ", "пπ", "фφ",
)  # fmt: skip


class HistogramBin(Struct):
    """The number of words that have `value`, such as three breaks, and examples of them."""

    value: int
    words: int = 0
    examples: list[str] = []


class LetterStatistics(Struct):
    """The frequency of one letter in a list, with example words."""

    character: str
    count: int
    examples: list[str]
    rare: bool = False
    foreign: bool = False  # not of the list's main script
    homoglyph: str = field(default="", name="looks_like")  # in the main script, if it has one

    @property
    def name(self) -> str:
        return f"U+{ord(self.character):04X} {unicodedata.name(self.character, '').lower()}"


class HealthReport(Struct):
    """The health report of a list. It is stored in `Analysis.result`, with its nested structs."""

    words: int  # without the excluded ones, here and below
    hyphenated: int
    alphabet: list[LetterStatistics]
    breaks: list[HistogramBin]  # by the number of breaks in a word
    left: list[HistogramBin]  # by the number of letters before a word's first break
    right: list[HistogramBin]
    conflicts: int
    conflict_examples: list[list[str]]
    unbroken: int
    unbroken_examples: list[str]
    # Groups of words that differ only by accents but break differently.
    accent_variant_count: int = field(name="twins")
    accent_variant_examples: list[list[str]] = field(name="twin_examples")

    @property
    def mean_break_count(self) -> float:
        break_count = sum(histogram_bin.value * histogram_bin.words for histogram_bin in self.breaks)
        return break_count / max(self.hyphenated, 1)

    @property
    def suspect_letters(self) -> list[LetterStatistics]:
        """The rare and the foreign letters: homoglyphs first, then by ascending count."""
        suspects = [letter for letter in self.alphabet if letter.rare or letter.foreign]
        return sorted(suspects, key=lambda letter: (not letter.homoglyph, letter.count))


def compute_health_report(word_list: WordList, revision: int) -> HealthReport:
    """Return the health report of `word_list` at `revision`. Excluded words are ignored."""
    alphabet, accent_variants = LetterCounter(), AccentVariantFinder(word_list.project.language)
    break_histogram, left_histogram, right_histogram = Histogram(), Histogram(), Histogram()
    conflicts, unbroken_words = FrequentEntryCollector(), FrequentEntryCollector()
    word_count = 0
    for block in iter_blocks_with_progress(word_list, revision):
        listed_keys = block.key[~has_status(block, [Status.EXCLUDED])]
        word_count += len(listed_keys)
        alphabet.add_keys(listed_keys.lines)
        if not (hyphenated := block[has_status(block, HYPHENATED_STATUSES)]):
            continue
        texts = hyphenated.get_strings("text")
        break_counts, max_segment_lengths, left_lengths, right_lengths = _measure_segments(texts)
        break_histogram.add_values(break_counts, np.arange(len(texts)), texts)
        left_histogram.add_values(left_lengths, np.flatnonzero(break_counts), texts)
        right_histogram.add_values(right_lengths, np.flatnonzero(break_counts), texts)
        conflicts.add_entries(hyphenated[hyphenated.has_value("conflicting_hyphenations")].tolist())
        unbroken_words.add_entries(
            hyphenated[(break_counts == 0) & (max_segment_lengths >= LONG_WORD_LENGTH)].tolist()
        )
        accent_variants.add_texts(texts, hyphenated.get_numbers("frequency"))
    return HealthReport(
        word_count,
        sum(histogram_bin.words for histogram_bin in break_histogram.bins),
        alphabet.compute_statistics(word_list.project.language),
        break_histogram.bins,
        left_histogram.bins,
        right_histogram.bins,
        conflicts.count,
        [[hyphenation.marked_text for hyphenation in entry.hyphenations] for entry in conflicts.entries],
        unbroken_words.count,
        [entry.text for entry in unbroken_words.entries],
        *accent_variants.find_groups(),
    )


def _measure_segments(texts: Strings) -> tuple[Int64Array, Int64Array, Int64Array, Int64Array]:
    """Return four arrays that describe the hyphenated `texts`.

    The first two have each word's break count and the length of its longest segment. The other two cover only
    words with a break: the minimum letter counts before a break and after one. TeX treats the parts beside a
    real hyphen as separate words, and so does this function.
    """
    codes = to_code_points(convert_marks("\n" + texts.lines, "|", " "))
    separator_indices = np.flatnonzero((codes <= ord(" ")) | (codes == ord("|")))
    separators, lengths = codes[separator_indices], np.diff(separator_indices) - 1
    opens_at_break, closes_at_break = separators[:-1] == ord("|"), separators[1:] == ord("|")
    line_starts = np.flatnonzero(separators[:-1] == ord("\n"))
    break_counts = np.add.reduceat(closes_at_break, line_starts, dtype=np.int64)
    left_lengths, right_lengths = (
        np.minimum.reduceat(np.where(edge_mask, lengths, len(codes)), line_starts)[break_counts > 0]
        for edge_mask in (closes_at_break & ~opens_at_break, opens_at_break & ~closes_at_break)
    )
    return break_counts, np.maximum.reduceat(lengths, line_starts), left_lengths, right_lengths


class Histogram:
    """Counts words by an integer value, and collects examples of each value."""

    def __init__(self) -> None:
        self.bin_by_value: dict[int, HistogramBin] = {}

    @property
    def bins(self) -> list[HistogramBin]:
        return [self.bin_by_value[value] for value in sorted(self.bin_by_value)]

    def add_values(self, values: Int64Array, lines: Int64Array, texts: Strings) -> None:
        """Count `values`, which belong to the words at the indices `lines` of `texts`."""
        for value, count in enumerate(np.bincount(values).tolist()):
            if count:
                histogram_bin = self.bin_by_value.setdefault(value, HistogramBin(value))
                histogram_bin.words += count
                if missing_count := MAX_BIN_EXAMPLE_COUNT - len(histogram_bin.examples):
                    # Take spaced examples: adjacent words are often forms of one word.
                    histogram_bin.examples += [
                        texts[line] for line in lines[values == value][:: -(-count // missing_count)]
                    ]


class FrequentEntryCollector:
    """Counts entries, and retains the MAX_EXAMPLE_COUNT most frequent."""

    def __init__(self) -> None:
        self.count = 0
        self.entries: list[Entry] = []

    def add_entries(self, entries: list[Entry]) -> None:
        self.count += len(entries)
        self.entries = nlargest(MAX_EXAMPLE_COUNT, self.entries + entries, get_frequency)


class AccentVariantFinder:
    """Finds words that differ only by accents but break differently.

    Such words are far apart in key order, so they are matched by hash.
    """

    def __init__(self, language: str) -> None:
        self.language = language
        self.batches: list[bytes] = []
        self.columns: list[Int64Array] = []

    def add_texts(self, texts: Strings, frequencies: Int64Array) -> None:
        """Record a batch of hyphenated `texts` and their `frequencies`."""
        joined_texts = texts.lines[:-1]
        unaccented = strip_accents(to_lower(joined_texts, self.language))
        hashes = [
            np.fromiter(map(hash, lines.split("\n")), np.int64)
            for lines in (strip_breaks(unaccented), unaccented)
        ]
        self.columns.append(np.array([*hashes, frequencies], np.int64))
        self.batches.append(joined_texts.encode())

    def find_groups(self) -> tuple[int, list[list[str]]]:
        """Return the number of groups, and the texts of the groups with the most frequent words."""
        if not self.columns:
            return 0, []
        spelling_hashes, hyphenation_hashes, frequencies = np.concatenate(self.columns, axis=1)
        order = np.argsort(spelling_hashes)
        differs = (np.diff(spelling_hashes[order]) == 0) & (np.diff(hyphenation_hashes[order]) != 0)
        group_hashes = np.unique(spelling_hashes[order[1:][differs]])
        lines = np.flatnonzero(np.isin(spelling_hashes, group_hashes))
        lines = lines[np.argsort(-frequencies[lines], kind="stable")]
        example_hashes = list(dict.fromkeys(spelling_hashes[lines].tolist()))[:MAX_EXAMPLE_COUNT]

        texts_by_hash, batch_start = defaultdict[int, list[str]](list), 0
        example_mask = np.isin(spelling_hashes, example_hashes)
        for packed, columns in zip(self.batches, self.columns, strict=True):
            batch_end = batch_start + columns.shape[1]
            if batch_lines := np.flatnonzero(example_mask[batch_start:batch_end]).tolist():
                batch = packed.split(b"\n")
                for line in batch_lines:
                    texts_by_hash[int(spelling_hashes[batch_start + line])].append(batch[line].decode())
            batch_start = batch_end
        return len(group_hashes), [texts_by_hash[group_hash] for group_hash in example_hashes]


class LetterCounter:
    """Counts the letters of a list, and collects example words for each."""

    def __init__(self) -> None:
        self.counts = Counter[str]()
        self.examples = defaultdict[str, list[str]](list)

    def add_keys(self, keys: str) -> None:
        """Count the letters of `keys`, which has one word per line."""
        counts = np.bincount(to_code_points(keys))
        for code in np.flatnonzero(counts).tolist():
            if (letter := chr(code)) != "\n":
                self.counts[letter] += int(counts[code])
                if missing_count := MAX_LETTER_EXAMPLE_COUNT - len(self.examples[letter]):
                    matches = islice(re.finditer(f"{re.escape(letter)}.*", keys), missing_count)
                    self.examples[letter] += [
                        escape_hyphens(keys[keys.rfind("\n", 0, match.start()) + 1 : match.end()])
                        for match in matches
                    ]

    def compute_statistics(self, language: str) -> list[LetterStatistics]:
        """Return the statistics of each letter, in the collation order of `language`."""
        count_by_script = Counter[str]()
        for letter, count in self.counts.items():
            count_by_script[get_script(letter)] += count
        main_script = max(filter(None, count_by_script), key=count_by_script.__getitem__, default="")
        total_count = self.counts.total()
        letters = []
        collation_keys = compute_sort_keys(list(self.counts), language)
        for _collation_key, (letter, count) in sorted(zip(collation_keys, self.counts.items(), strict=True)):
            is_foreign = get_script(letter) not in ("", main_script)
            homoglyphs = (
                homoglyph
                for group in HOMOGLYPH_GROUPS
                if is_foreign and letter in group
                for homoglyph in group
            )
            main_homoglyph = next(
                (homoglyph for homoglyph in homoglyphs if get_script(homoglyph) == main_script), ""
            )
            letters.append(
                LetterStatistics(
                    letter,
                    count,
                    self.examples[letter],
                    count * RARE_LETTER_RATIO < total_count,
                    is_foreign,
                    main_homoglyph,
                )
            )
        return letters
