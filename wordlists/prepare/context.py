"""The context that a preparation operation runs in, and the report that it fills.

An operation is a generator. It takes a PreparationContext and its form's arguments, records each word's
outcome in `context.report`, and yields the changed entries in blocks, in code-point order. It writes nothing
itself.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from heapq import nlargest
from operator import attrgetter

import numpy as np
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from msgspec import Struct

from hyphsite import jobs
from wordlists import store
from wordlists.core.blocks import Block, Entries
from wordlists.core.entries import Entry
from wordlists.models import Upload, WordList

MAX_EXAMPLE_COUNT = 30
get_frequency = attrgetter("frequency")

OUTCOME_LABELS = {
    "removed": gettext_lazy("removed"),
    "added": gettext_lazy("added"),
    "moved": gettext_lazy("set aside"),
    "weighted": gettext_lazy("given another weight"),
    "multiplied": gettext_lazy("given a multiple of their own weight"),
    "settled": gettext_lazy("resolved"),
    "corrected": gettext_lazy("corrected"),
    "conflicts": gettext_lazy("left in conflict"),
    "shared": gettext_lazy("combined from several lists"),
    "single": gettext_lazy("taken from one list"),
    "kept": gettext_lazy("kept as they are"),
    "uncounted": gettext_lazy("left alone: no frequency is known"),
    "decided": gettext_lazy("left alone: a person decided"),
    "listed": gettext_lazy("already listed"),
}

BlockIterator = Iterator[Entries]


class ExampleEntry(Struct):
    """An entry that the report shows as an example of an outcome."""

    entry: Entry
    before: list[str] = []  # its previous hyphenations


class OutcomeGroup(Struct):
    """The number of words with one outcome, and examples of them."""

    count: int = 0
    examples: list[ExampleEntry] = []  # the most frequent words, where an error matters most


class PreparationReport(Struct):
    """The outcomes of an operation. The field names are stored in `Preparation.report`."""

    outcomes: dict[str, OutcomeGroup] = {}
    notes: list[str] = []
    changes: int = 0  # the number of entries to write
    error: str = ""  # if the operation failed; the other fields are then empty

    def record_outcome(
        self, outcome_name: str, entries: Entries | list[Entry], before: Sequence[str] = ()
    ) -> None:
        """Count `entries` under `outcome_name`, and keep the most frequent as examples.

        `before` has their previous hyphenations.
        """
        if not entries:
            return
        outcome = self.outcomes.setdefault(outcome_name, OutcomeGroup())
        outcome.count += len(entries)
        examples = outcome.examples
        frequency_threshold = examples[-1].entry.frequency if len(examples) == MAX_EXAMPLE_COUNT else -1
        if isinstance(entries, Block):
            frequencies = entries.get_numbers("frequency")
            rows = np.flatnonzero(frequencies > frequency_threshold)
            order = np.argsort(-frequencies[rows], kind="stable")[:MAX_EXAMPLE_COUNT]
            entries = entries[rows[order]].tolist()
        if new_examples := [
            ExampleEntry(entry, list(before)) for entry in entries if entry.frequency > frequency_threshold
        ]:
            examples[:] = nlargest(
                MAX_EXAMPLE_COUNT, examples + new_examples, lambda example: example.entry.frequency
            )

    @property
    def counts(self) -> dict[str, int]:
        """The word count of each outcome that occurred, in the order of OUTCOME_LABELS."""
        return {name: self.outcomes[name].count for name in OUTCOME_LABELS if name in self.outcomes}

    @property
    def rows(self) -> list[tuple[str, object, OutcomeGroup]]:
        """The name, label and group of each outcome that occurred."""
        return [(name, OUTCOME_LABELS[name], self.outcomes[name]) for name in self.counts]

    @property
    def summary(self) -> str:
        phrases = [f"{count:,} {OUTCOME_LABELS[name]}" for name, count in self.counts.items()]
        return "; ".join(phrases) or _("no words")


@dataclass
class PreparationContext:
    """The inputs of an operation on `word_list` at `revision`, and the report that it fills."""

    word_list: WordList
    revision: int
    report: PreparationReport = field(default_factory=PreparationReport)
    upload: Upload | None = None
    new_list: WordList | None = None  # the list that the operation fills, if it creates one
    source_id: int = 0  # the id of the upload's Source
    cited_source_ids: set[int] = field(default_factory=set)  # of words copied from other lists

    def iter_blocks(self, *, conflicts: bool = False) -> BlockIterator:
        """Iterate over the blocks of `word_list`. With `conflicts`, only the entries in conflict are read."""
        return iter_blocks_with_progress(self.word_list, self.revision, conflicts=conflicts)


def iter_blocks_with_progress(
    word_list: WordList, revision: int, *, conflicts: bool = False
) -> BlockIterator:
    """Yield the blocks of `word_list` at `revision`, and report the job's progress.

    With `conflicts`, they have only the entries in conflict.
    """
    message = _("Going through %(name)s") % {"name": word_list.name}
    processed_count, total_count = 0, word_list.counts["conflicts" if conflicts else "total"]
    for entries in store.iter_blocks(word_list, revision=revision, conflicts=conflicts):
        processed_count += len(entries)
        jobs.report_progress(message, processed_count / max(total_count, processed_count))
        yield entries
