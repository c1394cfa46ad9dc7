"""Parsing LaTeX into pylatexenc's nodes, and the tables of what its commands mean."""

import re
from collections.abc import Mapping
from typing import Any

from pylatexenc.latexwalker import LatexToken, LatexWalker
from pylatexenc.macrospec import EnvironmentSpec, LatexContextDb, MacroSpec


def _index_by_name(names_by_signature: Mapping[str, str]) -> dict[str, str]:
    return {name: signature for signature, names in names_by_signature.items() for name in names.split()}


# A signature has `*` for an optional star, `[` for an optional argument and `{` for a mandatory one.
# No argument of these commands is prose.
SILENT_MACROS = _index_by_name(
    {
        "*[[{": "label index glossary includegraphics input include includeonly includepdf usepackage nocite "
        "bibliography bibliographystyle addbibresource bibitem hspace vspace addvspace pagestyle "
        "thispagestyle pagenumbering color pagecolor hyphenation babelhyphenation lstset lstinputlisting "
        "verbatiminput hypersetup graphicspath stepcounter refstepcounter cline cmidrule phantom hphantom "
        "vphantom enlargethispage markright fontfamily fontseries fontshape fontencoding captionsetup "
        "tikzset linespread geometry newcounter newlength selectlanguage",
        "[{{": "setlength addtolength setcounter addtocounter settowidth rule fontsize markboth inputminted "
        "addtocontents",
        "{{{": "addcontentsline definecolor",
        "*{[[{": "newcommand renewcommand providecommand DeclareRobustCommand newtheorem",
        "*{[[{{": "newenvironment renewenvironment",
    }
)
# These print something that is not prose.
CODE_MACROS = _index_by_name(
    {
        "*[[{": "texttt code file cs ensuremath ref pageref eqref autoref nameref cref Cref vref cite citep "
        "citet citeauthor citeyear citealt citealp parencite textcite autocite footcite Cite gls glspl Gls "
        "acrshort ac si num unit ce email arabic roman Roman alph",
        "[{{": "SI qty",
    }
)
# Only the last argument of these is prose. In PARAGRAPH_MACROS it is a paragraph of its own.
PARAGRAPH_MACROS = _index_by_name(
    {
        "*[{": "part chapter section subsection subsubsection paragraph subparagraph caption title subtitle "
        "author footnote footnotetext endnote marginpar thanks"
    }
)
INLINE_MACROS = _index_by_name(
    {
        "[{": "hyperref",
        "[{{": "textcolor colorbox hyperlink hypertarget scalebox rotatebox foreignlanguage textlang",
        "[[[{{": "parbox raisebox",
        "*{{{": "multicolumn multirow resizebox",
    }
)
ACCENT_MACROS = frozenset("'`\"^~=.cHkbdruv")
CODE_ENVIRONMENTS = re.compile(
    r"(equation|align|alignat|flalign|gather|multline|eqnarray|displaymath|math|tikzpicture|picture"
    r"|algorithmic|thebibliography|alltt)\*?"
)
_ENVIRONMENT_SIGNATURES = _index_by_name(
    {
        "[{": "tabular longtable array otherlanguage otherlanguage* multicols subfigure",
        "[[[{": "minipage",
        "{[{": "tabular* tabularx tabulary",
        "[{[{": "wrapfigure wraptable",
        "{{": "list",
    }
)

# What TeX does not read by its usual rules. The first alternative keeps `\%` from starting a comment.
_IRREGULAR_SOURCE = re.compile(
    r"(?P<escape>\\[^a-zA-Z])"
    r"|(?P<comment>%.*(?:\n[ \t]*(?![ \t]*\n))?)"
    r"|(?P<block>\\begin\{(?P<name>(?:[vV]erbatim|lstlisting|minted|comment|filecontents)\*?)\}"
    r"(?s:.*?)(?:\\end\{(?P=name)\}|\Z))"
    r"|(?P<link>\\href\{[^{}\n]*\})"
    r"|(?P<code>\\(?:verb\*?|url|path|nolinkurl|lstinline(?:\[[^][\n]*\])?|mintinline\{\w+\})"
    r"(?:\{[^{}\n]*\}|(?P<delimiter>[^\w\s{]).{,500}?(?P=delimiter)))"
    r"|(?P<definition>\\[gex]?def\s*\\[a-zA-Z@]+[^{}\n]{,50}(?=\{))"
    r"|(?P<dimension>\\(?:[hv]skip|kern|par(?:indent|skip))\s*=?\s*-?[0-9.]+\s*[a-z]{2})"
)
_REPLACEMENTS = {"block": "\n\n", "code": r"\texttt{}", "definition": r"\label", "dimension": " "}
_PLAIN_TEXT = re.compile(r"\s*+[^\\{}\[\]%$*]++")


def simplify_source(text: str) -> str:
    """Return the LaTeX `text` without comments, verbatim text, URLs and the heads of definitions."""
    return _IRREGULAR_SOURCE.sub(
        lambda match: match["escape"] or _REPLACEMENTS.get(match.lastgroup or "", ""), text
    )


class _Walker(LatexWalker):  # type: ignore[misc]
    """Reads ordinary text as one token, where the base class makes a token of each character."""

    def get_token(self, pos: int, *args: Any, **options: Any) -> Any:
        # `environments` is false where an argument is expected, which is one character if it has no braces.
        if options.get("environments", True) and (match := _PLAIN_TEXT.match(self.s, pos)):
            return LatexToken("char", match[0], pos, len(match[0]), "")
        return super().get_token(pos, *args, **options)


def parse_nodes(source: str) -> list[Any]:
    """Return pylatexenc's nodes for `source`, which is a result of `simplify_source`."""
    signatures = SILENT_MACROS | CODE_MACROS | PARAGRAPH_MACROS | INLINE_MACROS
    signatures |= dict.fromkeys(ACCENT_MACROS, "{") | dict.fromkeys(" &%$#_{}-,;!/@", "") | {"item": "["}
    context = LatexContextDb()
    context.add_context_category(
        "prose",
        macros=[MacroSpec(name, signature) for name, signature in signatures.items()],
        environments=[
            EnvironmentSpec(name, signature) for name, signature in _ENVIRONMENT_SIGNATURES.items()
        ],
    )
    context.set_unknown_macro_spec(MacroSpec("", "*["))
    context.set_unknown_environment_spec(EnvironmentSpec("", "["))
    return list(_Walker(source, context, tolerant_parsing=True).get_latex_nodes()[0])
