"""Writing patterns so that each TeX engine can load them through TeX Live's loader, `loadhyph-xx.tex`.

The loader gives one file to all engines. For pdfTeX it first maps UTF-8 to the language's 8-bit font
encoding, and any other letter is an error. For XeTeX it may go on to read `hyph-quote-xx.tex`, which has
the patterns with `’`, and a pattern that comes twice is an error too.
"""

from collections.abc import Iterable, Sequence

from patterns.formats.package import PatternPackage, build_curly_variants
from wordlists.core.text.characters import is_combining
from wordlists.core.text.spelling import get_primary_language
from wordlists.formats.tex_encodings import UNICODE_ENGINE_TEST, find_eight_bit_letters, format_lccodes

_LUATEX_RELOAD_LINES = [
    "% LuaTeX misses some matches if it gets its patterns in several parts, so it loads them again as one.",
    r"\ifx\directlua\undefined \else \directlua{",
    "  local this = lang.new(tex.language) local all = this:patterns()",
    "  this:clear_patterns() this:patterns(all)",
    r"}\fi",
]


def format_quote_file_name(package: PatternPackage) -> str:
    """Return the name of the file of `’` patterns.

    TeX Live has one French for all regions, and Chinese only as pinyin.
    """
    language = get_primary_language(package.tag)
    return f"hyph-quote-{package.tag.lower() if language == 'zh' else language}.tex"


def format_tex_body(package: PatternPackage, patterns: Sequence[str], exceptions: Sequence[str]) -> list[str]:
    """Return the lines that declare `patterns` and `exceptions`.

    If any has a symbol or a letter outside the 8-bit encoding, a section for Unicode engines comes first.
    """
    text = "".join([*patterns, *exceptions])
    characters = set(text) - set("0123456789.-")
    unicode_letters = characters - find_eight_bit_letters(package.tag, text)
    # These groups come last, where a person or a program would add a line.
    body = [
        *_format_group("patterns", filter(unicode_letters.isdisjoint, patterns), keep_empty=True),
        *_format_group(
            "hyphenation", filter(unicode_letters.isdisjoint, exceptions), keep_empty=bool(exceptions)
        ),
    ]
    symbols = {c for c in characters if not c.isalpha() and not is_combining(c)}
    if not unicode_letters and not symbols:
        return body
    unicode_lines = [
        *format_lccodes(symbols - {"'"} | ({"’"} if "'" in symbols else set())),
        *_format_group(
            "patterns", (pattern for pattern in patterns if not unicode_letters.isdisjoint(pattern))
        ),
        *_format_group(
            "hyphenation",
            [
                *(exception for exception in exceptions if not unicode_letters.isdisjoint(exception)),
                *build_curly_variants(exceptions),
            ],
        ),
    ]
    if curly_variants := build_curly_variants(patterns):
        quote_file_name = format_quote_file_name(package)
        unicode_lines += [
            f"% If {quote_file_name} is installed, XeTeX gets the next patterns from that file.",
            rf"\ifx\directlua\undefined \openin15={quote_file_name} \fi",
            r"\ifeof15",
            *_format_group("patterns", curly_variants),
            r"\else \closein15 \fi",
        ]
    return [
        r"\begingroup",
        *format_lccodes(symbols & {"'"}),
        UNICODE_ENGINE_TEST,
        *unicode_lines,
        r"\fi",
        *body,
        r"\endgroup",
        *(
            _LUATEX_RELOAD_LINES
            if curly_variants or not unicode_letters.isdisjoint("".join(patterns))
            else []
        ),
    ]


def format_quote_body(patterns: Sequence[str]) -> list[str]:
    """Return the lines of `hyph-quote-xx.tex` for `patterns`. Only Unicode engines read it."""
    curly_variants = build_curly_variants(patterns)
    symbols = {
        c for c in "".join(curly_variants) if not c.isascii() and not c.isalpha() and not is_combining(c)
    }
    return [
        r"\begingroup",
        *format_lccodes(symbols),
        *_format_group("patterns", curly_variants),
        r"\endgroup",
    ]


def _format_group(command: str, items: Iterable[str], keep_empty: bool = False) -> list[str]:
    lines = list(items)
    return [f"\\{command}{{", *lines, "}"] if lines or keep_empty else []
