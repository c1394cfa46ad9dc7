"""Reading and writing the files that a command line names: word lists, patterns and profiles.

The readers are slow to load, so the functions that use them import them.
"""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hyphsite.errors import InputError
from hyphsite.files import write_atomically
from patterns.engine.recipe import PROFILES, Profile
from patterns.formats.pattern_file import PatternFile
from patterns.formats.profiles import read_profile
from wordlists.formats.decoding import decompress
from wordlists.formats.input_files import read_input_file

if TYPE_CHECKING:
    from patterns.formats.editable_file import EditablePatternFile
    from wordlists.formats.batches import RejectedLine

STANDARD_STREAM = "-"


def get_display_name(path: str) -> str:
    """Return the name of `path` for messages."""
    return "standard input" if path == STANDARD_STREAM else str(path)


def format_rejected_line(path: str, rejected_line: "RejectedLine") -> str:
    """Return the location, text and error of `rejected_line` in the file `path`."""
    location = f"{get_display_name(path)}, line {rejected_line.line}"
    return f"{location}: {rejected_line.text!r} {rejected_line.reason}"


def read_file(path: str) -> bytes:
    """Return the bytes of `path`, or of standard input for `-`."""
    return sys.stdin.buffer.read() if path == STANDARD_STREAM else read_input_file(Path(path))


def validate_output_path(path: str, *other_paths: str | None) -> None:
    """Raise InputError if `path` is a directory, has no parent directory or is one of `other_paths`.

    Call it before long work.
    """
    target = Path(path)
    if target.is_dir() or not target.parent.is_dir():
        raise InputError(
            f"{path}: {'this is a directory' if target.is_dir() else 'there is no such directory'}."
        )
    if any(other_path and Path(other_path).resolve() == target.resolve() for other_path in other_paths):
        raise InputError(f"{path}: this command also uses that file for something else. Choose another name.")


def write_file(path: str, data: bytes | str) -> None:
    """Replace the file at `path` with `data`, atomically."""
    write_atomically(Path(path), [data.encode() if isinstance(data, str) else data])


def load_patterns(path: str, options: dict[str, Any]) -> PatternFile:
    """Parse the pattern file at `path`, with the encoding and language in `options`."""
    from patterns.formats.reader import build_include_loader, read_patterns

    data, encoding = _read_pattern_data(path, options)
    return read_patterns(
        data, get_display_name(path), encoding, options["language"], build_include_loader(path)
    )


def load_editable_file(
    path: str, options: dict[str, Any], *, converts_xml: bool = False
) -> "EditablePatternFile":
    """Parse the pattern file at `path` into a form that can be edited in place.

    With `converts_xml`, an XML file becomes a `.tex` file.
    """
    from patterns.formats.editable_file import EditablePatternFile
    from patterns.formats.reader import build_include_loader

    data, encoding = _read_pattern_data(path, options)
    return EditablePatternFile.read(
        data,
        get_display_name(path),
        encoding,
        options["language"],
        build_include_loader(path),
        converts_xml=converts_xml,
    )


def _read_pattern_data(path: str, options: dict[str, Any]) -> tuple[bytes, str]:
    """Return the decompressed bytes of `path`, and the encoding to decode them with."""
    data = decompress(read_file(path))
    is_utf8 = data.decode(errors="replace").encode() == data
    return data, options["pattern_encoding"] or ("utf-8" if is_utf8 else options["encoding"])


def load_profile(name: str) -> Profile:
    """Return the built-in profile `name`, or else the one in the file `name`.

    Raise InputError if neither exists.
    """
    if name in PROFILES:
        return PROFILES[name]
    if not Path(name).exists():
        raise InputError(f"{name} is neither a file nor a built-in profile ({', '.join(PROFILES)}).")
    return read_profile(read_file(name), name)


def select_output_format(path: str) -> str:
    """Return the pattern format that the extension of `path` names, or `pat` if it has none.

    Raise InputError if the extension is unknown.
    """
    from patterns.formats.writer import parse_extension, resolve_format

    return resolve_format(path) if parse_extension(path) else "pat"


def write_trained_patterns(
    patterns: tuple[str, ...], exceptions: tuple[str, ...], alphabet: str, options: dict[str, Any]
) -> None:
    """Export `patterns` and `exceptions`, which were trained on the letters of `alphabet`, to --output."""
    from patterns.formats.package import build_trained_package
    from patterns.formats.writer import export_package

    path, minimums = options["output"], (options["left"], options["right"])
    package = build_trained_package(patterns, exceptions, minimums, options["language"], alphabet)
    write_file(path, export_package(select_output_format(path), package)[1])
