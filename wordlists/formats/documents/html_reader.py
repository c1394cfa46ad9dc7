"""Reading HTML and XHTML."""

import re
from collections import Counter
from contextlib import suppress
from itertools import chain, pairwise
from typing import NamedTuple

from hyphsite.errors import InputError
from wordlists.core.text.spelling import SOFT_HYPHEN
from wordlists.formats.documents.prose import Prose, Style
from wordlists.formats.documents.source_files import Source, TextFile
from wordlists.formats.documents.xml_parser import (
    ENTITY_MESSAGE,
    Attributes,
    MalformedXmlError,
    parse_xml,
    validate_depth,
    validate_doctype,
)


def _split_names(names: str) -> frozenset[str]:
    return frozenset(names.split())


_HEADINGS = _split_names("h1 h2 h3 h4 h5 h6")
_BLOCKS = _HEADINGS | _split_names(
    "address article aside blockquote body caption center dd details dialog div dl dt fieldset figcaption "
    "figure footer form header hgroup hr html legend li main menu nav ol p pre section summary table tbody "
    "td tfoot th thead tr ul"
)
_VOID = _split_names("area base basefont br col embed frame hr img input link meta param source track wbr")
_HIDDEN = _split_names("del iframe noembed noframes noscript rp rt script style template title")
_CODE = _split_names("address code kbd listing math plaintext pre samp select svg textarea tt var xmp")
# Classes that DocBook, Sphinx, pandoc, MathJax and KaTeX give to code and formulas.
_CODE_CLASSES = _split_names("command filename literal sourceCode math MathJax katex")
_WORD_BOUNDARIES = _split_names("br button img input label q")
# For a start tag, the open blocks whose end tags it implies. Every block also ends a `p`.
_IMPLIED_ENDS = {
    "li": _split_names("li"),
    **dict.fromkeys(("dd", "dt"), _split_names("dd dt")),
    **dict.fromkeys(("td", "th"), _split_names("td th")),
    "tr": _split_names("caption td th tr"),
    **dict.fromkeys(("tbody", "tfoot", "thead"), _split_names("caption td th tr tbody thead")),
    **dict.fromkeys(_HEADINGS, _HEADINGS),
}
_ENTITY_DECLARATION = re.compile(r"(?i)<!DOCTYPE[^<>]*\[[^\]]*?<!ENTITY|<!ENTITY")


class _OpenElement(NamedTuple):
    name: str
    style: Style
    block: str  # the name of the nearest block, which may be this element


def _parse_style(name: str, attributes: Attributes) -> Style:
    """Return the properties that the element `name` with `attributes` sets."""
    style = Style()
    if name in _HIDDEN:
        style["is_hidden"] = True
    if name in _CODE or not _CODE_CLASSES.isdisjoint(attributes.get("class", "").split()):
        style["is_code"] = True
    if name in _HEADINGS or name == "nav" or attributes.get("role") == "heading":
        style["is_heading"] = True
    if name == "sup" or "noteref" in attributes.get("type", attributes.get("role", "")):
        style["is_superscript"] = True
    if (language := attributes.get("xml:lang", attributes.get("lang"))) is not None:
        style["language"] = language
    return style


class _HtmlHandler:
    """Collects the prose of elements whose end tags may be missing."""

    def __init__(self, language: str, soft_hyphen: str) -> None:
        self.prose, self.soft_hyphen = Prose(default_languages={language}), soft_hyphen
        self.stack = [_OpenElement("", Style(language=language), "")]
        self.open_counts = Counter[str]()

    def start_element(self, name: str, attributes: Attributes) -> None:
        if name in _BLOCKS:
            while (block := self.stack[-1].block) == "p" or block in _IMPLIED_ENDS.get(name, ()):
                self.end_element(block)
        self.add_boundary(name)
        if name in ("html", "body") and "language" in _parse_style(name, attributes):
            self.prose.default_languages.clear()
        if name not in _VOID:
            parent = self.stack[-1]
            style = parent.style | _parse_style(name, attributes)
            self.stack.append(_OpenElement(name, style, name if name in _BLOCKS else parent.block))
            self.open_counts[name] += 1
            validate_depth(len(self.stack))

    def end_element(self, name: str) -> None:
        if name in _HEADINGS and self.stack[-1].block in _HEADINGS:
            name = self.stack[-1].block
        closed_name = None
        while self.open_counts[name] and closed_name != name:
            closed_name = self.stack.pop().name
            self.open_counts[closed_name] -= 1
            self.add_boundary(closed_name)

    def add_boundary(self, name: str) -> None:
        """End the paragraph or the word, if a tag of the element `name` does."""
        if name in _BLOCKS:
            self.prose.end_paragraph()
        elif name in _WORD_BOUNDARIES:
            self.prose.add_text(" ", self.stack[-1].style)

    def add_source(self, source: str, offset: int) -> None:
        self.prose.add_source(source, offset, self.stack[-1].style, self.soft_hyphen)


def parse_html(text: str, language: str = "", soft_hyphen: str = SOFT_HYPHEN) -> Prose:
    """Return the prose of the HTML `text`, whose unmarked passages are in `language`.

    `soft_hyphen` is as in `Run`.
    """
    from turbohtml import TokenType, tokenize

    handler = _HtmlHandler(language, soft_hyphen)
    # In a text of one line, a token's column is its offset.
    tokens = tokenize(text.replace("\n", " ").replace("\r", " ").replace("\ufeff", " "))
    for token, next_token in pairwise(chain(tokens, [None])):
        assert token
        kind, start, end = token.type, token.col, next_token.col if next_token else len(text)
        if kind == TokenType.TEXT:
            handler.add_source(text[start:end], start)
        elif kind == TokenType.START_TAG:
            handler.start_element(token.tag or "", dict(token.attrs or ()))
            if token.self_closing:
                handler.end_element(token.tag or "")
        elif kind == TokenType.END_TAG:
            handler.end_element(token.tag or "")
        elif _ENTITY_DECLARATION.match(text, start, end):
            raise InputError(ENTITY_MESSAGE)
        elif kind == TokenType.DOCTYPE:
            validate_doctype(token.public_id, token.system_id)
    handler.prose.end_paragraph()
    return handler.prose


def read_html(source: Source) -> TextFile:
    """Parse the HTML file `source`."""
    # A browser reads an ASCII file that declares no encoding in a legacy encoding, where U+00AD is garbled.
    needs_reference = source.text.isascii() and not source.declares_encoding
    return TextFile(parse_html(source.text, "", "&shy;" if needs_reference else SOFT_HYPHEN), source)


def read_xhtml(source: Source, language: str = "") -> TextFile:
    """Parse the XHTML file `source`, whose unmarked passages are in `language`.

    A malformed file is parsed as HTML, as e-readers do.
    """
    handler = _HtmlHandler(language, SOFT_HYPHEN)
    with suppress(MalformedXmlError):
        parse_xml(source.text, handler)
        handler.prose.end_paragraph()
        return TextFile(handler.prose, source)
    return TextFile(parse_html(source.text, language), source)
