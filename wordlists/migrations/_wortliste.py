"""The wortliste parser of release 0.2.0, reduced to what migration 0012 needs. Never change its results.

It validates only the notation of kinds: the importer of release 0.1.0 accepted the rest of each stored line.
"""

import re
import unicodedata
from typing import Any, NamedTuple

FIELD_NUMBERS = {"reformed": (7, 5, 4, 2), "traditional": (6, 5, 3, 2), "swiss": (8, 6, 5, 3, 2)}
KIND_SIGN = re.compile("[<>=~.{/}]")
MARKS_TABLE = str.maketrans(dict.fromkeys("*‧|‐\u00ad", "-") | {"‑": "--"})
INVISIBLE = "\ufeff\u200b\u200e\u200f\u2060\u202a\u202b\u202c\x1a"
UNSUPPORTED_CHANGE = re.compile(
    r"\{(?![^-=<>·.{}/]*/[^-=<>·.{}]*[-=<>·][-=<>·.]*[^-=<>·.{}]*\})([^{}/]*)/[^{}]*\}"
)
CHANGE = re.compile(r"\{([^{}/]*)/[^{}]*\}")
TOKEN = re.compile(r"([-<>=~.]+)|\{([^/]*)/([^-<>=~.]*)([-<>=~.]+)([^}]*)\}|([^-<>=~.{]+)")


class Break(NamedTuple):
    """A break at `gap`. If it has a `change`, those two strings replace `spelling[start:end]`."""

    gap: int
    marks: str
    start: int
    end: int
    change: tuple[str, str] | None = None


def derive_marked(line: str, text: str, options: dict[str, Any]) -> str:
    """Return `text` with the kinds of breaks in `line`, or "" if it has none. `options` are a source's."""
    field = parse_field(line, options)
    if not KIND_SIGN.search(field) or re.search(r"-[<>=~]|[<>=~.]-|--\.", field):
        return ""
    (letters, breaks), (spelling, plain_breaks) = parse_marked_text(field), parse_marked_text(text)
    gaps = {break_.gap for break_ in breaks if 0 < break_.gap < len(letters)}
    if len(gaps) < len(breaks) or fold_case(letters, options) != fold_case(spelling, options):
        return ""
    if letters != spelling:
        breaks = transfer_breaks(breaks, letters, spelling)
    marked, position = "", 0
    for _gap, marks, start, end, change in apply_plain_gaps(breaks, {break_.gap for break_ in plain_breaks}):
        notation = f"{{{spelling[start:end]}/{change[0]}{marks}{change[1]}}}" if change else marks
        marked, position = marked + spelling[position:start] + notation, end
    marked = (marked + spelling[position:]).replace("\0", "--")
    return marked if KIND_SIGN.search(marked) else ""


def parse_field(line: str, options: dict[str, Any]) -> str:
    """Return the field of `line` for the orthography in `options` as a marked text, or "" if it is empty."""
    fields = dict(enumerate(map(str.strip, line.partition("#")[0].split(";")), 1))
    candidates = (
        fields.get(number, "") for number in FIELD_NUMBERS[options.get("orthography") or "reformed"]
    )
    field = next((field for field in candidates if not re.fullmatch("(-[0-9]-)?", field)), "")
    ignores_dots = options.get("middle_dot") == "none"

    def normalise_marks(run: re.Match[str]) -> str:
        signs = re.sub("[·.]", "", run[0])
        signs = signs.replace("-", "~") if len(signs) > 1 else signs or "-"
        return "" if ignores_dots and "·" in run[0] else signs + "." * run[0].count(".")

    if "/" in field:
        field = re.sub(
            r"\[([^][/]*)/[^][]*\]", lambda match: re.sub("[-=<>·.]", "", CHANGE.sub(r"\1", match[1])), field
        )
        field = UNSUPPORTED_CHANGE.sub(r"\1", field)
        field = CHANGE.sub(lambda match: match[1] if ignores_dots and "·" in match[0] else match[0], field)
    field = re.sub(r"\s+%.*", "", re.sub("[-=<>·.]{2,}|[·.]", normalise_marks, field)).strip(INVISIBLE + " ")
    return unicodedata.normalize("NFC", field).translate(MARKS_TABLE).replace("---", "--")


def parse_marked_text(marked: str) -> tuple[str, list[Break]]:
    """Return the spelling of `marked`, with NUL for each real hyphen, and its breaks."""
    spelling, breaks = "", []
    for run, old, before, marks, after, letters in TOKEN.findall(marked.replace("--", "\0")):
        start, end = len(spelling), len(spelling + old)
        if run or marks:
            change = (before, after) if marks else None
            breaks.append(Break(max(start, end - len(after)), run or marks, start, end, change))
        spelling += old + letters
    return spelling, breaks


def fold_case(spelling: str, options: dict[str, Any]) -> str:
    """Return `spelling` without hyphens, in the lower case of the language in `options`."""
    if re.match("(tr|az|crh|gag)($|[-_])", options.get("language", "").lower()):
        spelling = spelling.replace("I", "ı")
    return spelling.replace("\0", "").replace("İ", "i").replace("’", "'").lower()


def transfer_breaks(breaks: list[Break], letters: str, spelling: str) -> list[Break]:
    """Move `breaks` from `letters` to `spelling`, which differs in case or in real hyphens."""
    indices = [index for index, letter in enumerate(spelling) if letter != "\0"] + [len(spelling)]
    new_breaks = []
    for _gap, marks, old_start, old_end, change in breaks:
        start = indices[old_start - letters.count("\0", 0, old_start)]
        if change:
            before, after = map(str.upper if spelling.isupper() else str.lower, change)
            if not spelling.isupper() and spelling[start : start + 1].isupper():
                before = change[0].capitalize()
            end = min(start + old_end - old_start, len(spelling))
            new_breaks.append(Break(max(start, end - len(after)), marks, start, end, (before, after)))
        elif "\0" not in spelling[start - 1 : start + 1]:
            new_breaks.append(Break(start, marks, start, start))
    return new_breaks


def apply_plain_gaps(breaks: list[Break], gaps: set[int]) -> list[Break]:
    """Return `breaks` in order, changed so that those which TeX can make are at `gaps`."""
    by_gap = {
        break_.gap: break_ for break_ in breaks if break_.gap in gaps or break_.change or "." in break_.marks
    }
    for gap in gaps:
        replaced = by_gap.pop(gap, None)
        for break_ in list(by_gap.values()):
            if break_.start < gap < break_.end:
                replaced = by_gap.pop(break_.gap)
        by_gap[gap] = Break(gap, replaced.marks.rstrip(".") if replaced else "-", gap, gap)
    return sorted(by_gap.values())
