"""The import report: the outcome of each line of a file."""

import math
from bisect import insort
from collections.abc import Callable, Iterable, Mapping, Sequence

import msgspec
import numpy as np
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from msgspec import Struct

from wordlists.core.text.strings import Mask, Rows, Strings
from wordlists.formats.word_blocks import WordBlock
from wordlists.importing.parsed_file import ParsedFile

MAX_EXAMPLES = 100
MAX_WORDS_IN_NOTE = 20

# The outcomes of a line, with their labels in `ImportReport.summary`, which the command prints.
OUTCOME_LABELS = {
    "added": gettext_lazy("added"),
    "changed": gettext_lazy("changed"),
    "known": gettext_lazy("already listed"),
    "repeated": gettext_lazy("repeated"),
    "conflicts": gettext_lazy("in conflict"),
    "refused": gettext_lazy("refused"),
    "skipped": gettext_lazy("skipped"),
}


class ExampleLine(Struct):
    """A line that the report shows. `line` is its line number, or 0 for a removed word."""

    line: int
    text: str
    other: str = ""  # the list's text for the word, or the reason for rejecting or skipping the line


class ImportReport(Struct):
    """The count and the first example lines for each outcome. The counts add up to `lines` + `further`.

    The field names, here and in `ExampleLine`, are JSON keys of the API and of `PendingImport.report`.
    """

    format: str
    notes: list[str]
    counts: dict[str, int] = msgspec.field(default_factory=lambda: dict.fromkeys(OUTCOME_LABELS, 0))
    examples: dict[str, list[ExampleLine]] = msgspec.field(
        default_factory=lambda: {name: [] for name in OUTCOME_LABELS}
    )
    change: int | None = None
    lines: int = 0
    further: int = 0  # the words or hyphenations after the first of each line
    skipped: dict[str, int] = {}  # by reason
    returned: int = 0  # lines that only repeat an exported prediction or outdated hyphenation
    # Words that a newer version of the file no longer has. They have no lines, so they are not in `counts`.
    removed: int = 0
    contested: int = 0  # these remain as conflicts, because they were decided in the list
    removals: list[ExampleLine] = []

    @classmethod
    def from_file(cls, file: ParsedFile) -> "ImportReport":
        """Return a report with the rejected, skipped and repeated lines that were found in `file`."""
        stats = file.stats
        report = cls(file.format, list(file.notes), lines=stats.line_count, further=stats.extra_word_count)
        for rejected_line in stats.rejected_lines:
            report.record_line("refused", rejected_line.line, rejected_line.text, rejected_line.reason)
        for reason, skipped in sorted(stats.skipped_by_reason.items(), key=lambda item: -item[1].count):
            report.skipped[reason] = skipped.count
            report.examples["skipped"] += [ExampleLine(*line, reason) for line in skipped.examples]
        report.counts |= {"repeated": stats.repeat_count, "skipped": sum(report.skipped.values())}
        return report

    def record_line(self, outcome: str, line_number: int, text: str, other: str = "") -> None:
        """Count one line under `outcome`, and keep it if it is among the first MAX_EXAMPLES in the file."""
        self.counts[outcome] += 1
        examples = self.examples[outcome]
        # Words arrive in key order, so a low line number may arrive at any time.
        if len(examples) < MAX_EXAMPLES or line_number < examples[-1].line:
            insort(examples, ExampleLine(line_number, text, other), key=lambda example: example.line)
            del examples[MAX_EXAMPLES:]

    def record_removals(self, texts: Strings, *, contested: bool = False) -> None:
        """Count the words with `texts`, which the file no longer has.

        They are `contested` if they remain in the list as conflicts.
        """
        example_count = max(MAX_EXAMPLES - (self.contested if contested else len(self.removals)), 0)
        reason = _("decided here, so now in conflict") * contested
        self.removals += [ExampleLine(0, text, reason) for text in texts[:example_count]]
        self.removed += len(texts) * (not contested)
        self.contested += len(texts) * contested

    def record_lines(
        self,
        outcome: str,
        words: WordBlock,
        mask: Mask,
        build_examples: Callable[[Rows], Iterable[ExampleLine]],
    ) -> None:
        """Count the `words` in `mask` under `outcome`.

        `build_examples` gets only the rows that may become examples.
        """
        examples, line_numbers = self.examples[outcome], words.get_numbers("line")
        example_rows = np.flatnonzero(
            mask & (line_numbers < (examples[-1].line if len(examples) == MAX_EXAMPLES else math.inf))
        )
        example_rows = example_rows[np.argsort(line_numbers[example_rows], kind="stable")[:MAX_EXAMPLES]]
        self.counts[outcome] += int(mask.sum()) - len(example_rows)
        for example in build_examples(example_rows) if len(example_rows) else ():
            self.record_line(outcome, example.line, example.text, example.other)

    def record_case_variants(self, variants_by_line: Mapping[int, Sequence[str]]) -> None:
        """Add a note on case variants such as `Po-lish` and `pol-ish`, because one may be an error."""
        if not variants_by_line:
            return
        descriptions = [
            _("%(variants)s (line %(line)d)") % {"variants": " / ".join(variants_by_line[line]), "line": line}
            for line in sorted(variants_by_line)[:MAX_WORDS_IN_NOTE]
        ]
        if len(variants_by_line) > len(descriptions):
            descriptions.append(_("and others, which a CSV export shows under “other readings”"))
        message = _(
            "Words that are broken in one way with a capital and in another without: %(count)s. "
            "They keep both hyphenations, so check that neither is an error: %(words)s."
        )
        self.add_note(message % {"count": f"{len(variants_by_line):,}", "words": ", ".join(descriptions)})

    def add_note(self, note: str) -> None:
        """Append `note`, unless the report already has it."""
        if note not in self.notes:
            self.notes.append(note)

    @property
    def summary(self) -> str:
        parts = [f"{count:,} {OUTCOME_LABELS[name]}" for name, count in self.counts.items() if count]
        removals = {_("removed"): self.removed, _("removed from the file but in conflict"): self.contested}
        parts += [f"{count:,} {label}" for label, count in removals.items() if count]
        return ", ".join(parts) or _("no words")

    @property
    def skipped_lines(self) -> list[tuple[str, int, list[ExampleLine]]]:
        """(reason, line count, example lines) for each reason for skipping."""
        examples = self.examples["skipped"]
        return [
            (reason, count, [example for example in examples if example.other == reason])
            for reason, count in self.skipped.items()
        ]
