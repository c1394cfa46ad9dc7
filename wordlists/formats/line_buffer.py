"""The lines of a user's file and the pending edits to them. Every other byte is preserved."""

import re
from collections import Counter
from collections.abc import Iterator
from heapq import nsmallest
from itertools import chain
from operator import attrgetter
from typing import NamedTuple

import numpy as np
import webencodings

from hyphsite.errors import InputError
from wordlists.core.text.strings import Mask, Rows, Strings

# In `LineBuffer.endings`, every ending includes a line feed, so a lone carriage return needs a substitute.
_LONE_RETURN = "\r\r\n"
_NON_ENDING_BYTES = bytes(set(range(256)) - set(b"\r\n"))


class LineChange(NamedTuple):
    """One edited record. `old` is empty for an insertion, and `new` for a deletion."""

    line: int  # the line number in the old file; for an insertion, that of the adjacent word
    old: str
    new: str


class LineChanges(NamedTuple):
    """The fields of `LineChange` as columns, for records of one line."""

    line_numbers: Rows
    old: Strings
    new: Strings

    def iter_first(self, count: int) -> Iterator[LineChange]:
        """Return the `count` changes with the lowest line numbers."""
        rows = np.argsort(self.line_numbers, kind="stable")[:count]
        return map(LineChange, self.line_numbers[rows].tolist(), self.old[rows], self.new[rows])


class LineBuffer:
    """The lines of the file `data`, numbered from 1. Edits do not change `lines` or their numbers."""

    def __init__(self, data: bytes, encoding: str) -> None:
        self.data, self.encoding = data, encoding or "utf-8"
        text, detected_encoding = webencodings.decode(data, self.encoding, errors="strict")
        self.codec, self.has_final_newline = detected_encoding.codec_info, text.endswith(("\r", "\n"))
        content = re.sub("\r(?!\n)", _LONE_RETURN, text).encode()
        if not self.has_final_newline:
            content += match[0] if (match := re.search(b"\r*\n", content)) else b"\n"
        self.lines = Strings.from_lines(content.replace(b"\r", b""))
        self.endings = Strings.from_lines(content.translate(None, _NON_ENDING_BYTES))
        self.record_changes: dict[int, LineChange] = {}  # by line number; a record may have several lines
        self.replacements: list[LineChanges] = []
        self.insertions: list[tuple[LineChanges, Rows]] = []  # with the number of each preceding line

    def get_line(self, line_number: int) -> str:
        """Return the original line `line_number`, without its line ending."""
        return self.lines[line_number - 1]

    def replace_record(self, change: LineChange) -> None:
        """Apply `change`, which keeps the number of lines of its record or deletes all of them."""
        if change.new != change.old:
            self.record_changes[change.line] = change

    def replace_lines(self, line_numbers: Rows, new_lines: Strings) -> None:
        """Replace the lines with `line_numbers`. An empty one of `new_lines` deletes its line."""
        self.replacements.append(LineChanges(line_numbers, self.lines[line_numbers - 1], new_lines))

    def insert_lines(self, adjacent_numbers: Rows, preceding_numbers: Rows, new_lines: Strings) -> None:
        """Insert `new_lines` after the lines `preceding_numbers`, and report them at `adjacent_numbers`."""
        changes = LineChanges(adjacent_numbers, Strings.make_blank(len(new_lines)), new_lines)
        self.insertions.append((changes, preceding_numbers))

    def can_encode(self, texts: Strings) -> Mask:
        """Return the mask of the `texts` that the file's encoding can represent."""
        return ~texts.differs(
            texts.map_lines(lambda lines: self.codec.decode(self.codec.encode(lines, "ignore")[0])[0])
        )

    def count_changes(self) -> Counter[str]:
        """Return the numbers of "changed", "added" and "removed" records."""
        counts = Counter("changed" if change.new else "removed" for change in self.record_changes.values())
        for changes in self.replacements:
            changed_count = int(changes.new.nonempty_mask.sum())
            counts.update(changed=changed_count, removed=len(changes.new) - changed_count)
        counts.update(added=sum(len(changes.new) for changes, _numbers in self.insertions))
        return counts

    def find_first_changes(self, count: int) -> list[LineChange]:
        """Return the first `count` changes in file order."""
        batches = [*self.replacements, *(changes for changes, _numbers in self.insertions)]
        changes = chain(self.record_changes.values(), *(batch.iter_first(count) for batch in batches))
        return nsmallest(count, changes, key=attrgetter("line"))

    def to_bytes(self, *, has_count_line: bool) -> bytes:
        """Return the edited file. With `has_count_line`, the number of records in its first line is updated.

        Raise `InputError` if its encoding cannot reproduce the original bytes.
        """
        counts = self.count_changes()
        if not counts.total():
            return self.data
        reencoded = self.codec.encode(webencodings.decode(self.data, self.encoding)[0])[0]
        if not self.data.endswith(reencoded):
            raise InputError(f"it cannot be written again in {self.codec.name}; save it as UTF-8")
        byte_order_mark = self.data[: len(self.data) - len(reencoded)]
        del reencoded
        text = self._apply_edits().lines.replace(_LONE_RETURN, "\r")
        if has_count_line:
            delta = counts["added"] - counts["removed"]
            text = re.sub("[0-9]+", lambda match: str(max(int(match[0]) + delta, 1)), text, count=1)
        text = text if self.has_final_newline else text.removesuffix("\n").removesuffix("\r")
        return byte_order_mark + bytes(self.codec.encode(text)[0])

    def _apply_edits(self) -> Strings:
        """Return the edited lines, with their endings."""
        is_kept, text_by_row = np.ones(len(self.lines), bool), dict[int, str]()
        for line_number, old, new in self.record_changes.values():
            is_kept[line_number - 1 : line_number + old.count("\n")] = bool(new)
            text_by_row.update(enumerate(new.split("\n"), line_number - 1))
        for changes in self.replacements:
            is_kept[changes.line_numbers - 1] = changes.new.nonempty_mask
        rows = np.concatenate(
            [np.fromiter(text_by_row, np.intp), *(changes.line_numbers - 1 for changes in self.replacements)]
        )
        texts = Strings.concat(
            [Strings.from_items(text_by_row.values()), *(changes.new for changes in self.replacements)]
        )
        parts = [Strings.join_columns([self.lines.replace_rows(rows, texts), self.endings])[is_kept]]
        if not self.insertions:
            return parts[0]
        positions = [np.flatnonzero(is_kept) + 1]
        for changes, preceding_numbers in self.insertions:
            parts.append(
                Strings.join_columns([changes.new, self.endings[np.zeros(len(changes.new), np.intp)]])
            )
            positions.append(preceding_numbers)
        return Strings.concat(parts)[np.argsort(np.concatenate(positions), kind="stable")]
