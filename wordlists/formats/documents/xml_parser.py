"""Parsing untrusted XML with expat, which reports the source offsets that inserting soft hyphens needs."""

import html
from functools import lru_cache
from html.entities import html5
from typing import NoReturn, Protocol
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from hyphsite.errors import InputError
from wordlists.formats.documents.prose import NO_OFFSET

MAX_DEPTH = 5000
ENTITY_MESSAGE = "it declares entities or attributes in its DOCTYPE, which is not accepted"

# Handlers get names with these prefixes, whichever the file uses. Other namespaces have no prefix.
_PREFIX_BY_NAMESPACE = {
    "http://www.w3.org/XML/1998/namespace": "xml",
    "http://schemas.openxmlformats.org/wordprocessingml/2006/main": "w",
    "http://purl.oclc.org/ooxml/wordprocessingml/main": "w",
    "urn:oasis:names:tc:opendocument:xmlns:office:1.0": "office",
    "urn:oasis:names:tc:opendocument:xmlns:style:1.0": "style",
    "urn:oasis:names:tc:opendocument:xmlns:text:1.0": "text",
    "urn:oasis:names:tc:opendocument:xmlns:xsl-fo-compatible:1.0": "fo",
}

Attributes = dict[str, str]


class MalformedXmlError(InputError):
    """A file is not well-formed XML."""


class MarkupHandler(Protocol):
    """Receives the elements and text of a file, in document order."""

    def start_element(self, name: str, attributes: Attributes) -> None: ...

    def end_element(self, name: str) -> None: ...

    def add_source(self, source: str, offset: int) -> None:
        """Take the character data `source`, with its references unresolved, which starts at `offset`."""


def validate_doctype(public_id: str | None, system_id: str | None) -> None:
    """Raise `InputError` if a DOCTYPE refers to an external file, other than a published standard's DTD.

    No DTD is ever loaded.
    """
    if system_id and system_id != "about:legacy-compat" and not (public_id or "").startswith(("-//", "+//")):
        raise InputError(
            f"its DOCTYPE refers to the external file “{system_id[:100]}”, which is not accepted"
        )


def validate_depth(depth: int) -> None:
    """Raise `InputError` if `depth`, the number of open elements, exceeds MAX_DEPTH."""
    if depth > MAX_DEPTH:
        raise InputError(f"its elements are nested deeper than the limit of {MAX_DEPTH:,} levels")


@lru_cache(maxsize=2000)
def _shorten_name(expanded_name: str) -> str:
    namespace, _, name = expanded_name.rpartition(" ")
    return f"{prefix}:{name}" if (prefix := _PREFIX_BY_NAMESPACE.get(namespace)) else name


def _reject_declaration(*_declaration: object) -> NoReturn:
    raise InputError(ENTITY_MESSAGE)


class _Parser:
    """Passes expat's events to `handler`, with offsets in characters."""

    def __init__(self, source: str, handler: MarkupHandler) -> None:
        self.data, self.handler = source.encode(), handler
        self.byte_offset = self.offset = 0  # of the end of the last character data
        self.depth = 0
        self.expat = parser = expat.ParserCreate("utf-8", " ")
        parser.UseForeignDTD(True)  # so that `&nbsp;` reaches SkippedEntityHandler; nothing is loaded
        parser.StartElementHandler, parser.EndElementHandler = self.start_element, self.end_element
        parser.CharacterDataHandler, parser.SkippedEntityHandler = self.add_text, self.add_entity
        parser.StartCdataSectionHandler = self.add_cdata
        parser.EntityDeclHandler = parser.AttlistDeclHandler = _reject_declaration
        parser.StartDoctypeDeclHandler = lambda _name, system_id, public_id, _has_subset: validate_doctype(
            public_id, system_id
        )

    def start_element(self, name: str, attributes: Attributes) -> None:
        self.depth += 1
        validate_depth(self.depth)
        if attributes:
            attributes = {_shorten_name(key): value for key, value in attributes.items()}
        self.handler.start_element(_shorten_name(name), attributes)

    def end_element(self, name: str) -> None:
        self.depth -= 1
        self.handler.end_element(_shorten_name(name))

    def add_text(self, _text: str) -> None:
        # expat splits character data at line ends and references. The first event takes all of it.
        if (start := self.expat.CurrentByteIndex) >= self.byte_offset:
            source = self.read_until(start, b"<")
            self.handler.add_source(source, self.offset - len(source))

    def add_entity(self, name: str, _is_parameter: bool) -> None:
        if f"{name};" not in html5:
            raise InputError(f"line {self.expat.CurrentLineNumber}: the entity “{name[:50]}” is not defined")
        self.add_text("")

    def add_cdata(self) -> None:
        text = self.read_until(self.expat.CurrentByteIndex + len("<![CDATA["), b"]]>")
        self.handler.add_source(html.escape(text), NO_OFFSET)

    def read_until(self, start: int, delimiter: bytes) -> str:
        """Return the text from the byte offset `start` up to `delimiter`, and advance both offsets."""
        end = self.data.find(delimiter, start) % (len(self.data) + 1)
        text = self.data[start:end].decode()
        self.offset += len(self.data[self.byte_offset : start].decode()) + len(text)
        self.byte_offset = end
        return text


def parse_xml(source: str, handler: MarkupHandler) -> None:
    """Pass the contents of `source` to `handler`.

    Raise `InputError` if it declares entities or refers to an external file, and `MalformedXmlError`.
    """
    parser = _Parser(source, handler)
    try:
        parser.expat.Parse(parser.data, True)
    except expat.ExpatError as error:
        raise MalformedXmlError(f"it is damaged, or is not XML ({error})") from None
    finally:
        del parser.expat  # breaks a reference cycle, which would retain `data`


class _TreeHandler:
    def __init__(self) -> None:
        self.builder = TreeBuilder()

    def start_element(self, name: str, attributes: Attributes) -> None:
        self.builder.start(name, attributes)

    def end_element(self, name: str) -> None:
        self.builder.end(name)

    def add_source(self, source: str, offset: int) -> None:
        self.builder.data(html.unescape(source))


def parse_xml_tree(source: str) -> Element:
    """Return the root element of `source`, with the names and errors of `parse_xml`."""
    handler = _TreeHandler()
    parse_xml(source, handler)
    return handler.builder.close()
