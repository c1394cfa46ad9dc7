"""A project's lists merged into one columnar set of words for the engine.

If several lists have a word, the entry with the highest status is used.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
from django.utils.translation import gettext as _
from msgspec import Struct, structs
from numpy.typing import NDArray

from hyphsite import jobs
from hyphsite.threads import map_parallel
from patterns.engine.corpus import Corpus, encode
from wordlists import store
from wordlists.core.blocks import (
    Block,
    Entries,
    align_streams,
    downcast_numbers,
    get_field_codecs,
    has_status,
)
from wordlists.core.entries import HYPHENATED_STATUSES, VERIFIED_STATUSES, Entry, Status, with_breaks
from wordlists.core.text.columns import extract_spellings, lower_texts
from wordlists.core.text.spelling import insert_weight_digits, parse_breaks, strip_breaks, to_lower
from wordlists.core.text.strings import Mask, Rows, Strings
from wordlists.models import ListUse, WordList

# Patterns learnt from fewer words than this are wrong about most others.
MIN_TRAINING_WORDS = 1000


class TrainingLine(Struct):
    """The fields of a word that training uses."""

    key: str  # its text in lower case, without the conflicting breaks
    status: int = 0
    left_margin: int = 2
    right_margin: int = 2
    word_list: int = 0  # the id of the list that this hyphenation comes from
    weight: int = 1  # the list's weight times the entry's
    frequency: int = 0
    marked: str = ""  # the text with the kinds of its breaks; empty where all are plain
    is_loanword: bool = False


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """Words for training or scoring, one per line."""

    block: Block[TrainingLine]
    gap_weights: dict[int, dict[int, int]]  # {line: {gap: factor}}, sparse; a factor of 0 means unknown
    prebuilt_corpus: Corpus | None = None  # set if the corpus was derived from another set's

    def __len__(self) -> int:
        return len(self.block)

    @property
    def texts(self) -> Strings:
        return self.block.key

    @property
    def marked(self) -> Strings:
        return self.block.get_strings("marked")

    @cached_property
    def columns(self) -> dict[str, Any]:
        """The numeric columns by name, each in the narrowest dtype that holds it."""
        return {
            name: self.block.get_column(name)
            for name, field in get_field_codecs(TrainingLine).items()
            if field.is_number
        }

    def get_key(self, line: int) -> str:
        """Return the key of the word at index `line`."""
        return strip_breaks(self.texts[line])

    @cached_property
    def keys(self) -> list[str]:
        return extract_spellings(self.texts).tolist()

    @property
    def spellings(self) -> str:
        """The keys as newline-terminated lines, the input format of a hyphenator."""
        return extract_spellings(self.texts).lines

    @property
    def verified_mask(self) -> Mask:
        return has_status(self.block, VERIFIED_STATUSES)

    @property
    def loanword_mask(self) -> Mask:
        return self.block.has_value("is_loanword")

    @property
    def native_corpus(self) -> Corpus:
        """The corpus with weight 0 for the marked loanwords, which must not affect other words."""
        return self.corpus.weighted(~self.loanword_mask) if self.loanword_mask.any() else self.corpus

    @property
    def holdout_mask(self) -> Mask:
        """The tenth of the verified words that is held out if a project has no validation list."""
        mask = self.verified_mask
        mask[mask] = extract_spellings(self.texts[mask]).compute_checksums() % 10 == 0
        return mask

    @property
    def known_margins(self) -> tuple[int, int]:
        """The smallest margins that MIN_TRAINING_WORDS words have, or half of the words if fewer."""
        weighted_mask = self.columns["weight"] > 0
        min_count = min(MIN_TRAINING_WORDS, np.count_nonzero(weighted_mask) / 2)
        margins = (self.columns[side][weighted_mask] for side in ("left_margin", "right_margin"))
        left_margin, right_margin = (
            np.bincount(margin).cumsum().searchsorted(min_count) for margin in margins
        )
        return int(left_margin), int(right_margin)

    @property
    def lines(self) -> Strings:
        """The texts, with the digits of `gap_weights` inserted."""
        rows = np.fromiter(self.gap_weights, np.intp)
        return self.texts.replace_rows(rows, self._insert_weight_digits(rows, self.texts[rows]))

    def _insert_weight_digits(self, rows: Rows, texts: Strings) -> Strings:
        weighted_mask = np.isin(rows, list(self.gap_weights))
        weights = map(self.gap_weights.__getitem__, rows[weighted_mask].tolist())
        return texts.replace_rows(
            weighted_mask, Strings.from_items(map(insert_weight_digits, texts[weighted_mask], weights))
        )

    @cached_property
    def corpus(self) -> Corpus:
        """The encoded words. Filter out bare words first: their gaps would count as having no break."""
        if self.prebuilt_corpus:
            return self.prebuilt_corpus
        plain_corpus = encode(
            self.texts.data, *(self.columns[name] for name in ("weight", "left_margin", "right_margin"))
        )
        rows = np.fromiter(self.gap_weights, np.intp)
        return plain_corpus.replace_lines(rows, self._insert_weight_digits(rows, self.texts[rows]).data)

    def select(self, mask: Mask) -> "TrainingSet":
        """Return the lines where `mask` is true."""
        if mask.all():
            return self
        rows = np.flatnonzero(mask)
        selected_weights = {line: gaps for line, gaps in self.gap_weights.items() if mask[line]}
        return TrainingSet(
            self.block[rows],
            dict(
                zip(rows.searchsorted([*selected_weights]).tolist(), selected_weights.values(), strict=True)
            ),
        )

    def build_corpus_with(self, rows: Rows, texts: Strings) -> Corpus:
        """Return the corpus with the breaks of `texts` on `rows`. It shares its index with `corpus`."""
        return self.corpus.replace_lines(rows, self._insert_weight_digits(rows, texts).data)

    def replace_texts(self, rows: Rows, texts: Strings) -> "TrainingSet":
        """Return a copy with `texts` on `rows`. The spellings must be unchanged."""
        block = self.block.replace(key=self.texts.replace_rows(rows, texts))
        return TrainingSet(block, self.gap_weights, self.build_corpus_with(rows, texts))

    def drop_weights(self) -> "TrainingSet":
        """Return a copy in which every word has weight 1, as in a score. Unknown gaps stay unknown."""
        unknown_gaps = {
            line: {gap: 0 for gap, weight in gaps.items() if not weight}
            for line, gaps in self.gap_weights.items()
        }
        return TrainingSet(self.block.replace(weight=None), unknown_gaps)


class FrequencySampler:
    """Samples words in descending order of frequency. `seed` breaks ties at random."""

    def __init__(self, words: TrainingSet, seed: int) -> None:
        self.priorities = np.random.default_rng(seed).random(len(words))
        self.priorities += words.columns["frequency"]

    def sample(self, mask: Mask, max_count: int) -> Mask:
        """Return `mask` reduced to the `max_count` lines with the highest priority."""
        lines = np.flatnonzero(mask)
        if len(lines) <= max_count:
            return mask
        selected_mask = np.zeros(len(mask), bool)
        selected_mask[lines[np.argpartition(-self.priorities[lines], max_count)[:max_count]]] = True
        return selected_mask


def concatenate_sets(parts: list[TrainingSet]) -> TrainingSet:
    """Return one training set with the lines of all `parts`, in order."""
    offsets = np.cumsum([0, *map(len, parts)]).tolist()
    return TrainingSet(
        Block.concat((part.block for part in parts), TrainingLine),
        {
            offset + line: gaps
            for offset, part in zip(offsets, parts, strict=False)
            for line, gaps in part.gap_weights.items()
        },
    )


def load_training_words(
    lists: Iterable[WordList], revision: int, statuses: Iterable[Status] = HYPHENATED_STATUSES
) -> TrainingSet:
    """Return the words of the training lists among `lists` at `revision`, except validation words."""
    lists = list(lists)
    validation_lists = [word_list for word_list in lists if word_list.use == ListUse.VALIDATION]
    return load_merged_words(
        [word_list for word_list in lists if word_list.use == ListUse.TRAINING],
        revision,
        statuses,
        validation_lists,
    )


def load_validation_words(lists: Iterable[WordList], revision: int) -> TrainingSet:
    """Return the verified words of the validation lists among `lists` at `revision`."""
    return load_merged_words(
        [word_list for word_list in lists if word_list.use == ListUse.VALIDATION], revision, VERIFIED_STATUSES
    )


def load_merged_words(
    lists: Sequence[WordList],
    revision: int,
    statuses: Iterable[Status] = HYPHENATED_STATUSES,
    excluded_lists: Sequence[WordList] = (),
) -> TrainingSet:
    """Return each word of `lists` with one of `statuses` once, except the words of `excluded_lists`.

    The lines are ordered by list and then by code point, so the same `revision` gives the same lines.
    """
    language = lists[0].project.language if lists else ""

    def merge_chunk(aligned_blocks: list[Entries]) -> list[TrainingSet]:
        blocks = aligned_blocks[: len(lists)]
        for excluded_block in filter(None, aligned_blocks[len(lists) :]):
            blocks = [block[~block.key.is_in(excluded_block.key)] for block in blocks]
        weights = [
            block.get_numbers("weight") * word_list.weight
            for block, word_list in zip(blocks, lists, strict=True)
        ]
        if sum(map(bool, blocks)) > 1:
            _deduplicate_words(blocks, weights)
        status_masks = [has_status(block, statuses) for block in blocks]
        return [
            _convert_entries(block[rows], word_list, weight[rows], language)
            for word_list, block, weight, rows in zip(lists, blocks, weights, status_masks, strict=True)
        ]

    streams = [
        store.iter_blocks(word_list, revision=revision, statuses=(*statuses, Status.EXCLUDED))
        for word_list in lists
    ]
    chunks, word_count = [], 0
    for parts in map_parallel(
        merge_chunk,
        align_streams(
            *streams,
            *(store.iter_blocks(excluded_list, revision=revision) for excluded_list in excluded_lists),
        ),
    ):
        chunks.append(parts)
        word_count += sum(map(len, parts))
        jobs.report_progress(_("Reading the lists: %(count)s words") % {"count": f"{word_count:,}"})
    return concatenate_sets([parts[list_index] for list_index in range(len(lists)) for parts in chunks])


def _deduplicate_words(blocks: list[Entries], weights: list[NDArray[np.int64]]) -> None:
    """Deduplicate `blocks` and `weights` in place: a shared word remains only where its status is highest.

    The other copies get status 0. The word gets the highest frequency and weight of all copies, and other
    hyphenations with the same status become its conflicting hyphenations.
    """
    largest_block = max(blocks, key=len)
    match_rows = largest_block.key.find_rows(
        Strings.concat([block.key for block in blocks if block is not largest_block])
    )
    rows = [
        np.unique(match_rows[match_rows >= 0]) if block is largest_block else np.arange(len(block))
        for block in blocks
    ]
    entries = Block.concat((block[block_rows] for block, block_rows in zip(blocks, rows, strict=True)), Entry)
    by_status = np.argsort(-entries.get_numbers("status"), kind="stable")
    order = by_status[entries.key[by_status].argsort()]
    entries, weight = entries[order], np.concatenate(list(map(np.take, weights, rows)))[order]

    is_best = entries.key.is_run_start()
    group_starts, group_indices = np.flatnonzero(is_best), is_best.cumsum() - 1
    best_entries = entries[group_starts[group_indices]]
    peer_mask = (
        ~is_best
        & ~entries.differs(best_entries, ["status"])
        & (entries.differs(best_entries, ["text"]) | entries.has_value("conflicting_hyphenations"))
    )
    entries_with_conflicts: dict[int, Entry] = {}
    for row, entry, peer in zip(
        group_starts[group_indices[peer_mask]].tolist(),
        best_entries[peer_mask],
        entries[peer_mask],
        strict=True,
    ):
        conflicts = [
            hyphenation
            for hyphenation in (peer.hyphenation, *peer.conflicting_hyphenations)
            if hyphenation.text != entry.text
        ]
        entries_with_conflicts[row] = structs.replace(
            entry,
            conflicting_hyphenations=(
                *entries_with_conflicts.get(row, entry).conflicting_hyphenations,
                *conflicts,
            ),
        )
    entries = entries.replace_rows(
        np.fromiter(entries_with_conflicts, np.intp), entries_with_conflicts.values()
    ).replace(
        status=downcast_numbers(entries.get_numbers("status") * is_best),
        frequency=downcast_numbers(
            np.maximum.reduceat(entries.get_numbers("frequency"), group_starts)[group_indices]
        ),
    )
    weight = np.maximum.reduceat(weight, group_starts)[group_indices]
    entry_rows = np.split(np.argsort(order), np.cumsum(list(map(len, rows)))[:-1])
    for index, (block_rows, source_rows) in enumerate(zip(rows, entry_rows, strict=True)):
        column_names = (
            ("status", "frequency", "conflicting_hyphenations")
            if entries_with_conflicts
            else ("status", "frequency")
        )
        blocks[index] = blocks[index].replace_rows(block_rows, entries[source_rows], column_names)
        weights[index][block_rows] = weight[source_rows]


def _convert_entries(
    entries: Entries, word_list: WordList, weights: NDArray[np.int64], language: str
) -> TrainingSet:
    """Return `entries` of `word_list` as a training set.

    Conflicting gaps of unreviewed entries become unknown.
    """
    if not entries:
        return concatenate_sets([])
    rows = np.flatnonzero(entries.has_value("conflicting_hyphenations", "gap_weights"))
    special_entries, gap_weights = entries[rows].tolist() if rows.size else [], {}
    for line, entry in zip(rows.tolist(), special_entries, strict=True):
        gap_weights[line] = gaps = dict(entry.gap_weights)
        if any(gaps.values()) and entry.weight != 1:
            # A gap's digit replaces the word's weight, so that weight must be written on the other gaps.
            gaps.update(dict.fromkeys(range(len(entry.key)), entry.weight) | gaps)
            weights[line] = word_list.weight
        if entry.status != Status.REVIEWED:
            gaps.update(dict.fromkeys(entry.conflicting_gaps, 0))
    agreed_entries = entries.replace_rows(
        rows,
        [with_breaks(entry, parse_breaks(entry.agreed_text)) for entry in special_entries],
        ("text", "marked"),
    )
    copied_fields = entries.select_fields("status", "left_margin", "right_margin", "frequency", "is_loanword")
    block = Block(TrainingLine, copied_fields.columns).replace(
        key=lower_texts(agreed_entries.get_strings("text"), entries.key, language),
        word_list=word_list.pk,
        weight=downcast_numbers(weights),
    )
    if agreed_entries.has_value("marked").any():
        block = block.replace(
            marked=agreed_entries.get_strings("marked").map_lines(partial(to_lower, language=language))
        )
    return TrainingSet(block, gap_weights)
