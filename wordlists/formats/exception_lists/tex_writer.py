"""Writing exceptions that pdfTeX, XeTeX and LuaTeX all load. Each engine skips what it cannot represent.

The file has only the words and fixed text, and a word has no character that is special to TeX.
"""

from collections.abc import Iterator

from wordlists.core.text.breaks import parse_marked_text, to_plain_text
from wordlists.core.text.characters import build_character_class, find_distinct_characters, is_combining
from wordlists.core.text.spelling import normalise_apostrophes
from wordlists.core.text.strings import Mask, Strings
from wordlists.formats.exception_lists.exception_texts import compute_exception_texts
from wordlists.formats.tex_encodings import (
    LETTERS_BY_ENCODING,
    UNICODE_ENGINE_TEST,
    find_eight_bit_letters,
    format_lccodes,
)
from wordlists.formats.writers import EntryBlocks, ExportContext

_TEX_COMMAND = r"\hyphenation"
_BABEL_COMMAND = r"\babelhyphenation[\languagename]"
_HEADER = (
    "% Hyphenation exceptions for the document's main language. Input this file in the preamble,\n"
    "% after the packages fontenc and babel."
)
MAX_EXCEPTION_COUNT = 8191  # TeX Live's `hyph_size`; LuaTeX has no limit
_SIZE_WARNING = f"% Only LuaTeX can load this file: other engines hold {MAX_EXCEPTION_COUNT:,} exceptions."
_T1_ENCODING_TEST = (
    "% These words need XeTeX, LuaTeX or the font encoding T1.\n"
    r"\ifnum\ifx ’’0\else\ifx\pdfstrcmp\undefined1\else\pdfstrcmp{\csname cf@encoding\endcsname}{T1}\fi\fi=0"
    r"\relax"
)
_LUATEX_TEST = r"\ifx\directlua\undefined\else"
_COMPOSED_LETTERS = set("șțȷĳ")  # LaTeX builds them from several glyphs, which an exception may not have.


def write_tex(blocks: EntryBlocks, context: ExportContext, command: str = _TEX_COMMAND) -> Iterator[bytes]:
    """Write the words as arguments of `command`. TeX ignores case, so a word has only its shared breaks."""
    marked = Strings.concat([compute_exception_texts(entries, context.minimums) for entries in blocks])
    words_by_test = _group_by_engine_test(marked.map_lines(normalise_apostrophes), context.language)
    lines = [_HEADER, *[_SIZE_WARNING] * (len(marked) > MAX_EXCEPTION_COUNT)]
    for test, words in words_by_test.items():
        if not test:
            lines += _format_groups(command, words, keep_empty=True)
        elif words:
            lines += [test, *_format_groups(command, words), r"\fi"]
    yield "".join(f"{line}\n" for line in lines).encode()


def _group_by_engine_test(marked: Strings, language: str) -> dict[str, Strings]:
    """Return the `marked` texts in TeX's notation, by the conditional that they need, or by ""."""
    texts = marked.map_lines(to_plain_text)
    has_real_hyphen = texts.contains("--")
    luatex_words = Strings.from_items(map(_format_for_luatex, marked[has_real_hyphen | marked.contains("{")]))
    texts = texts[~has_real_hyphen]
    is_eight_bit = _has_only_letters(texts, find_eight_bit_letters(language, texts.lines))
    is_t1 = _has_only_letters(texts, {*LETTERS_BY_ENCODING["ec"], "'"})
    return {
        "": texts[is_eight_bit],
        _T1_ENCODING_TEST: texts[~is_eight_bit & is_t1],
        UNICODE_ENGINE_TEST: Strings.concat([texts[~is_eight_bit & ~is_t1], _build_curly_variants(texts)]),
        _LUATEX_TEST: Strings.concat([luatex_words, _build_curly_variants(luatex_words)]),
    }


def _has_only_letters(texts: Strings, letters: set[str]) -> Mask:
    """Return the mask of the `texts` that have only `letters`, in either case, that LaTeX has glyphs for."""
    letters = letters - _COMPOSED_LETTERS
    capitals = {capital for letter in letters if len(capital := letter.upper()) == 1}
    allowed = {*letters, *capitals, *["İ"] * ("ı" in letters), "-", "\n"}
    other_characters = find_distinct_characters(texts.lines) - allowed
    return ~texts.matches_regex(build_character_class({*other_characters, "’"}))


def write_babel(blocks: EntryBlocks, context: ExportContext) -> Iterator[bytes]:
    """Write the words with babel's command, which applies them when their language is selected."""
    return write_tex(blocks, context, _BABEL_COMMAND)


def _format_groups(command: str, words: Strings, keep_empty: bool = False) -> list[str]:
    """Return the lines that declare `words` with `command`.

    An apostrophe or another symbol is an error unless it has a lower-case code. Such words use TeX's own
    command, because babel's would run after the codes have been restored.
    """
    characters = find_distinct_characters(words.lines) - set("\n-={}")
    symbols = {c for c in characters if not c.isalpha() and not is_combining(c)}
    has_symbol = words.matches_regex(build_character_class({*symbols, "’"}))
    lines = [f"{command}{{\n{words[~has_symbol].lines}}}"] if keep_empty or not has_symbol.all() else []
    if has_symbol.any():
        group = f"{_TEX_COMMAND}{{\n{words[has_symbol].lines}}}"
        lines += [r"\begingroup", *format_lccodes(symbols), group, r"\endgroup"]
    return lines


def _build_curly_variants(words: Strings) -> Strings:
    """Return the `’` variant of each of `words` that has `'`."""
    return words[words.contains("'")].map_lines(lambda lines: lines.replace("'", "’"))


def _format_for_luatex(marked: str) -> str:
    """Return `marked` with `=` for a real hyphen, and a discretionary for a spelling change."""
    spelling, breaks = parse_marked_text(marked)
    word = spelling = spelling.replace("-", "=")
    for break_ in reversed(breaks):
        (start, end), change = break_.span, break_.change
        mark = f"{{{change.before}-}}{{{change.after}}}{{{spelling[start:end]}}}" if change else "-"
        word = word[:start] + mark + word[end:]
    return word
