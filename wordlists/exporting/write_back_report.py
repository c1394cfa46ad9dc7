"""The report of a write-back: the changed lines, and the words that were not written."""

from collections.abc import Sequence

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from msgspec import Struct

from wordlists.core.text.spelling import strip_breaks
from wordlists.core.text.strings import Strings
from wordlists.formats.line_buffer import LineBuffer, LineChange

MAX_EXAMPLES = 200
MAX_SKIPPED_SPELLINGS = 10
# The reasons for which a change in the list is not written to the file.
SKIP_MESSAGES = {
    "conflict": gettext_lazy("Not written until their conflicts are resolved"),
    "newer": gettext_lazy("Not written, because the file has newer lines for them; sync it first"),
    "notation": gettext_lazy("Not written, because the changed gap is inside brackets; edit it yourself"),
    "encoding": gettext_lazy("Not added, because they have a letter that the file's encoding lacks"),
}


class SkippedWords(Struct):
    """The words that were not written for one reason: their count, and the first few spellings."""

    count: int = 0
    first: list[str] = []


class WriteBackReport(Struct):
    """The result of a write-back. `changed`, `added` and `removed` count records.

    Job results store it, so the names of its fields and those of `SkippedWords` must not change.
    """

    changed: int = 0
    added: int = 0
    removed: int = 0
    examples: list[LineChange] = []  # the first changes in file order
    left: dict[str, SkippedWords] = {}  # the skipped words, by the keys of SKIP_MESSAGES
    sources: list[str] = []  # other files that new words came from

    @property
    def change_count(self) -> int:
        return self.changed + self.added + self.removed

    @property
    def summary(self) -> str:
        if not self.examples:
            return _("No line has changed.")
        message = _("Lines changed: %(changed)s, added: %(added)s, removed: %(removed)s.")
        return message % {name: f"{getattr(self, name):,}" for name in ("changed", "added", "removed")}

    @property
    def notes(self) -> list[str]:
        notes = [
            f"{SKIP_MESSAGES[reason]} ({words.count:,}): {', '.join(words.first)}"
            + ("…" if words.count > len(words.first) else ".")
            for reason, words in self.left.items()
        ]
        if self.sources:
            notes.append(
                _("New words came from these files, which may be owed credit: %s.") % ", ".join(self.sources)
            )
        return notes

    def record_skipped(self, reason: str, texts: Strings | Sequence[str]) -> None:
        """Report that the words `texts` are not written. `reason` is a key of SKIP_MESSAGES."""
        if texts:
            skipped = self.left.setdefault(reason, SkippedWords())
            skipped.count += len(texts)
            spellings = [*skipped.first, *map(strip_breaks, texts[:MAX_SKIPPED_SPELLINGS])]
            skipped.first = sorted(spellings, key=str.lower)[:MAX_SKIPPED_SPELLINGS]

    def record_changes(self, buffer: LineBuffer) -> None:
        """Set the counts and the examples from the edits in `buffer`."""
        counts = buffer.count_changes()
        self.changed, self.added, self.removed = counts["changed"], counts["added"], counts["removed"]
        self.examples = buffer.find_first_changes(MAX_EXAMPLES)
