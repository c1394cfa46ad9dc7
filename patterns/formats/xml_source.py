"""Parsing the XML pattern files of Apache FOP and of KOReader."""

import re
from dataclasses import dataclass, field, replace
from xml.parsers import expat

from hyphsite.errors import InputError
from patterns.formats.pattern_file import (
    PatternFile,
    build_line_error,
    format_excerpt,
    format_unmatchable_notes,
)
from patterns.formats.tex_source import TexToken

FOP_ROOT, KOREADER_ROOT = "hyphenation-info", "HyphenationDescription"
FOP_PADDING_SIGN = "#"  # Starts the patterns that an export adds, which no word matches.


@dataclass
class XmlSource:
    """The words and settings of an XML pattern file. The tokens have no offsets."""

    metadata: PatternFile = field(default_factory=lambda: PatternFile(()))
    patterns: list[TexToken] = field(default_factory=list)
    exceptions: list[TexToken] = field(default_factory=list)
    apostrophe_is_letter: bool = False


def parse_xml_source(data: bytes, name: str) -> XmlSource:
    """Parse `data`. Raises InputError, naming the file `name`, unless it is in one of the two formats."""
    # KOReader's files declare "utf8", a name that expat does not know.
    reader = _XmlReader(name, "utf-8" if re.match(rb"(?i)[^>]*encoding=.utf8\b", data[:100]) else None)
    try:
        reader.parser.Parse(data, True)
    except expat.ExpatError as error:
        raise build_line_error(name, error.lineno, f"invalid XML: {expat.ErrorString(error.code)}.") from None
    except InputError:
        raise
    except (LookupError, ValueError):
        raise build_line_error(name, 1, "the declared encoding is not supported. Use UTF-8.") from None
    return reader.build_source()


class _XmlReader:
    """The expat handlers that collect an XmlSource. A DTD is never loaded, and entities are rejected."""

    def __init__(self, name: str, encoding: str | None) -> None:
        self.name, self.source, self.parser = name, XmlSource(), expat.ParserCreate(encoding)
        self.open_elements: list[str] = []
        self.chunks_by_section: dict[str, dict[int, list[str]]] = {}  # By element, then by line number.
        self.comments: list[str] = []
        self.unmatchable_patterns: list[str] = []
        self.hyphen_character = "-"
        self.parser.StartElementHandler = self.start_element
        self.parser.EndElementHandler = self.end_element
        self.parser.CharacterDataHandler = self.add_text
        self.parser.CommentHandler = self.add_comment
        self.parser.EntityDeclHandler = self.reject_entity

    def start_element(self, element: str, attributes: dict[str, str]) -> None:
        """Open `element`, and apply the settings in its `attributes`."""
        if not self.open_elements and element not in {FOP_ROOT, KOREADER_ROOT}:
            raise self._build_error(
                f"the root element is {format_excerpt(element)}, "
                f"not FOP's {FOP_ROOT} or KOReader's {KOREADER_ROOT}."
            )
        if element == "hyphen-char":
            self.hyphen_character = attributes.get("value") or "-"
        elif element == "hyphen-min":
            left, right = (_parse_minimum(attributes.get(side, "")) for side in ("before", "after"))
            self.source.metadata = replace(self.source.metadata, left=left, right=right)
        elif element == KOREADER_ROOT:
            left, right = (
                _parse_minimum(attributes.get(f"{side}hyphenmin", "")) for side in ("left", "right")
            )
            self.source.metadata = PatternFile(
                (), left=left, right=right, language=attributes.get("lang", "")
            )
        elif element == "hyphen":
            # A break that changes the spelling is left out, and the unbroken spelling stays.
            is_plain = not (attributes.get("no") or attributes.get("post") or attributes.get("pre", "")[1:])
            self.add_text(self.hyphen_character if is_plain else attributes.get("no", ""))
        self.open_elements.append(element)

    def end_element(self, element: str) -> None:
        """Close `element`. In KOReader's `pattern`, a space stands for the dot."""
        self.open_elements.pop()
        if element == "pattern":
            lines = self.chunks_by_section.pop(element, {}).values()
            text = "".join(chunk for chunks in lines for chunk in chunks).replace(" ", ".")
            if "." in re.sub("[0-9]", "", text)[1:-1]:
                self.unmatchable_patterns.append(text.replace(".", " "))
            elif text:
                self.source.patterns.append(TexToken(text, self.parser.CurrentLineNumber, -1, -1))

    def add_text(self, text: str) -> None:
        """Append `text` to the current line of the innermost open element."""
        lines = self.chunks_by_section.setdefault(self.open_elements[-1], {})
        lines.setdefault(self.parser.CurrentLineNumber, []).append(text)

    def add_comment(self, text: str) -> None:
        """Record the comment `text` if it precedes the patterns, as credits do."""
        if not self.source.patterns and "patterns" not in self.chunks_by_section:
            self.comments.append(text.strip())

    def reject_entity(self, entity: str, *_details: object) -> None:
        """Raise InputError for the declaration of `entity`."""
        raise self._build_error(f"the entity {format_excerpt(entity)} is not read. Write its text instead.")

    def build_source(self) -> XmlSource:
        """Return the result, once the whole file is parsed."""
        patterns = [token for token in self._split_words("patterns") if token.text[0] != FOP_PADDING_SIGN]
        exceptions = [
            token._replace(text=token.text.replace(self.hyphen_character, "-"))
            for token in self._split_words("exceptions")
        ]
        return XmlSource(
            replace(
                self.source.metadata,
                comments="\n".join(self.comments),
                notes=format_unmatchable_notes(self.unmatchable_patterns),
            ),
            self.source.patterns + patterns,
            exceptions,
            any("'" in token.text for token in self._split_words("classes")),
        )

    def _split_words(self, element: str) -> list[TexToken]:
        return [
            TexToken(word, line_number, -1, -1)
            for line_number, chunks in self.chunks_by_section.get(element, {}).items()
            for word in "".join(chunks).split()
        ]

    def _build_error(self, reason: str) -> InputError:
        return build_line_error(self.name, self.parser.CurrentLineNumber, reason)


def _parse_minimum(text: str) -> int | None:
    """Return the hyphen minimum in `text`, or None unless it is an integer from 1 to 99."""
    return int(text) or None if text.isascii() and text.isdecimal() and len(text) <= 2 else None
