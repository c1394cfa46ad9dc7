"""Editing a `.dic` file so that libhyphen's output changes only as the edited patterns specify.

At each letter libhyphen applies only the longest *state* that ends there: a pattern's letters, or a prefix of
them. So a new pattern must also be merged into every state that ends with it, and each new state must repeat
the digits of the shorter state that it shadows. Adding `banx1` beside `a1n` also requires the line `ba1n`.
"""

from typing import NamedTuple

from hyphsite.errors import InputError
from patterns.engine.pattern_table import (
    Digits,
    PatternTable,
    compute_suffix_digits,
    join_pattern,
    split_pattern,
)
from patterns.formats.libhyphen import MAX_LINE_BYTES, parse_dic, resolve_codec
from patterns.formats.pattern_file import collect_prefixes, format_excerpt


def remove_copied_digits(table: PatternTable, changes: PatternTable) -> PatternTable:
    """Return the states of `table` that copy a digit that `changes` lowers, with that digit zeroed."""
    lowered: PatternTable = {}
    for letters, new_digits in changes.items():
        old_digits = table.get(letters, new_digits)
        removed_digits = {
            gap - len(old_digits): digit for gap, digit in enumerate(old_digits) if new_digits[gap] < digit
        }
        for state in (state for state in table if state.endswith(letters)) if removed_digits else ():
            digits = lowered.get(state, table[state])
            lowered[state] = tuple(
                digit * (digit != removed_digits.get(gap - len(digits))) for gap, digit in enumerate(digits)
            )
    return lowered


class DicState(NamedTuple):
    """The digits and the optional spelling change that libhyphen applies in one state."""

    digits: Digits
    respelling: str = ""  # What follows the `/`.


class DicEditor:
    """Edits the patterns of one level of a `.dic` file."""

    def __init__(self, data: bytes, name: str, *, joints: bool = False) -> None:
        """Parse `data` to edit its second level or, if `joints` is true, its first."""
        dic = parse_dic(data, name)
        self.lines = data.splitlines(keepends=True)
        self.encoding = resolve_codec(dic.encoding, name).lower()
        self.splits_at_apostrophes = dic.splits_at_apostrophes
        lines_by_number = dic.joints if joints else dic.patterns
        self._last_line_number = max(lines_by_number, default=len(self.lines))
        self._line_numbers: dict[str, list[int]] = {}
        self._original_states: dict[str, DicState] = {}
        for line_number, line in lines_by_number.items():
            pattern, _, respelling = line.partition("/")
            letters, digits = split_pattern(pattern)
            self._line_numbers.setdefault(letters, []).append(line_number)
            self._original_states[letters] = DicState(digits, respelling)
        self.states = dict(self._original_states)
        self._prefixes = collect_prefixes(self.states)

    def set_patterns(self, changes: PatternTable) -> None:
        """Set the digits of each pattern in `changes`. All zeros remove the pattern."""
        table = {letters: state.digits for letters, state in self.states.items()}
        lowered = remove_copied_digits(table, changes)
        table |= lowered
        for letters, digits in lowered.items():
            # A removed digit may have shadowed the digit of a shorter pattern.
            state, inherited_digits = self.states[letters], compute_suffix_digits(table, letters)
            gaps = zip(state.digits, digits, inherited_digits, strict=True)
            self.states[letters] = state._replace(
                digits=tuple(new if new == old else inherited for old, new, inherited in gaps)
            )
        self.add_patterns({letters: digits for letters, digits in changes.items() if any(digits)})

    def add_patterns(self, patterns: PatternTable) -> None:
        """Merge `patterns` into every state that ends with one of them, and add missing prefix states."""
        new_prefixes = collect_prefixes(patterns) - self._prefixes
        self.states |= {letters: self._resolve_state(letters) for letters in new_prefixes}
        self._prefixes |= new_prefixes
        suffixes = tuple(patterns)
        for letters in (letters for letters in self._prefixes if letters.endswith(suffixes)):
            state = self._resolve_state(letters)
            digits = tuple(map(max, state.digits, compute_suffix_digits(patterns, letters)))
            self.states[letters] = state._replace(digits=digits)

    def compute_levels(self, word: str) -> list[int]:
        """Return libhyphen's digit on each gap of `.word.`."""
        dotted = f".{word}."
        levels = [0] * (len(dotted) + 1)
        for end in range(1, len(dotted) + 1):
            levels[: end + 1] = map(max, levels, self._resolve_state(dotted[:end]).digits)
        return levels

    def serialise(self, in_place: bool) -> bytes:
        """Return the edited file.

        Unless `in_place`, a changed pattern is appended, since a later line replaces one with the same
        letters. Raises InputError if a line exceeds MAX_LINE_BYTES.
        """
        lines, added_lines = list(self.lines), []
        newline = next((line[len(line.rstrip(b"\r\n")) :] for line in lines), b"") or b"\n"
        for letters, state in sorted(self.states.items()):
            if state == self._original_states.get(letters, DicState((0,) * len(state.digits))):
                continue
            line = self._encode_line(letters, state) + newline if any(state.digits) else b""
            if letters in self._line_numbers and (in_place or not line):
                for line_number in self._line_numbers[letters]:
                    lines[line_number - 1], line = line, b""
            elif line:
                added_lines.append((letters, line))
        end = self._last_line_number
        if added_lines and lines[end - 1] and not lines[end - 1].endswith((b"\n", b"\r")):
            # The last line has no terminator. It stays unchanged unless a new line must follow it.
            if (
                end > 1
                and self._line_numbers
                and all(end not in self._line_numbers.get(key, ()) for key, _ in added_lines)
            ):
                end -= 1
            else:
                lines[end - 1] += newline
        return b"".join([*lines[:end], *(line for _letters, line in added_lines), *lines[end:]])

    def _encode_line(self, letters: str, state: DicState) -> bytes:
        text = join_pattern(letters, state.digits) + f"/{state.respelling}" * bool(state.respelling)
        line = text.encode(self.encoding)
        if len(line) > MAX_LINE_BYTES:
            raise InputError(
                f"libhyphen cannot read {format_excerpt(text)}: a line may have {MAX_LINE_BYTES} bytes."
            )
        return line

    def _resolve_state(self, text: str) -> DicState:
        """Return the state that libhyphen applies after reading `text`, padded to the length of `text`."""
        start = next((start for start in range(len(text)) if text[start:] in self._prefixes), len(text))
        letters = text[start:]
        digits, respelling = self.states.get(letters) or DicState((0,) * (len(letters) + 1))
        if respelling and start:
            change, *numbers = respelling.split(",")
            change_start, change_length = (
                numbers[:2] if len(numbers) > 1 else ("1", str(len(letters.strip("."))))
            )
            if change_start.isdecimal():
                respelling = f"{change},{int(change_start) + start - text.startswith('.')},{change_length}"
        return DicState((0,) * start + digits, respelling)
