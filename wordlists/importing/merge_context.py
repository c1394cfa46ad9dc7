"""The inputs and the report that all steps of one merge of a file share."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from wordlists.core.blocks import (
    Entries,
    get_marked_texts,
    has_status,
)
from wordlists.core.entries import Status
from wordlists.core.text.strings import Mask, Rows
from wordlists.core.three_way import ThreeWayMerge
from wordlists.formats.word_blocks import WordBlock
from wordlists.importing.edited_exports import (
    PastExport,
    validate_prediction_origin,
)
from wordlists.importing.parsed_file import ParsedFile
from wordlists.importing.report import ExampleLine, ImportReport
from wordlists.importing.settings import ImportSettings
from wordlists.importing.sources import ImportSources
from wordlists.models import WordList
from wordlists.review.decisions.propagation import Propagation


@dataclass
class MergeContext:
    """One merge of `file` into `word_list` at `revision`. A concurrent decision causes a second one."""

    word_list: WordList
    revision: int
    file: ParsedFile
    settings: ImportSettings
    sources: ImportSources
    export: PastExport | None  # the export that `file` repeats
    propagation: Propagation
    report: ImportReport
    # By the number of the line that added the last variant.
    case_variants: dict[int, list[str]] = field(default_factory=dict)

    def select_relevant_exports(self, exported: Entries) -> Entries:
        """Return the rows of `exported`, a block of `export`, that a line may repeat with no effect."""
        if self.file.layout.marks_approval:  # approving an exported prediction is new information
            exported = exported[~has_status(exported, [Status.PREDICTED])]
        if self.export and self.export.word_list.project != self.word_list.project:
            # Another project's verified hyphenations are new information for this one.
            return exported[has_status(exported, [Status.PREDICTED])]
        return exported

    def validate_prediction_origin(self) -> None:
        """Raise `AmbiguousInputError` unless a line that repeats a prediction is known to be a copy."""
        assert self.export
        validate_prediction_origin(self.export, self.word_list, self.settings)

    def record_clean_rows(self, merge: ThreeWayMerge, is_clean: Mask, words: WordBlock) -> None:
        """Report the rows of `merge` in `is_clean`. `words` are the lines of its keys."""
        key_rows = merge.keys.find_rows(words.key)

        def build_examples(rows: Rows) -> Iterator[ExampleLine]:
            for word, old in zip(words[rows], merge.current[key_rows[rows]], strict=True):
                yield ExampleLine(word.line, word.marked_text, old.marked_text)

        was_listed = merge.current.has_value("status")
        for outcome, mask in ("added", ~was_listed), ("changed", was_listed):
            self.report.record_lines(outcome, words, (is_clean & mask)[key_rows], build_examples)
        self.report.record_removals(
            get_marked_texts(merge.current[is_clean & ~merge.merged.has_value("status")])
        )
