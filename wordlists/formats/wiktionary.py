"""Reading Wiktionary entries as kaikki.org extracts them: one JSON object on each line."""

import codecs
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import accumulate, chain

import msgspec
import zstandard

from wordlists.core.text.characters import (
    ACCENT,
    VOWELS,
    build_character_class,
    detect_main_script,
    strip_accents,
)
from wordlists.core.text.normalisation import BREAK_MARKS
from wordlists.core.text.spelling import get_primary_language, insert_breaks, to_lower
from wordlists.formats.batches import (
    BLANK_REASON,
    EARLY_ABORT_REJECTIONS,
    MAX_REJECTED_TEXT_LENGTH,
    InputFile,
    NormalisedBatch,
    RawRow,
    normalise_rows,
    validate_rejection_count,
)
from wordlists.formats.decoding import build_encoding_error, iter_numbered_lines, replace_nul, validate_size
from wordlists.formats.dumps import iter_dump_lines
from wordlists.formats.options import AmbiguousInputError

MAX_LANGUAGE_CHOICES = 5
# These bound the memory for counting entries. A real dump has a few thousand short codes.
MAX_LANGUAGE_COUNT, MAX_CODE_LENGTH = 20_000, 50
OTHER_LANGUAGE_REASON = "in another language"
# Some editions file these languages under the code of their macrolanguage.
MACROLANGUAGES = {"bs": "sh", "cnr": "sh", "hr": "sh", "sr": "sh", "nb": "no", "nn": "no"}

_MARKS = re.compile(build_character_class(BREAK_MARKS - {"*"} | set("‐.")))
_OBSOLETE_TAG = re.compile(
    r"(?i)obsolete|archaic|dated|superseded|historical|nonstandard|proscribed|\bpre-?(reform|\d{4})|veraltet"
)
# A possible syllable nucleus: a vowel, or a sonorant with no adjacent vowel, as in `prsten`.
_SONORANTS = "lmnrлмнр"
_NUCLEUS = re.compile(f"[{VOWELS}ъ]|(?<![{VOWELS}{_SONORANTS}])[{_SONORANTS}](?![{VOWELS}])")


class _TaggedItem(msgspec.Struct, omit_defaults=True):
    tags: list[str] | None = None
    raw_tags: list[str] | None = None

    @property
    def is_current(self) -> bool:
        return not any(map(_OBSOLETE_TAG.search, [*(self.tags or ()), *(self.raw_tags or ())]))


class _HyphenationParts(_TaggedItem):
    parts: list[str] | None = None


class _Sound(_TaggedItem):
    hyphenations: list[_HyphenationParts] | None = None
    hyphenation: list[str] | str | None = None


class _WiktionaryEntry(_Sound):
    word: str = ""
    lang_code: str | None = None
    lang: str | None = None  # the language's name, in the language of the edition
    sounds: list[_Sound] | None = None
    senses: list[_TaggedItem] | None = None


class _Headword(msgspec.Struct, gc=False):
    line: int
    word: str
    current_texts: list[str]
    obsolete_texts: list[str]


_decode_json = msgspec.json.Decoder(_WiktionaryEntry).decode


def _strip_line(line: bytes) -> bytes:
    """Return `line` without a byte order mark, and without the spaces and commas around its entry."""
    return line.removeprefix(codecs.BOM_UTF8).strip(b" \t,")


def _format_excerpt(line: bytes) -> str:
    """Return the start of `line`, for a report."""
    return line[:MAX_REJECTED_TEXT_LENGTH].decode(errors="replace")


def _decode_entry(line_number: int, line: bytes) -> _WiktionaryEntry | None:
    """Return the entry in `line`, or None if it has none.

    Raise `InputError`, which names `line_number`, if an invalid line is not UTF-8.
    """
    try:
        return _decode_json(line)
    except (msgspec.MsgspecError, RecursionError, UnicodeDecodeError):
        if line.decode(errors="ignore").encode() != line:
            raise build_encoding_error(line_number, "utf-8") from None
        return None


def compact_dump(lines: Iterable[bytes]) -> bytes:
    """Return the dump `lines` as a Zstandard file with only the JSON fields that `read_wiktionary` uses.

    Every line keeps its number, so the result gives the same words and counts as the dump.
    """
    output, encode = io.BytesIO(), msgspec.json.Encoder().encode
    with zstandard.ZstdCompressor(1).stream_writer(output, closefd=False) as writer:
        for line_number, line in enumerate(map(_strip_line, lines), 1):
            entry = _decode_entry(line_number, line)
            writer.write((_format_excerpt(line).encode() if entry is None else encode(entry)) + b"\n")
            validate_size(output.tell(), "the dump's list of headwords")
    return output.getvalue()


def _iter_entries(file: InputFile) -> Iterator[tuple[int, _WiktionaryEntry]]:
    """Yield (line number, entry) for each entry of `file` that has a headword, and record the other lines."""
    lines = (
        iter_dump_lines(io.BytesIO(file.dump))
        if file.dump
        else (line.encode() for _, line in iter_numbered_lines(file.text))
    )
    stats, entry_count = file.stats, 0
    for line_number, line in enumerate(map(_strip_line, lines), 1):
        stats.line_count = line_number
        entry = _decode_entry(line_number, line)
        if entry and entry.word.strip():
            entry_count += 1
            yield line_number, entry
            continue
        text = _format_excerpt(line)
        if entry:
            file.skip_line(line_number, text, "an entry with no headword, such as a redirect")
        elif not line:
            file.skip_line(line_number, text, BLANK_REASON)
        else:
            file.reject_line(line_number, text, "is not a Wiktionary entry in JSON on one line")
            validate_rejection_count(stats.rejected_lines, entry_count, EARLY_ABORT_REJECTIONS)


def read_wiktionary(file: InputFile) -> Iterator[NormalisedBatch]:
    """Return batches of the headwords of one language, each with its current hyphenations or else bare.

    Only the headwords that may be selected are held in memory. Raise `AmbiguousInputError` if the language of
    `file.options` has no entries, or if none is given and `file` has several.
    """
    tag = (file.options.entry_language or file.options.language).strip().lower()
    # In order of preference. Entries that state no language have the code "".
    headwords_by_code: dict[str, list[_Headword]] = {
        code: [] for code in (tag, get_primary_language(tag), "")
    }
    entry_counts, stored_length = Counter[str](), 0
    for line_number, entry in _iter_entries(file):
        if code := (entry.lang_code or "").strip().lower()[:MAX_CODE_LENGTH]:
            if not tag and not entry_counts:
                headwords_by_code[code] = []
            if len(entry_counts) < MAX_LANGUAGE_COUNT or code in headwords_by_code:
                entry_counts[code] += 1
        word = unicodedata.normalize("NFC", entry.word.strip())
        if code not in headwords_by_code:
            file.skip_line(line_number, word, OTHER_LANGUAGE_REASON)
        elif entry.senses and all("misspelling" in (sense.tags or ()) for sense in entry.senses):
            file.skip_line(line_number, word, "a misspelling")
        else:
            texts = _extract_hyphenations(entry, word, file.options.middle_dot)
            headwords_by_code[code].append(_Headword(line_number, word, *texts))
            stored_length += len(word) * (1 + sum(map(len, texts)))
            validate_size(stored_length, "the dump's list of headwords")
    file.notes.append("A word is read as bare if its entry has no current hyphenation that spells it.")
    selected_code = _select_language(tag, headwords_by_code, entry_counts)
    headwords = headwords_by_code.pop(selected_code)
    if len(entry_counts) > 1:
        file.notes.append(f"Only entries in the language “{selected_code}” are read.")
        for other in chain(*headwords_by_code.values()):
            file.skip_line(other.line, other.word, OTHER_LANGUAGE_REASON)
    elif uncoded_headwords := headwords_by_code.get(""):
        headwords = sorted(headwords + uncoded_headwords, key=lambda headword: headword.line)
    return normalise_rows(file, _iter_rows(file, headwords))


def _select_language(tag: str, candidate_codes: Iterable[str], entry_counts: Counter[str]) -> str:
    """Return the first of `candidate_codes` that is in `entry_counts`, or "" if no entry states a language.

    `tag` is the requested language, or "". Raise `AmbiguousInputError` if the user must choose.
    """
    if not entry_counts:
        return ""
    code = next((code for code in candidate_codes if code in entry_counts), "")
    if code and (tag or len(entry_counts) == 1):
        return code
    macrolanguage = MACROLANGUAGES.get(get_primary_language(tag))
    codes = sorted(entry_counts, key=lambda code: (code != macrolanguage, -entry_counts[code]))
    choices = {
        replace_nul(code): f"Entries in “{replace_nul(code)}”: {entry_counts[code]:,}"
        for code in codes[:MAX_LANGUAGE_CHOICES]
    }
    listed_codes = ", ".join([*choices, *["…"] * (len(codes) > len(choices))])
    message = (
        f"it has no entries in the language “{tag}”, only in {listed_codes}"
        if tag
        else f"it holds several languages ({listed_codes})"
    )
    raise AmbiguousInputError(message, "entry_language", choices)


def _iter_rows(file: InputFile, headwords: list[_Headword]) -> Iterator[RawRow]:
    for headword in headwords:
        texts = headword.current_texts or [""]
        file.stats.extra_word_count += len(texts) + len(headword.obsolete_texts) - 1
        for text in headword.obsolete_texts:
            file.skip_line(headword.line, text, "an obsolete hyphenation")
        yield from (RawRow(headword.line, headword.word, text) for text in texts)


def _extract_hyphenations(entry: _WiktionaryEntry, word: str, middle_dot: str) -> tuple[list[str], list[str]]:
    """Return the current hyphenations of `word` in `entry`, and the obsolete ones.

    `middle_dot` is the user's option for the meaning of `·`.
    """
    hyphenations: list[tuple[str, bool]] = []
    for item in (entry, *(entry.sounds or ())):
        # The entry's own tags describe the word, not its breaks.
        is_current = item is entry or item.is_current
        if item.hyphenations:  # the legacy field then duplicates these, without the tags
            hyphenations += [
                ("-".join(variant.parts or ()), is_current and variant.is_current)
                for variant in item.hyphenations
            ]
        elif isinstance(legacy_value := item.hyphenation or [], str):
            hyphenations += [(hyphenation, is_current) for hyphenation in re.split("[,;]", legacy_value)]
        else:  # either the parts of one hyphenation, or several complete hyphenations
            hyphenations += [
                (hyphenation, is_current) for hyphenation in ("-".join(legacy_value), *legacy_value)
            ]
    is_current_by_text: dict[str, bool] = {}
    for hyphenation, is_current in hyphenations:
        has_no_break_dots = "·" in hyphenation and not _is_middle_dot_a_break(entry, middle_dot)
        if text := _apply_hyphenation(word, hyphenation, entry.lang_code or "", has_no_break_dots):
            is_current_by_text[text] = is_current or is_current_by_text.get(text, False)
    current_texts = [text for text, is_current in is_current_by_text.items() if is_current]
    obsolete_texts = [text for text, is_current in is_current_by_text.items() if not is_current]
    return current_texts, obsolete_texts


def _is_middle_dot_a_break(entry: _WiktionaryEntry, middle_dot: str) -> bool:
    """Return whether `·` marks a break in `entry`, unless the option `middle_dot` decides that.

    In the Russian edition it marks a syllable boundary at which the word must not be broken. That is the only
    extracted edition whose language names are in Cyrillic.
    """
    return middle_dot == "break" if middle_dot else detect_main_script(entry.lang or "") != "CYRILLIC"


def _apply_hyphenation(word: str, hyphenation: str, language: str, has_no_break_dots: bool) -> str:
    """Return `word` with the breaks of `hyphenation`. With `has_no_break_dots`, its `·` marks no break.

    Return "" if `hyphenation` spells another word or is uninformative.
    """
    hyphenation = hyphenation.replace("·", "") if has_no_break_dots else hyphenation
    parts = [_extract_base_letters(part, language) for part in _MARKS.split(hyphenation)]
    letter_positions = [i for i, character in enumerate(word) if _extract_base_letters(character, language)]
    if "".join(parts) != _extract_base_letters(word, language) or not letter_positions:
        return ""
    offsets = set(accumulate(map(len, parts))) - {0, len(letter_positions)}
    # If a word may have two syllables but has no break, its breaks were probably never entered.
    if not offsets and not has_no_break_dots and len(_NUCLEUS.findall("".join(parts))) != 1:
        return ""
    return insert_breaks(
        word, [letter_positions[offset] for offset in offsets if word[letter_positions[offset] - 1] != "-"]
    )


def _extract_base_letters(text: str, language: str) -> str:
    """Return `text` in lower case without accents or separators.

    Hyphenations have stress marks that headwords lack.
    """
    text = strip_accents(to_lower(unicodedata.normalize("NFC", text), language))
    return re.sub(r"[-\sˈˌ]", "", ACCENT.sub("", text)).replace("ς", "σ")
