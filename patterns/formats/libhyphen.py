"""Reading libhyphen's `.dic`, the format of LibreOffice, Firefox and Scribus."""

import codecs
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress

from msgspec import structs

from hyphsite.errors import InputError
from patterns.engine.dic_rules import DicRules, Replacement, get_libhyphen_rules, parse_dic_line
from patterns.engine.pattern_table import (
    PatternTable,
    compute_suffix_digits,
    format_pattern_table,
    join_pattern,
    parse_pattern_table,
    split_pattern,
)
from patterns.formats.pattern_file import (
    PatternFile,
    build_line_error,
    can_match,
    collect_prefixes,
    extract_opening_comments,
    format_excerpt,
    restore_composition,
    split_lines,
    strip_digits,
)
from wordlists.core.text.characters import is_combining
from wordlists.core.text.spelling import normalise_apostrophes, to_lower

MAX_LINE_BYTES = 98  # libhyphen skips a longer line or, up to 2.8.8, reads it in chunks.
HYPHEN_JOINT = "1-1"  # Before NEXTLEVEL it splits a word at its hyphens, as our hyphenator does.
APOSTROPHE_JOINT = "1'1"
# Missing lines per line that repeats a shorter pattern. A prepared file that was edited manually misses a
# few; above this ratio it was never prepared. LibreOffice's files have under 0.01 or over 0.06.
MAX_MISSING_RATIO = 0.02

_MINIMUM = re.compile(r"((?:COMPOUND)?(?:LEFT|RIGHT))HYPHENMIN\s*([0-9]*)")
_PATTERN = re.compile("[^\0- ]+")
_NON_CANONICAL = re.compile("[0’]|[1-9][0-9]")

UNPREPARED_NOTE = (
    "This file holds plain TeX patterns, and was read as TeX and Pyphen read it. libhyphen skips some of "
    "their matches, so LibreOffice can give other breaks with this file than with our export of it."
)
APOSTROPHE_IGNORED_NOTE = (
    "libhyphen splits a word at an apostrophe before it applies this file. We match the word whole."
)
APOSTROPHE_SPLIT_NOTE = (
    "As libhyphen does, we split a word at an apostrophe before we apply this file. Only the .dic and .oxt "
    "formats can say that: in the others such a word is matched whole."
)
LIBHYPHEN_ONLY_NOTE = "Only the .dic and .oxt formats can hold this."
RESPELLING_NOTE = (
    "Some breaks change the spelling. Only the .dic and .oxt formats can make them: the others leave them "
    "out, and so do predictions."
)


@dataclass
class ParsedDic:
    """The lines of a `.dic` file. Patterns are keyed by line number."""

    comments: str
    encoding: str  # As line 1 names it.
    minimums: dict[str, int] = field(default_factory=dict)
    joints: dict[int, str] = field(default_factory=dict)  # Before NEXTLEVEL.
    patterns: dict[int, str] = field(default_factory=dict)
    no_hyphen: list[str] = field(default_factory=list)
    indented: dict[int, str] = field(default_factory=dict)  # libhyphen ignores them.
    has_levels: bool = False  # Without NEXTLEVEL, libhyphen supplies a first level.

    @property
    def splits_at_apostrophes(self) -> bool:
        return not self.has_levels or APOSTROPHE_JOINT in self.joints.values()


def read_dic(data: bytes, name: str, language: str) -> PatternFile:
    """Read `data` as libhyphen does. Unprepared patterns, which it misreads, are read as TeX does."""
    dic = parse_dic(data, name)
    lines = _normalise_lines(dic.patterns.values())
    plain_lines = {letters: line for letters, line in lines.items() if "/" not in line}
    rules = _build_rules(dic, tuple(line for line in lines.values() if "/" in line))
    file = PatternFile(
        tuple(line for letters, line in sorted(plain_lines.items()) if line != letters),
        left=dic.minimums.get("LEFT") or None,
        right=dic.minimums.get("RIGHT") or None,
        comments=dic.comments,
        notes=(
            *_describe_ignored_lines(dic),
            *_describe_invalid_changes([*dic.joints.values(), *dic.patterns.values()]),
        ),
        rules=structs.replace(rules, blanks=tuple(key for key, line in plain_lines.items() if line == key)),
    )
    if not rules.splits_compounds and not rules.changes:
        file = _simplify_file(file, structs.replace(rules, longest_only=False), bool(dic.joints), language)
    notes = [f"{rules.tex_incompatibility} {LIBHYPHEN_ONLY_NOTE}"] if rules.tex_incompatibility else []
    if not rules.tex_incompatibility and dic.splits_at_apostrophes and "'" in "".join(lines):
        notes.append(APOSTROPHE_SPLIT_NOTE if file.rules else APOSTROPHE_IGNORED_NOTE)
    if has_spelling_changes(rules):
        notes.append(RESPELLING_NOTE)
    return replace(file, notes=(*file.notes, *notes))


def has_spelling_changes(rules: DicRules | None) -> bool:
    """Return whether either level of `rules` has a pattern that changes the spelling."""
    return rules is not None and any("/" in line for line in (*rules.joints, *rules.changes))


def _simplify_file(file: PatternFile, rules: DicRules, has_joints: bool, language: str) -> PatternFile:
    """Return `file` with only the patterns that TeX needs, if those give the intended breaks."""
    from patterns.formats.pattern_trie import measure_preparation  # numpy is slow to load

    assert file.rules
    lines = [*file.patterns, *file.rules.blanks]
    missing_count, repeated_count = measure_preparation(lines)
    is_prepared = missing_count <= MAX_MISSING_RATIO * repeated_count
    usable_patterns = list(compress(file.patterns, map(can_match, strip_digits(file.patterns))))
    texts, normalisation_notes = restore_composition(usable_patterns)
    matches_hyphens = HYPHEN_JOINT not in rules.joints and "-" in "".join(lines)
    if is_prepared and (missing_count or matches_hyphens) and texts == usable_patterns:
        return file
    # Our own exports only treat each side of a hyphen as a word, which we always do.
    is_own_export = rules == DicRules((HYPHEN_JOINT,), file.left or 2, file.right or 2, ("-",))
    return replace(
        file,
        patterns=_remove_redundant(texts, language),
        rules=rules
        if not is_own_export and (is_prepared or has_joints or rules.tex_incompatibility)
        else None,
        notes=(*file.notes, *[UNPREPARED_NOTE] * (not is_prepared), *normalisation_notes),
    )


def convert_to_tex(patterns: Sequence[str], rules: DicRules | None, language: str) -> tuple[str, ...]:
    """Return one level of TeX patterns with the same plain breaks as `patterns` and `rules`.

    Words are no longer split at apostrophes. Raises InputError if TeX cannot express `rules`.
    """
    if not (rules := get_libhyphen_rules(rules)):
        return tuple(patterns)
    if rules.tex_incompatibility:
        raise InputError(f"{rules.tex_incompatibility} {LIBHYPHEN_ONLY_NOTE}")
    return _remove_redundant([*patterns, *map(_suppress_change, rules.changes)], language)


def parse_dic(data: bytes, name: str) -> ParsedDic:
    """Split `data` into its settings and pattern lines. Raises InputError if its encoding is invalid."""
    first_line, *body_lines = data.removeprefix(codecs.BOM_UTF8).splitlines() or [b""]
    declared_encoding = first_line.decode("latin-1").strip()
    encoding = resolve_codec(declared_encoding, name)
    dic = ParsedDic(
        extract_opening_comments(split_lines(b"\n".join(body_lines).decode(encoding, "replace"))),
        declared_encoding,
    )
    for line_number, raw_line in enumerate(body_lines, 2):
        if len(raw_line) > MAX_LINE_BYTES or raw_line.startswith((b"%", b"#", b"/")):
            continue
        try:
            line = raw_line.decode(encoding)
        except UnicodeError:
            raise build_line_error(
                name, line_number, f"this is not {encoding} text, as line 1 says it is."
            ) from None
        if "HYPHENMIN" in line and (match := _MINIMUM.match(line)):
            if not dic.has_levels:  # Those after NEXTLEVEL have no effect.
                dic.minimums[match[1]] = int(match[2] or 0)
        elif line.startswith("NOHYPHEN"):
            if not dic.has_levels:
                dic.no_hyphen = line.removeprefix("NOHYPHEN").strip().split(",")
        elif line.startswith("NEXTLEVEL"):
            if dic.has_levels:
                break  # libhyphen reads two levels.
            dic.joints, dic.patterns, dic.has_levels = dic.patterns, {}, True
        elif match := _PATTERN.match(line):
            dic.patterns[line_number] = match[0]
        elif line.strip()[:1] not in "%#":
            dic.indented[line_number] = line
    return dic


def _normalise_lines(raw_lines: Iterable[str]) -> dict[str, str]:
    """Return `raw_lines` in canonical form by their letters, with `'` as the only apostrophe.

    A later line replaces an earlier line with the same letters.
    """
    lines, blanks = {}, {}
    sorted_lines = sorted(raw_lines, key=lambda line: "’" not in line)
    for line, letters in zip(sorted_lines, _extract_letters(sorted_lines), strict=True):
        pattern, replacement = parse_dic_line(line) if "/" in line else (line, None)
        # A line that cannot match still shadows other lines with its prefix.
        if _is_unmatchable(letters):
            ends = (
                end for end, c in enumerate(letters) if c != c.lower() or c.isspace() or (end and c == ".")
            )
            prefix = letters[: next(ends, 0)]
            blanks[prefix] = prefix
        elif replacement:
            canonical_pattern = join_pattern(letters, split_pattern(pattern)[1])
            lines[letters] = "".join(format_change_line(canonical_pattern, replacement).split())
        elif "/" in line:
            lines[letters] = join_pattern(letters, tuple(map(_round_to_even, split_pattern(pattern)[1])))
        else:
            is_canonical = not _NON_CANONICAL.search(line)
            lines[letters] = line if is_canonical else join_pattern(letters, split_pattern(line)[1])
    return {letters: line for letters, line in (blanks | lines).items() if letters}


def _extract_letters(lines: Iterable[str]) -> list[str]:
    """Return the letters of the pattern in each of `lines`, with `'` as the only apostrophe."""
    text = re.sub("/.*", "", normalise_apostrophes("\n".join([*lines, ""])))
    return strip_digits(text.split("\n")[:-1])


def format_change_line(pattern: str, replacement: Replacement) -> str:
    """Return the `.dic` line for `pattern` and `replacement`. This is the inverse of `parse_dic_line`."""
    start, length, before, after = replacement
    has_initial_dot = pattern.lstrip("0123456789").startswith(".")
    return f"{pattern}/{before}={after},{start + 1 - has_initial_dot},{length}"


def _is_unmatchable(letters: str) -> bool:
    """Return whether `letters` can never match a lower-case word between two dots."""
    return letters != letters.lower() or "." in letters[1:-1] or len(letters.split()) != 1


def _describe_ignored_lines(dic: ParsedDic) -> list[str]:
    lines = dic.joints | dic.patterns
    ignored_lines = dic.indented | dict(
        compress(lines.items(), map(_is_unmatchable, _extract_letters(lines.values())))
    )
    if not ignored_lines:
        return []
    first_line_number = min(ignored_lines)
    return [
        f"Lines that libhyphen cannot use, because of a space, a capital or a dot: {len(ignored_lines):,}, "
        f"such as {format_excerpt(ignored_lines[first_line_number])} on line {first_line_number}. "
        f"If there are many, the file may not be in {dic.encoding}."
    ]


def _describe_invalid_changes(lines: Iterable[str]) -> list[str]:
    changes, notes = [line for line in lines if "/" in line], []
    if invalid_lines := [line for line in changes if not parse_dic_line(line)[1]]:
        notes.append(
            f"Patterns with / but no = make no break here: {len(invalid_lines):,}, "
            f"such as {format_excerpt(invalid_lines[0])}."
        )
    if unpositioned_lines := [line for line in changes if parse_dic_line(line)[1] and line.count(",") < 2]:
        notes.append(
            "Changes of spelling with no start and length replace their whole pattern: "
            f"{len(unpositioned_lines):,}, such as {format_excerpt(unpositioned_lines[0])}. "
            "libhyphen 2.8.8 drops further letters there, so add the two numbers."
        )
    return notes


def _build_rules(dic: ParsedDic, changes: tuple[str, ...]) -> DicRules:
    """Return the rules of `dic`, with libhyphen's default first level if it has none."""
    joints, no_hyphen, minimums = (
        list(_normalise_lines(dic.joints.values()).values()),
        dic.no_hyphen,
        dic.minimums,
    )
    left, right = (minimums.get(f"COMPOUND{side}", 0) for side in ("LEFT", "RIGHT"))
    encoding = "UTF-8" if dic.encoding.upper().startswith("UTF") else dic.encoding
    if not dic.has_levels:
        no_hyphen = ["-", "'", *"–" * (encoding == "UTF-8")]
        joints = [f"1{separator}1" for separator in no_hyphen]
        left, right = left or minimums.get("LEFT") or 3, right or minimums.get("RIGHT") or 3
    texts = tuple(dict.fromkeys(normalise_apostrophes(text) for text in no_hyphen if text))
    return DicRules(tuple(joints), min(left, 999), min(right, 999), texts, changes, True, (), encoding)


def _remove_redundant(patterns: Iterable[str], language: str) -> tuple[str, ...]:
    """Return `patterns` normalised, without implied patterns and guards for combining marks."""
    from patterns.formats.pattern_trie import find_essential_patterns  # numpy is slow to load

    text = to_lower("\n".join([*patterns, ""]), language)
    lines: Sequence[str] = text.split("\n")[:-1]
    keys = strip_digits(lines)
    if len(set(keys)) < len(keys) or _NON_CANONICAL.search(text):
        lines = format_pattern_table(parse_pattern_table(lines))
        keys = strip_digits(lines)
    table = {letters: line for letters, line in zip(keys, lines, strict=True) if can_match(letters)}
    essential_keys = sorted(compress(table, find_essential_patterns(list(table.values()))))
    return tuple(table[letters] for letters in essential_keys if not _is_guard(letters, table[letters]))


def _suppress_change(line: str) -> str:
    """Return the change `line` as a pattern that forbids its break, which the unchanged spelling lacks.

    `as5szony/sz=,2,1` gives `as6szony`.
    """
    pattern, replacement = parse_dic_line(line)
    assert replacement
    letters, digits = split_pattern(pattern)
    replaced_gaps = range(replacement.start, replacement.start + replacement.length + 1)
    return join_pattern(
        letters,
        tuple(_round_to_even(digit) if gap in replaced_gaps else digit for gap, digit in enumerate(digits)),
    )


def _round_to_even(digit: int) -> int:
    return min(digit + digit % 2, 8)


def prepare_table(table: PatternTable) -> PatternTable:
    """Return patterns that are equivalent to `table` in TeX, in the form that libhyphen requires.

    At each letter libhyphen applies only the longest pattern *prefix* that ends there. So every prefix must
    carry the digits of all the patterns that are its suffixes: beside `banx1`, `a1n` needs `ba1n`.
    """
    prefixes = collect_prefixes(table)
    return {prefix: digits for prefix in prefixes if any(digits := compute_suffix_digits(table, prefix))}


def _is_guard(letters: str, pattern: str) -> bool:
    """Return whether `pattern`, which has `letters`, only forbids a break before a combining mark."""
    return len(letters) == 1 and is_combining(letters) and pattern[:-1] in {"2", "4", "6", "8"}


def resolve_codec(declared_encoding: str, name: str) -> str:
    """Return the Python codec for `declared_encoding`.

    Raises InputError, naming the file `name`, if unsupported.
    """
    # Not webencodings, which would read ISO8859-1 as Windows-1252.
    if declared_encoding.isdigit():
        raise build_line_error(
            name, 1, "this is a Hunspell spelling dictionary. Hyphenation files are named hyph_*.dic."
        )
    label = declared_encoding.lower().removeprefix("microsoft-").replace("tis620-2533", "tis620")
    if re.fullmatch(r"utf-?8|iso-?8859-([1-9]|1[013-6])|koi8-[ru]|(cp|windows-)125[0-8]|tis-?620", label):
        return label.upper()
    raise build_line_error(
        name,
        1,
        f"a .dic file starts with its encoding, such as UTF-8, not with {format_excerpt(declared_encoding)}.",
    )
