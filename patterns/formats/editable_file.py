"""A pattern file stored byte for byte. An edit changes only the lines that it affects."""

import difflib
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import PurePath
from string import ascii_lowercase

import msgspec
import webencodings

from hyphsite.errors import InputError
from hyphsite.files import compress_bytes, decompress_bytes
from patterns.engine.dic_rules import DicRules, derive_tex_rules
from patterns.engine.pattern_table import (
    PatternTable,
    format_pattern_table,
    join_pattern,
    parse_pattern_table,
    split_pattern,
)
from patterns.formats.dic_editor import DicEditor, remove_copied_digits
from patterns.formats.edits import Edit
from patterns.formats.libhyphen import MAX_LINE_BYTES
from patterns.formats.overrides import build_whole_word_patterns
from patterns.formats.package import (
    PatternPackage,
    PortablePackage,
    add_curly_variants,
    encode_lines,
    sanitise_lines,
)
from patterns.formats.pattern_file import PatternFile, can_encode, format_excerpt
from patterns.formats.reader import IncludeLoader, detect_pattern_format, read_patterns
from patterns.formats.tex import write_tex
from patterns.formats.tex_source import EXCEPTIONS_COMMAND, PATTERNS_COMMAND
from patterns.formats.text_editor import TextEditor
from wordlists.core.text.spelling import strip_breaks, to_lower
from wordlists.formats.decoding import decompress, strip_compression_suffix


@dataclass(frozen=True)
class EditablePatternFile:
    """The immutable bytes of a `.tex`, `.pat` or `.dic` file, parsed on demand.

    An edit returns a new instance.
    """

    name: str
    data: bytes
    encoding: str = "utf-8"  # A `.dic` names its own.
    language: str = ""
    included: Mapping[str, bytes] = field(default_factory=dict)  # Its input files, which are never edited.

    @classmethod
    def read(
        cls,
        data: bytes,
        name: str,
        encoding: str = "utf-8",
        language: str = "",
        load_included: IncludeLoader = lambda name: None,
        *,
        converts_xml: bool = False,
    ) -> "EditablePatternFile":
        """Decompress and parse `data`, and store the files that it includes.

        Raises InputError if it is invalid, or is XML. With `converts_xml`, XML becomes a `.tex` file.
        """
        included: dict[str, bytes] = {}

        def load_and_record(included_name: str) -> bytes | None:
            if (included_data := load_included(included_name)) is not None:
                included[included_name] = included_data
            return included_data

        file = cls(strip_compression_suffix(name), decompress(data), encoding, language, included)
        vars(file)["contents"] = file._parse(load_and_record)
        if file.format == "xml" and converts_xml:
            return file._convert_to_tex()
        if file.format == "xml":
            raise InputError(
                f"{name}: an XML file cannot be patched. Use the command “convert” to make a .tex file of it."
            )
        return file

    def _convert_to_tex(self) -> "EditablePatternFile":
        """Return a `.tex` file with the patterns, exceptions and credits of this XML file."""
        xml, minimums = self.contents, self.contents.resolve_minimums()
        package = PatternPackage(
            xml.patterns,
            xml.exceptions,
            minimums,
            minimums,
            tuple(xml.comments.splitlines()),
            alphabet="" if xml.rules else "'",
            rules=xml.rules,
            language=self.language or xml.language,
        )
        data = write_tex(PortablePackage(package))
        file = EditablePatternFile(f"{PurePath(self.name).stem}.tex", data, language=self.language)
        notes = (*xml.notes, "XML cannot be patched, so the file is stored as a .tex file.")
        vars(file)["contents"] = replace(
            file.contents, language=xml.language, left=xml.left, right=xml.right, notes=notes
        )
        return file

    @classmethod
    def deserialise(cls, packed: bytes, language: str) -> "EditablePatternFile":
        """Return the file that `serialise` stored in `packed`."""
        name, data, encoding, included = msgspec.msgpack.decode(decompress_bytes(packed))
        return cls(name, data, encoding, language, included)

    def serialise(self) -> bytes:
        """Return the compressed form for storage. It omits `language`, which the project may change."""
        return compress_bytes(
            msgspec.msgpack.encode([PurePath(self.name).name, self.data, self.encoding, self.included])
        )

    @cached_property
    def format(self) -> str:
        return detect_pattern_format(self.data, self.name)

    @cached_property
    def contents(self) -> PatternFile:
        return self._parse(self.included.get)

    @cached_property
    def table(self) -> PatternTable:
        return parse_pattern_table(self.contents.patterns)

    @cached_property
    def exceptions(self) -> dict[str, str]:
        """The exceptions, by spelling."""
        return {strip_breaks(text): text for text in self.contents.exceptions}

    @cached_property
    def letters(self) -> set[str]:
        return set("".join([*self.table, *self.exceptions]))

    def can_add(self, letters: str) -> bool:
        """Return whether a new line can hold a pattern with `letters`. TeX rejects duplicate patterns."""
        if letters in self.table or not self.can_encode(letters):
            return False
        # The apostrophe must be a letter to the program that loads the file.
        if "'" in letters and (
            "'" not in self.letters or (self.format == "dic" and self._splits_at_apostrophes)
        ):
            return False
        return len(letters.encode()) < MAX_LINE_BYTES - 2

    def find_new_tex_letters(self, old_file: "EditablePatternFile") -> list[str]:
        """Return the letters added since `old_file` that TeX rejects unless its loader declares them."""
        new_letters = self.letters - old_file.letters - set(f".{ascii_lowercase}")
        return sorted(new_letters) if self.format == "tex" else []

    def can_encode(self, text: str) -> bool:
        """Return whether the file's encoding can represent `text`."""
        return can_encode(text, self.codec)

    def adapt_edit(self, edit: Edit) -> Edit:
        """Return `edit` adapted to this format. Except in TeX, exceptions become whole-word patterns."""
        if self.format == "tex":
            return edit
        patterns = edit.patterns | build_whole_word_patterns(
            self.table | edit.patterns, edit.exceptions.values()
        )
        return Edit(patterns)

    def preview_edit(self, edit: Edit) -> tuple[list[str], list[str], DicRules | None]:
        """Return the patterns, exceptions and rules after `edit`.

        This is usually much faster than `apply_edit`.
        """
        rules = self.contents.rules
        if rules and rules.longest_only:
            contents = self.apply_edit(edit).contents
            return list(contents.patterns), [], contents.rules
        edit = self.adapt_edit(edit)
        copies = remove_copied_digits(self.table, edit.patterns) if self.format == "dic" else {}
        exceptions = self.exceptions | edit.exceptions
        changes, patterns = copies | edit.patterns, self._patterns_by_letters.copy()
        for letters in changes:
            patterns.pop(letters, None)
        new_patterns = [*patterns.values(), *format_pattern_table(changes)]
        new_exceptions = list(filter(None, exceptions.values()))
        if self.format != "dic":
            rules = derive_tex_rules(new_patterns + new_exceptions)
        return new_patterns, new_exceptions, rules

    def apply_edit(self, edit: Edit, *, in_place: bool = True) -> "EditablePatternFile":
        """Return a copy with `edit` applied. Raises InputError if the file cannot represent it.

        Unless `in_place`, a line that a later line can override is left unchanged.
        """
        if not edit:
            return self
        for text in edit.patterns.keys() | edit.exceptions.keys():
            if not self.can_encode(text):
                raise InputError(f"{self.name} is in {self.codec}, which cannot hold {format_excerpt(text)}.")
        edit = self.adapt_edit(edit)
        if self.format != "dic":
            return self._validate_removals(replace(self, data=self._apply_text_edit(edit, in_place)), edit)
        editor = DicEditor(self.data, self.name)
        editor.set_patterns(
            {
                variant: digits
                for key, digits in edit.patterns.items()
                for variant in self._format_variants(key)
            }
        )
        return replace(self, data=editor.serialise(in_place))

    @cached_property
    def _patterns_by_letters(self) -> dict[str, str]:
        return dict(zip(self.table, self.contents.patterns, strict=True))

    def _parse(self, load_included: IncludeLoader) -> PatternFile:
        return read_patterns(self.data, self.name, self.encoding, self.language, load_included)

    @cached_property
    def codec(self) -> str:
        if self.format == "dic":
            return DicEditor(self.data.splitlines()[0], self.name).encoding
        return str(webencodings.decode(self.data, self.encoding)[1].codec_info.name)

    @cached_property
    def _text(self) -> str:
        return self.data.decode(self.codec, "replace").removeprefix("\ufeff")

    @cached_property
    def _splits_at_apostrophes(self) -> bool:
        return DicEditor(self.data, self.name).splits_at_apostrophes

    @cached_property
    def _conventions(self) -> tuple[bool, bool]:
        """Whether all its accents are decomposed, and whether it has variants with `’`."""
        code = re.sub("%.*|[0-9]", "", self._text)
        decomposed = unicodedata.is_normalized("NFD", code) and not unicodedata.is_normalized("NFC", code)
        return decomposed and self.format != "dic", "’" in code

    def _format_variants(self, text: str) -> list[str]:
        """Return the forms in which this file's conventions write the pattern or exception `text`."""
        decomposed, has_curly_variants = self._conventions
        text = unicodedata.normalize("NFD", text) if decomposed else text
        return add_curly_variants([text]) if has_curly_variants else [text]

    def _normalise_key(self, text: str) -> str:
        text = unicodedata.normalize("NFC", text) if self._conventions[0] else text
        return to_lower(text, self.language or self.contents.language)

    def _apply_text_edit(self, edit: Edit, in_place: bool) -> bytes:
        editor = TextEditor(self._text, self.name, self.format == "tex")
        patterns = {
            letters: self._format_variants(join_pattern(letters, digits)) if any(digits) else []
            for letters, digits in sorted(edit.patterns.items())
        }
        existing_patterns = {
            letters: variants for letters, variants in patterns.items() if letters in self.table
        }
        rewritten_keys = editor.rewrite_words(
            PATTERNS_COMMAND, existing_patterns, lambda text: self._normalise_key(split_pattern(text)[0])
        )
        if missing_keys := existing_patterns.keys() - rewritten_keys:
            raise self._build_included_error(min(missing_keys))
        editor.add_words(
            PATTERNS_COMMAND,
            [
                text
                for letters, variants in patterns.items()
                if letters not in rewritten_keys
                for text in variants
            ],
        )

        exceptions = {
            word: self._format_variants(text) if text else []
            for word, text in sorted(edit.exceptions.items())
        }
        rewritten_keys = editor.rewrite_words(
            EXCEPTIONS_COMMAND,
            exceptions if in_place else {},
            lambda text: self._normalise_key(strip_breaks(text)),
        )
        editor.add_words(
            EXCEPTIONS_COMMAND,
            [
                text
                for word, variants in exceptions.items()
                if word not in rewritten_keys
                for text in variants
            ],
        )
        byte_order_mark = self.data[: len(self.data) - len(self._text.encode(self.codec))]
        return byte_order_mark + editor.text.encode(self.codec)

    def _validate_removals(self, new_file: "EditablePatternFile", edit: Edit) -> "EditablePatternFile":
        """Return `new_file`. Raises InputError if `edit` removes an exception of an included file."""
        for word, text in edit.exceptions.items():
            if not text and word in new_file.exceptions:
                raise self._build_included_error(word)
        return new_file

    def _build_included_error(self, text: str) -> InputError:
        included_names = ", ".join(self.included)
        return InputError(
            f"{format_excerpt(text)} is in {included_names}, which {self.name} only reads. "
            "Overrule it instead."
        )


def format_unified_diff(
    old_file: EditablePatternFile,
    new_file: EditablePatternFile,
    fixed_words: Sequence[Sequence[str]],
    other_change_count: int,
    edit_notes: Iterable[str] = (),
) -> bytes:
    """Return the diff from `old_file` to `new_file` after a description, or empty bytes if they are equal.

    `patch` and `git apply` both skip the description. It is for third parties, so it is always in English.
    """
    description = [f"Correct the hyphenation of {len(fixed_words):,} word{'s' * (len(fixed_words) != 1)}", ""]
    description += [f"  {before} -> {after}" for before, after in fixed_words]
    description += ["", f"Other words that are known to change: {other_change_count:,}"]
    description += [f"Edited by hand: {' '.join(note.split())}" for note in edit_notes]
    old_path, new_path = (_format_diff_path(f"{side}/{PurePath(old_file.name).name}") for side in "ab")
    before, after = (re.findall(rb"[^\n]*\n|[^\n]+", file.data) for file in (old_file, new_file))
    lines = difflib.diff_bytes(difflib.unified_diff, before, after, old_path, new_path)
    body = b"".join(
        line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n" for line in lines
    )
    return body and encode_lines(" ".join(sanitise_lines([line])) for line in [*description, ""]) + body


def _format_diff_path(path: str) -> bytes:
    """Return `path` for the header of a diff, as git writes it.

    A tab ends a path that has a space. A path with a special character is quoted, with octal escapes.
    """
    data = path.encode(errors="surrogateescape")
    if path.isprintable() and not re.search(r'["\\]| $', path):
        return data + b"\t" * (" " in path)
    return b'"%s"' % re.sub(rb'[^ -~]|["\\]', lambda match: b"\\%03o" % match[0][0], data)
