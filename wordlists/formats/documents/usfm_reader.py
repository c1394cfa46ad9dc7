"""Reading USFM, the markup of Bible translations, with the reference parser of its technical committee."""

import io
import re
from xml.etree.ElementTree import Element

from usfmtc import USX, Grammar

from hyphsite.errors import InputError
from wordlists.formats.documents.prose import Prose, Style

# The parser's time is quadratic in the length of its input, so it gets one paragraph at a time.
MAX_PARAGRAPH_LENGTH = 300_000
_PARAGRAPH_START = re.compile(r"(?=\\(?:c|p|m|pi[1-3]?|q[1-4]?|li[1-4]?|s[1-4]?)\s)")

# Identification, running heads, remarks, references, numbers and pronunciations.
_HIDDEN_MARKERS = re.compile(
    r"id|ide|usfm|sts|rem|restore|h[1-3]?|toca?[1-3]|r|mr|sr|rq|ior|e?x|xt|fr|fv|fm|[cv][ap]|cat|pro|ndx"
)
_FOREIGN_MARKERS = ("tl", "wg", "wh", "wa")
_PARAGRAPH_TAGS = ("para", "cell", "note", "figure")


def parse_usfm(text: str) -> Prose:
    """Return the prose of the USFM `text`. Raise `InputError` if it cannot be parsed."""
    prose, grammar, line_number = Prose(), Grammar(), 1
    for chunk in filter(str.strip, _PARAGRAPH_START.split(text)):
        if len(chunk) > MAX_PARAGRAPH_LENGTH:
            raise InputError(
                f"line {line_number}: the paragraph is over the limit of {MAX_PARAGRAPH_LENGTH:,} characters"
            )
        try:
            _add_element(prose, USX.fromUsfm(io.StringIO(f"{chunk}\n"), grammar).getroot(), Style())
        except Exception as error:  # the parser has no error type of its own
            raise InputError(f"line {line_number}: the paragraph is not valid USFM") from error
        prose.end_paragraph()
        line_number += chunk.count("\n")
    return prose


def _add_element(prose: Prose, element: Element, style: Style) -> None:
    """Add the text in the USX `element`, which inherits `style`, to `prose`."""
    marker = element.get("style", "")
    if _HIDDEN_MARKERS.fullmatch(marker):
        return
    if marker in _FOREIGN_MARKERS:
        style = Style(is_code=True)
    if element.tag in _PARAGRAPH_TAGS:
        prose.open_paragraph()
    elif element.tag in ("verse", "optbreak") or marker == "fp":
        prose.add_text(" ", style)
    if element.text:
        prose.add_text(element.text, style)
    for child in element:
        _add_element(prose, child, style)
        if child.tail:
            prose.add_text(child.tail, style)
    if element.tag in _PARAGRAPH_TAGS:
        prose.close_paragraph()
