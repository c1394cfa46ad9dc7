"""Reading Word's .docx format."""

import re
from functools import lru_cache
from xml.etree.ElementTree import Element

from wordlists.core.text.spelling import SOFT_HYPHEN
from wordlists.formats.documents.detection import DOCX_MAIN_PATH
from wordlists.formats.documents.prose import (
    NO_OFFSET,
    PLACEHOLDER,
    LanguageKey,
    Prose,
    Style,
)
from wordlists.formats.documents.source_files import Archive, Package, TextFile
from wordlists.formats.documents.style_sheets import StyleSheet, infer_style, list_languages
from wordlists.formats.documents.xml_parser import Attributes, parse_xml, parse_xml_tree

NOTE_PATHS = ("word/footnotes.xml", "word/endnotes.xml")
STYLES_PATH = "word/styles.xml"

# `Fallback` repeats a text box for older programs.
_SKIPPED = frozenset({"w:del", "w:moveFrom", "w:rt", "Fallback", "oMath"})
_TEXT_BY_ELEMENT = {
    **dict.fromkeys(("w:br", "w:cr", "w:tab", "w:ptab"), " "),
    **dict.fromkeys(("w:sym", "w:object", "oMath"), PLACEHOLDER),
    "w:noBreakHyphen": "\u2011",
    "w:softHyphen": SOFT_HYPHEN,
}
_LANGUAGE_KEYS: dict[str, LanguageKey] = {
    "w:val": "language",
    "w:eastAsia": "asian_language",
    "w:bidi": "complex_language",
}
_FALSE_VALUES = ("0", "false", "off")
_BODY_OUTLINE_LEVEL = "9"
_TEXT_START_TAG = re.compile(r"""<([\w.-]+:)?t(?:\s+xml:space\s*=\s*["']\w+["'])?\s*>""")


def _parse_property(name: str, attributes: Attributes) -> Style:
    """Return what the property element `name` with `attributes` sets."""
    style, value = Style(), attributes.get("w:val")
    if name == "w:lang":
        for attribute, key in _LANGUAGE_KEYS.items():
            if attribute in attributes:
                style[key] = attributes[attribute]
    elif name == "w:vanish":
        style["is_hidden"] = value not in _FALSE_VALUES
    elif name == "w:vertAlign":
        style["is_superscript"] = value == "superscript"
    elif name == "w:outlineLvl":
        style["is_heading"] = value != _BODY_OUTLINE_LEVEL
    return style


def _parse_properties(definition: Element) -> Style:
    """Return what the paragraph and run properties of the style `definition` set."""
    style = Style()
    for group in definition:
        for element in group if group.tag in ("w:pPr", "w:rPr") else ():
            style |= _parse_property(element.tag, element.attrib)
    return style


def _parse_styles(root: Element) -> tuple[StyleSheet, Style]:
    """Return the named styles in the element `root`, and the style of a paragraph that names none."""
    sheet, document_style, default_id = StyleSheet(), Style(), None
    for definition in root.iter("w:rPrDefault"):
        document_style = _parse_properties(definition)
    for definition in root.iter("w:style"):
        values = {child.tag: child.get("w:val", "") for child in definition}
        style_id, style = definition.get("w:styleId", ""), _parse_properties(definition)
        style |= infer_style(values.get("w:name", style_id))
        sheet.define_style(style_id, values.get("w:basedOn"), style)
        if definition.get("w:type") == "paragraph" and definition.get("w:default", "0") not in _FALSE_VALUES:
            default_id = style_id
    return sheet, document_style | sheet.resolve_style(default_id)


@lru_cache(maxsize=100)
def _build_soft_hyphen(start_tag: str) -> str:
    """Return the markup of a soft hyphen in the text element of `start_tag`, or "" if it cannot be repeated.

    Word prints U+00AD as a visible hyphen. Its own soft hyphen is an element between two text elements.
    """
    if not (match := _TEXT_START_TAG.fullmatch(start_tag)):
        return ""
    prefix = match[1] or ""
    return f"</{prefix}t><{prefix}softHyphen/>{start_tag}"


class _DocxHandler:
    """Collects the prose of one part, whose XML is `source`."""

    def __init__(self, source: str, sheet: StyleSheet, default_style: Style) -> None:
        self.source, self.sheet, self.default_style = source, sheet, default_style
        self.prose = Prose(default_languages=set(list_languages(default_style)))
        self.names, self.styles = ["", ""], [default_style, default_style]  # of the open elements
        self.skipped_depth = 0
        self.field_depth = self.code_depth = 0  # `code_depth` is that of the outermost open field code, or 0

    def start_element(self, name: str, attributes: Attributes) -> None:
        if self.skipped_depth:
            self.skipped_depth += 1
            return
        parent = self.names[-1]
        if parent in ("w:rPr", "w:pPr"):
            # A paragraph's own `w:rPr` formats only its end mark.
            if self.names[-2] in ("w:r", "w:p"):
                self.styles[-2] = self.styles[-2] | self.resolve_property(name, attributes)
        elif name == "w:p":
            self.prose.open_paragraph()
        elif name == "w:fldChar":
            self.update_field(attributes.get("w:fldCharType", ""))
        elif name in _TEXT_BY_ELEMENT and parent != "w:tabs" and not self.code_depth:
            self.prose.add_text(_TEXT_BY_ELEMENT[name], self.styles[-1])
        # The children of a property have the formatting before a tracked change.
        if name in _SKIPPED or parent in ("w:rPr", "w:pPr"):
            self.skipped_depth = 1
        else:
            self.names.append(name)
            self.styles.append(self.default_style if name == "w:p" else self.styles[-1])

    def resolve_property(self, name: str, attributes: Attributes) -> Style:
        if name in ("w:pStyle", "w:rStyle"):
            style_id = attributes.get("w:val", "")
            return self.sheet.resolve_style(style_id) or infer_style(style_id)
        return _parse_property(name, attributes)

    def update_field(self, mark: str) -> None:
        """Track the field codes, which run from the `mark` "begin" to "separate" or "end", and may nest."""
        if mark == "begin":
            self.field_depth += 1
            self.code_depth = self.code_depth or self.field_depth
        elif self.code_depth == self.field_depth:
            self.code_depth = 0
        if mark == "end":
            self.field_depth = max(self.field_depth - 1, 0)

    def end_element(self, name: str) -> None:
        if self.skipped_depth:
            self.skipped_depth -= 1
            return
        self.names.pop()
        self.styles.pop()
        if name == "w:p":
            self.prose.close_paragraph()

    def add_source(self, source: str, offset: int) -> None:
        if self.names[-1] == "w:t" and not self.skipped_depth and not self.code_depth:
            start_tag = "" if offset == NO_OFFSET else self.source[self.source.rfind("<", 0, offset) : offset]
            soft_hyphen = _build_soft_hyphen(start_tag)
            self.prose.add_source(source, offset if soft_hyphen else NO_OFFSET, self.styles[-1], soft_hyphen)


def read_docx(archive: Archive) -> Package:
    """Parse the body, footnotes and endnotes of the .docx `archive`."""
    sheet, default_style = StyleSheet(), Style()
    if STYLES_PATH in archive.members:
        with archive.open_markup(STYLES_PATH) as source:
            sheet, default_style = _parse_styles(parse_xml_tree(source.text))
    package = Package(archive, {})
    for path in [*filter(DOCX_MAIN_PATH.fullmatch, archive.members), *NOTE_PATHS]:
        if path in archive.members:
            with archive.open_markup(path) as source:
                handler = _DocxHandler(source.text, sheet, default_style)
                parse_xml(source.text, handler)
            package.documents[path] = TextFile(handler.prose, source)
    return package
