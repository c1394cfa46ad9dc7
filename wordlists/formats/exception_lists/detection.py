"""Recognising exception lists, which have no extension of their own."""

import re

from wordlists.core.text.characters import build_character_class
from wordlists.core.text.normalisation import BREAK_MARKS
from wordlists.formats.exception_lists.hyphenopoly_reader import EXCEPTIONS_OBJECT
from wordlists.formats.exception_lists.line_readers import LIBREOFFICE_SIGNATURE

HEAD_LENGTH = 10_000  # characters
MIN_EDGE_MARK_RATIO = 0.05
PARATEXT_FILE_NAME = re.compile(r"(?i)(^|[/\\])hyphenatedWords[^/\\]*\.txt$")
_PARATEXT_HEADER = re.compile(r'(?m)^[ \t]*(#Hyphenated Word List|(Hard|Soft)Hyphen[ \t]*=[ \t]*["“])')
_MARK = re.compile(build_character_class(BREAK_MARKS))


def detect_exception_format(text: str, name: str) -> str:
    """Return the format that the header of `text` or its file name `name` identifies, or ""."""
    head = text[:HEAD_LENGTH]
    if re.search(rf"(?m)^[ \t]*{LIBREOFFICE_SIGNATURE}", head):
        return "libreoffice"
    if _PARATEXT_HEADER.search(head) or PARATEXT_FILE_NAME.search(name):
        return "paratext"
    may_be_script = head.lstrip().startswith("{") or re.search(r"(?i)\.(m?js|json)$", name)
    return "hyphenopoly" if may_be_script and EXCEPTIONS_OBJECT.search(text) else ""


def detect_line_format(lines: list[str]) -> str:
    """Return the format that the marks in `lines`, a sample of a file with no header, identify, or ""."""
    words = [line for line in lines if not re.search(r"[\s,;/]", line)]
    if 2 * len(words) <= len(lines):
        return ""
    marked_count = sum(bool(_MARK.search(word)) for word in words)
    # Our own notation has only `~~`.
    tilde_count = sum(bool(re.search(r"(?<!~)~\w", word)) for word in words)
    if tilde_count and tilde_count >= marked_count:
        return "indesign"
    if 2 * sum("=" in word for word in words) <= marked_count:
        return ""
    # In a list of hyphenated words, no word starts or ends with a mark. One that does may be an error.
    for format, expression in ("paratext", r"\*[^*]+"), ("libreoffice", r"[^=]+="):
        if sum(bool(re.fullmatch(expression, word)) for word in words) > MIN_EDGE_MARK_RATIO * len(words):
            return format
    return ""
