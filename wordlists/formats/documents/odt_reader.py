"""Reading OpenDocument text (.odt)."""

import re

from hyphsite.errors import InputError
from wordlists.formats.documents.prose import PLACEHOLDER, LanguageKey, Prose, Style
from wordlists.formats.documents.source_files import Archive, Package, TextFile
from wordlists.formats.documents.style_sheets import StyleSheet, infer_style, list_languages
from wordlists.formats.documents.xml_parser import Attributes, parse_xml

CONTENT_PATH, STYLES_PATH, MANIFEST_PATH = "content.xml", "styles.xml", "META-INF/manifest.xml"

_PARAGRAPHS = ("text:p", "text:h")
# The character data of any other element is the value of a field, or metadata.
_TEXT_ELEMENTS = frozenset({*_PARAGRAPHS, "text:span", "text:a", "text:ruby-base", "text:meta"})
# `title` and `desc` are the alternative text of an image.
_SKIPPED = frozenset(
    {"office:annotation", "office:master-styles", "text:tracked-changes", "text:note-citation"}
    | {"text:ruby-text", "text:number", "title", "desc", "object"}
)
_TEXT_BY_ELEMENT = {"text:s": " ", "text:tab": " ", "text:line-break": " ", "object": PLACEHOLDER}
_LANGUAGE_KEYS: dict[str, LanguageKey] = {
    "fo:language": "language",
    "style:language-asian": "asian_language",
    "style:language-complex": "complex_language",
}


def _parse_text_properties(attributes: Attributes) -> Style:
    """Return what the `attributes` of a `style:text-properties` element set."""
    style = Style()
    for attribute, key in _LANGUAGE_KEYS.items():
        if attribute in attributes:
            style[key] = attributes[attribute]
    if "text:display" in attributes:
        style["is_hidden"] = attributes["text:display"] == "none"
    if position := attributes.get("style:text-position"):
        style["is_superscript"] = bool(re.match("super|[1-9]", position))
    return style


class _OdtHandler:
    """Collects the styles and the prose of the files of one document."""

    def __init__(self) -> None:
        self.prose, self.sheet = Prose(), StyleSheet()
        self.names, self.styles = [""], [Style()]  # of the open elements
        self.skipped_depth = 0
        self.defined_style = Style()  # the last one, whose properties follow its start tag

    def start_element(self, name: str, attributes: Attributes) -> None:
        style = self.styles[-1]
        if name in _TEXT_BY_ELEMENT and not self.skipped_depth:
            self.prose.add_text(_TEXT_BY_ELEMENT[name], style)
        if self.skipped_depth or name in _SKIPPED:
            self.skipped_depth += 1
            return
        if name in _PARAGRAPHS:
            self.prose.open_paragraph()
            style = self.resolve_paragraph_style(attributes.get("text:style-name", "Standard"))
            if name == "text:h":
                style["is_heading"] = True
        elif name == "text:span":
            style_name = attributes.get("text:style-name", "")
            style = style | (self.sheet.resolve_style(("text", style_name)) or infer_style(style_name))
        elif name in ("style:style", "style:default-style"):
            self.define_style(attributes)
        elif name == "style:text-properties" and self.names[-1] in ("style:style", "style:default-style"):
            self.defined_style.update(_parse_text_properties(attributes))
        self.names.append(name)
        self.styles.append(style)

    def define_style(self, attributes: Attributes) -> None:
        """Define the style with `attributes`. The default style of a family has the name ""."""
        family, name = attributes.get("style:family"), attributes.get("style:name", "")
        parent_name = attributes.get("style:parent-style-name")
        self.defined_style = infer_style(parent_name or "") | infer_style(name)
        if attributes.get("style:default-outline-level"):
            self.defined_style["is_heading"] = True
        self.sheet.define_style((family, name), (family, parent_name), self.defined_style)

    def resolve_paragraph_style(self, name: str) -> Style:
        """Return a copy of the paragraph style `name`, with the document's defaults."""
        style = self.sheet.resolve_style(("paragraph", name)) or infer_style(name)
        return self.sheet.resolve_style(("paragraph", "")) | style

    def end_element(self, name: str) -> None:
        if self.skipped_depth:
            self.skipped_depth -= 1
            return
        self.names.pop()
        self.styles.pop()
        if name in _PARAGRAPHS:
            self.prose.close_paragraph()

    def add_source(self, source: str, offset: int) -> None:
        if self.skipped_depth:
            return
        if self.names[-1] in _TEXT_ELEMENTS:
            self.prose.add_source(source, offset, self.styles[-1])
        elif not source.isspace():
            self.prose.add_text(PLACEHOLDER, self.styles[-1])


def read_odt(archive: Archive) -> Package:
    """Parse the body and the notes of the .odt `archive`."""
    if MANIFEST_PATH in archive.members:
        with archive.open_markup(MANIFEST_PATH) as source:
            if "encryption-data" in source.text:
                raise InputError("the document has a password; save it without one")
    handler = _OdtHandler()
    if STYLES_PATH in archive.members:
        with archive.open_markup(STYLES_PATH) as source:
            parse_xml(source.text, handler)
    handler.prose = Prose()
    with archive.open_markup(CONTENT_PATH) as source:
        parse_xml(source.text, handler)
    handler.prose.default_languages.update(list_languages(handler.resolve_paragraph_style("Standard")))
    return Package(archive, {CONTENT_PATH: TextFile(handler.prose, source)})
