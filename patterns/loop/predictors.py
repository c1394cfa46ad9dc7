"""Computing the new predictions for the entries of a list."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from hyphsite.threads import map_parallel
from patterns.engine.corpus import encode
from patterns.engine.hyphenator import Hyphenator
from patterns.engine.opinion.model import Tagger
from patterns.training.config import (
    ProgressRange,
    TrainingConfig,
)
from wordlists import store
from wordlists.core.blocks import Entries, has_status, with_texts
from wordlists.core.entries import Status
from wordlists.core.text.columns import extract_spellings, lower_texts
from wordlists.core.text.spelling import insert_breaks, parse_breaks
from wordlists.core.text.strings import Mask, Strings
from wordlists.models import WordList
from wordlists.rules.saved import apply_saved_rules


@dataclass(frozen=True)
class ListPredictor:
    """Predicts the breaks of a list's entries with `hyphenate`, then applies the saved rules of `config`."""

    hyphenate: Callable[[memoryview], bytes]  # takes UTF-8 spellings, one per line
    margins: tuple[int, int]
    config: TrainingConfig
    verified_entries: Entries | None = None  # keys and lower-case texts that are verified in other lists
    retaining_tagger: Tagger | None = None  # If set, an old prediction stays as long as it accepts that.
    selection: "PartialPrediction | None" = None  # If set, the other entries stay as they are.

    @classmethod
    def from_hyphenator(cls, hyphenator: Hyphenator, config: TrainingConfig) -> "ListPredictor":
        return cls(hyphenator.hyphenate_utf8, (hyphenator.left, hyphenator.right), config)

    @classmethod
    def from_tagger(cls, tagger: Tagger, config: TrainingConfig, is_continued: bool) -> "ListPredictor":
        """Return the predictor of `tagger`. If `is_continued`, it retains the predictions that it accepts."""
        hyphenate = partial(tagger.hyphenate_utf8, language=config.language)
        return cls(
            hyphenate, (config.left, config.right), config, retaining_tagger=tagger if is_continued else None
        )

    def predict_texts(self, spellings: Strings) -> Strings:
        """Return `spellings` hyphenated, with the saved rules applied."""
        return self._apply_rules(Strings.from_lines(self.hyphenate(spellings.data)))

    def _apply_rules(self, texts: Strings) -> Strings:
        config = self.config
        if not config.rules:
            return texts
        ruled_chunks = (
            apply_saved_rules(config.rules, chunk.tolist(), config.language) for chunk in texts.iter_chunks()
        )
        return Strings.concat(list(map(Strings.from_items, ruled_chunks)))

    def iter_changed_entries(
        self, word_list: WordList, revision: int, statuses: Sequence[Status], progress: ProgressRange
    ) -> Iterator[Entries]:
        """Yield, in blocks, the entries of `word_list` with one of `statuses` whose prediction changes.

        Later blocks are predicted in parallel while the caller stores the earlier ones.
        """
        counts = word_list.counts
        processed_count, total_count = 0, sum(counts[status.name.lower()] for status in statuses)
        for block_size, changed_entries in map_parallel(
            self._predict_block, store.iter_blocks(word_list, revision=revision, statuses=statuses)
        ):
            progress.report_progress(processed_count, total_count)
            processed_count += block_size
            yield changed_entries

    def _predict_block(self, old_entries: Entries) -> tuple[int, Entries]:
        """Return the length of `old_entries`, and the new version of those entries that change."""
        block_size = len(old_entries)
        if self.selection and not (old_entries := old_entries[self.selection.select_rows(old_entries)]):
            return block_size, old_entries
        spellings = extract_spellings(old_entries.get_strings("text"))
        (left_margin, right_margin) = self.margins
        texts = self._retain_predictions(self.predict_texts(spellings), old_entries)
        texts = self._overlay_verified(texts, spellings, old_entries.key)
        new_entries = old_entries.replace(
            text=texts, status=int(Status.PREDICTED), left_margin=left_margin, right_margin=right_margin
        )
        changed_entries = new_entries[new_entries.differs(old_entries)].replace(source_line=None)
        return block_size, with_texts(changed_entries, changed_entries.get_strings("text"))

    def _retain_predictions(self, texts: Strings, old_entries: Entries) -> Strings:
        """Return `texts`, with each prediction of `old_entries` that the tagger and the rules accept."""
        old_texts = old_entries.get_strings("text")
        rows = np.flatnonzero(texts.differs(old_texts) & has_status(old_entries, [Status.PREDICTED]))
        if not self.retaining_tagger or not len(rows):
            return texts
        corpus = encode(lower_texts(old_texts[rows], old_entries.key[rows], self.config.language).data)
        obeys_rules = ~self._apply_rules(old_texts[rows]).differs(old_texts[rows])
        rows = rows[self.retaining_tagger.accepts_lines(corpus) & obeys_rules]
        return texts.replace_rows(rows, old_texts[rows])

    def _overlay_verified(self, texts: Strings, spellings: Strings, keys: Strings) -> Strings:
        """Return `texts` with the breaks from `verified_entries` for any of the sorted `keys` that it has.

        The case of `spellings` is preserved.
        """
        if not (verified := self.verified_entries):
            return texts
        verified = verified[verified.key.bisect(keys[0]) : verified.key.bisect(keys[-1], "right")]
        match_rows = keys.find_rows(verified.key)
        rows, verified_texts = match_rows[match_rows >= 0], verified.get_strings("text")[match_rows >= 0]
        is_cased = spellings[rows].differs(keys[rows])
        cased_texts = Strings.from_items(
            map(insert_breaks, spellings[rows[is_cased]], map(parse_breaks, verified_texts[is_cased]))
        )
        return texts.replace_rows(rows, verified_texts.replace_rows(is_cased, cased_texts))


@dataclass(frozen=True)
class PartialPrediction:
    """Selects the words to predict again: those that `contexts` breaks, and those of `keys`."""

    contexts: Hyphenator
    keys: Strings

    def select_rows(self, entries: Entries) -> Mask:
        """Return the mask of the selected `entries`, and of the bare ones."""
        mask = has_status(entries, [Status.BARE]) | entries.key.is_in(self.keys)
        if self.contexts.patterns:
            mask |= Strings.from_lines(self.contexts.hyphenate_utf8(entries.key.data)).differs(entries.key)
        return mask
