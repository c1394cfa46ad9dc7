"""Reading LaTeX. No macro is expanded, and no other file is opened."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any

from pylatexenc import latexwalker
from pylatexenc.latex2text import LatexNodes2Text

from hyphsite.errors import InputError
from wordlists.formats.documents import latex_syntax as syntax
from wordlists.formats.documents.prose import PLACEHOLDER, Prose, Style
from wordlists.formats.language_names import find_language_tag
from wordlists.formats.tex_conditionals import blank_skipped_text

_BABEL_OPTIONS = re.compile(r"\\(?:documentclass\s*\[([^][]*)\]|usepackage\s*\[([^][]*)\]\s*\{babel\})")
_MAIN_LANGUAGE = re.compile(r"(?:\\set(?:main|default)language\s*(?:\[[^][]*\])?\{|\bmain\s*=\s*)(\w+)")
_PARAGRAPH_BREAK = re.compile(r"\n[ \t]*\n")
_LIGATURES = {"---": "—", "--": "–", "``": "“", "''": "”", "`": "‘", "~": " ", "&": " "}
_LIGATURE = re.compile("|".join(_LIGATURES))
# babel's shorthands for German. Inside a word, `"` is never a quotation mark in any language.
_SHORTHANDS = dict(zip("aouAOUsz`'=~-|\"", [*"äöüÄÖÜßß„“--", "", "", ""], strict=True))
_GERMAN_SHORTHAND = re.compile(f'"([{re.escape("".join(_SHORTHANDS))}])')
_INNER_SHORTHAND = re.compile(rf"(?<=\w){_GERMAN_SHORTHAND.pattern}(?=\w|(?<=s))")
_TEXT_BY_MACRO = {
    **dict.fromkeys(("-", "/", "@", "relax", "protect", "textcompwordmark", "allowbreak"), ""),
    **dict.fromkeys(("TeX", "LaTeX", "LaTeXe"), PLACEHOLDER),
    **{sign: sign for sign in "%&$#_"},
    "\\": " ",
}


@cache
def _load_converter() -> Any:
    return LatexNodes2Text()


def parse_latex(text: str) -> Prose:
    """Return the prose of the LaTeX `text`: of its `document` environment, if it has one."""
    source = blank_skipped_text(syntax.simplify_source(text))
    preamble, _, body = source.rpartition(r"\begin{document}")
    language = _find_main_language(preamble)
    prose = Prose(default_languages={language})
    try:
        _add_nodes(prose, syntax.parse_nodes(body.partition(r"\end{document}")[0]), Style(language=language))
    except RecursionError:
        raise InputError("its groups are nested too deeply, or are never closed") from None
    except latexwalker.LatexWalkerError as error:
        raise InputError("it is not valid LaTeX, or is cut short") from error
    prose.end_paragraph()
    return prose


def _find_main_language(preamble: str) -> str:
    """Return the tag of the main language that `preamble` gives babel or polyglossia, or ""."""
    options = ",".join(map("".join, _BABEL_OPTIONS.findall(preamble))).split(",")
    names = [*options, *_MAIN_LANGUAGE.findall(preamble)]
    return next(filter(None, map(find_language_tag, reversed(names))), "")


def _add_nodes(prose: Prose, nodes: Sequence[Any], style: Style) -> None:
    """Add the text of the sibling `nodes` to `prose`. `style` holds until a declaration changes it."""
    command, argument_count = "", 0  # the last macro, whose arguments the following groups may be
    for index, node in enumerate(nodes):
        if isinstance(node, latexwalker.LatexGroupNode):
            if command and argument_count:
                prose.add_text(" ", style)
            language = find_language_tag(command[4:]) if command.startswith("text") else ""
            _add_nodes(prose, node.nodelist, style | Style(language=language) if language else style)
            argument_count += 1
            continue
        command, argument_count = "", 0
        if isinstance(node, latexwalker.LatexCharsNode):
            _add_characters(prose, node.chars, style)
        elif isinstance(node, latexwalker.LatexMathNode):
            prose.add_text(PLACEHOLDER, style)
        elif isinstance(node, latexwalker.LatexEnvironmentNode):
            _add_environment(prose, node, style)
        elif isinstance(node, latexwalker.LatexMacroNode):
            command = node.macroname
            if command in ("tt", "ttfamily"):
                style = style | Style(is_code=True)
            elif command == "selectlanguage":
                style = style | _parse_language_argument(node, -1)
            has_group = index + 1 < len(nodes) and isinstance(nodes[index + 1], latexwalker.LatexGroupNode)
            _add_macro(prose, node, style, has_group and bool(nodes[index + 1].nodelist))


def _add_characters(prose: Prose, characters: str, style: Style) -> None:
    shorthand = _GERMAN_SHORTHAND if style.get("language") == "de" else _INNER_SHORTHAND
    if '"' in characters:
        characters = shorthand.sub(lambda match: _SHORTHANDS[match[1]], characters)
    characters = _LIGATURE.sub(lambda match: _LIGATURES[match[0]], characters)
    for index, text in enumerate(_PARAGRAPH_BREAK.split(characters)):
        if index:
            prose.end_paragraph()
        prose.add_text(text, style)


def _list_arguments(node: Any) -> list[Any]:
    """Return a node for each item of the signature of `node`. A missing argument is None."""
    return list(node.nodeargd.argnlist if node.nodeargd else ())


def _parse_language_argument(node: Any, index: int) -> Style:
    """Return the style of the language that the argument of `node` at `index` names."""
    arguments = _list_arguments(node)
    name = arguments[index].latex_verbatim().strip("{}") if arguments and arguments[index] else ""
    return Style(language=find_language_tag(name) or name)


def _add_environment(prose: Prose, node: Any, style: Style) -> None:
    name = node.environmentname
    if syntax.CODE_ENVIRONMENTS.fullmatch(name):
        prose.add_text(PLACEHOLDER, style)
        return
    if name.startswith("otherlanguage"):
        style = style | _parse_language_argument(node, -1)
    elif language := find_language_tag(name):
        style = style | Style(language=language)
    prose.end_paragraph()
    _add_nodes(prose, node.nodelist, style)
    prose.end_paragraph()


def _add_macro(prose: Prose, node: Any, style: Style, precedes_group: bool) -> None:
    """Add the text of the macro `node`. If `precedes_group`, an unknown macro only formats that group."""
    name, last_argument = node.macroname, _list_arguments(node)[-1:]
    if name in syntax.SILENT_MACROS:
        return
    if name in syntax.CODE_MACROS:
        prose.add_text(PLACEHOLDER, style)
    elif name in syntax.PARAGRAPH_MACROS:
        prose.open_paragraph()
        _add_nodes(prose, last_argument, style)
        prose.close_paragraph()
    elif name in syntax.INLINE_MACROS:
        if name in ("foreignlanguage", "textlang"):
            style = style | _parse_language_argument(node, -2)
        _add_nodes(prose, last_argument, style)
    elif name in ("item", "par"):
        prose.end_paragraph()
        _add_nodes(prose, last_argument, style)
        prose.add_text(" ", style)
    elif name in _TEXT_BY_MACRO:
        prose.add_text(_TEXT_BY_MACRO[name], style)
    elif name in syntax.ACCENT_MACROS:
        prose.add_text(_load_converter().macro_node_to_text(node) if any(last_argument) else "", style)
    elif not precedes_group:
        prose.add_text(_convert_symbol(name), style)


def _convert_symbol(name: str) -> str:
    """Return the character that the macro `name` prints, such as `ß` for `ss`, or else a space."""
    spec = _load_converter().latex_context.get_macro_spec(name)
    text = spec.simplify_repl if spec else None
    return text if isinstance(text, str) and len(text) == 1 else " "
