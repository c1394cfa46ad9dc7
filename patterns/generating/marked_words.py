"""Words whose breaks have kinds, as the generators read them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from patterns.engine.corpus import LISTED, Corpus
from patterns.engine.kernels import Array
from wordlists.core.text.breaks import Break, has_kinds, parse_marked_text

# A list does not mark a kind if its rate is below this fraction of the highest rate of any list.
MIN_RELATIVE_MARK_RATE = 0.1


def is_joint(break_: Break) -> bool:
    """Return whether `break_` is a joint of a compound that appears in the plain text."""
    return break_.is_in_text and "=" in break_.marks


def is_preferred(break_: Break) -> bool:
    """Return whether `break_` appears in the plain text, and is a joint or the boundary of an affix."""
    return break_.is_in_text and break_.strength >= 3


@dataclass(frozen=True, eq=False)
class MarkedWords:
    """A corpus, with the marked text of each line."""

    texts: Sequence[str]  # Marked or plain, in lower case: one for each line of the corpus.
    corpus: Corpus
    list_ids: Array | None = None  # The id of each line's list.

    @cached_property
    def breaks(self) -> dict[int, list[Break]]:
        """The breaks of each line that has kinds, by line index."""
        return {line: parse_marked_text(text)[1] for line, text in enumerate(self.texts) if has_kinds(text)}

    def count_breaks(self, predicate: Callable[[Break], bool]) -> int:
        """Return the number of breaks that satisfy `predicate`, in the lines that have kinds."""
        return sum(predicate(break_) for breaks in self.breaks.values() for break_ in breaks)

    def filter_breaks(self, predicate: Callable[[Break], bool]) -> Corpus:
        """Return the corpus with only the breaks that satisfy `predicate`.

        The unmarked lines of a list that does not mark such breaks get weight 0.
        """
        corpus = self.corpus
        matches = [
            (line, break_.gap)
            for line, breaks in self.breaks.items()
            for break_ in breaks
            if predicate(break_)
        ]
        lines, gaps = np.array(matches, np.int64).reshape(-1, 2).T
        positions = corpus.line_starts[lines] + gaps
        marks = corpus.marks & ~np.uint8(LISTED)
        marks[positions] = corpus.marks[positions]
        corpus = replace(corpus, marks=marks)
        if self.list_ids is None:
            return corpus
        is_marked = np.bincount(lines, minlength=corpus.line_count) > 0
        _ids, list_indices = np.unique(self.list_ids, return_inverse=True)
        mark_rates = np.bincount(list_indices, is_marked) / np.bincount(list_indices)
        return corpus.weighted(
            is_marked | (mark_rates >= MIN_RELATIVE_MARK_RATE * mark_rates.max())[list_indices]
        )
