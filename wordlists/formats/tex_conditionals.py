"""Blanking the text that TeX skips: false conditional branches, and everything after the end of input.

The readers of both words and patterns use it.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

_CONTROL_SEQUENCE = r"\\(?:[A-Za-z@]++|.)"
_TOKEN = re.compile(
    r"%[^\r\n]*"
    # These name a command without executing it.
    rf"|\\let\s*{_CONTROL_SEQUENCE}\s*=?\s*{_CONTROL_SEQUENCE}|\\newif\s*{_CONTROL_SEQUENCE}"
    # TeX reads the line of an `\endinput` to its end.
    r"|(?P<end>\\endinput\b(?=(?P<rest>[^\r\n]{,1000}))|\\end\s*\{document\})"
    # `\iff` is a mathematical symbol. Macros such as `\ifthenelse{` have no `\fi`.
    r"|(?P<condition>\\if(?:true\b|false\b|(?!f\b)[A-Za-z@]*+(?!\{)))"
    rf"|{_CONTROL_SEQUENCE}|[{{}}]"
)
_CONSTANT_CONDITIONS = {"\\iftrue": True, "\\iffalse": False}


class _ConditionalBranch(NamedTuple):
    """The text after an `\\if…` or an `\\else`. None means that the value is unknown without running TeX."""

    opening: re.Match[str]
    is_true: bool | None
    is_reached: bool | None

    @property
    def is_read(self) -> bool | None:
        return False if False in (self.is_true, self.is_reached) else self.is_true and self.is_reached


def blank_skipped_text(text: str, selected_branch: str = "") -> str:
    """Return `text` with spaces for the characters that TeX skips, so offsets and line numbers are preserved.

    Of a conditional that has an unknown value and two branches, `selected_branch` ("if" or "else") is kept.
    Any other value keeps both.
    """
    chunks, position = [], 0
    for start, end in sorted(_iter_skipped_spans(text, selected_branch)):
        if end > position:
            start = max(start, position)
            chunks += [text[position:start], re.sub(r"[^\r\n]", " ", text[start:end])]
            position = end
    return "".join([*chunks, text[position:]])


def _iter_skipped_spans(text: str, selected_branch: str) -> Iterator[tuple[int, int]]:
    """Yield the (start, end) offsets of the spans that TeX skips. They are unsorted, and may overlap."""
    branches: list[_ConditionalBranch] = []
    depth = 0  # of braces
    for token in _TOKEN.finditer(text):
        branch = branches[-1] if branches else _ConditionalBranch(token, True, True)
        if token["condition"]:
            branches.append(_ConditionalBranch(token, _CONSTANT_CONDITIONS.get(token[0]), branch.is_read))
        elif token[0] in {"\\else", "\\fi"} and branches:
            branches.pop()
            if branch.is_true is not None:
                yield branch.opening.span() if branch.is_true else (branch.opening.start(), token.start())
                yield token.span()
            elif (selected_branch, "\\else") in (("else", token[0]), ("if", branch.opening[0])):
                yield branch.opening.start(), token.end()
            if token[0] == "\\else":
                branches.append(
                    _ConditionalBranch(
                        token, None if branch.is_true is None else not branch.is_true, branch.is_reached
                    )
                )
        elif token[0] in "{}" and branch.is_read is not False:
            depth += 1 if token[0] == "{" else -1
        # Inside braces, the end of input may belong to a macro that is never expanded.
        elif token["end"] and branch.is_read and depth <= 0:
            yield token.end() + len(token["rest"] or ""), len(text)
            return
