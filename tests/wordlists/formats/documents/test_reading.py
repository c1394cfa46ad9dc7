import gzip

import pytest

from tests.wordlists.formats.documents.samples import (
    build_docx,
    build_epub,
    build_odt,
    build_paragraph,
    build_run,
    build_xhtml,
)
from tests.wordlists.formats.helpers import build_zip
from wordlists.formats.documents.reading import read_document_text, read_prose
from wordlists.formats.documents.words import count_words, iter_words
from wordlists.formats.options import AmbiguousInputError


def read_text(content, name, language="en", **options):
    data = content.encode() if isinstance(content, str) else content
    return " | ".join(read_prose(data, name, language, **options))


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<title>T</title><style>p{}</style><script>if(a<b)c</script><!-- c --><p title=t>One", "One"),
        (
            "<p><b>Hy</b>phen<wbr>a&shy;ti\u00adon caf&eacute;&nbsp;&#x61;u<br>lait",
            "Hyphenation café au lait",
        ),
        ("<p>Run <code>ls <i>all</i></code> or <kbd>grep</kbd>ped<pre>code</pre>", "Run … or …"),
        ("<p>So <math><mi>sin</mi></math> and <span class='math inline'>x</span>", "So … and …"),
        ("<p lang=de>Haus<p>house<ul><li lang=fr>toi<li>you</ul>", "house | you"),
        ("<table><tr><td lang=de>Haus<td>house<tr><td>two</table>", "house | two"),
        ("<div lang=de>das <i lang=en-GB>colour</i> Haus</div><p>Text", "…colour… | Text"),
        ("<p>note<sup><a>1</a></sup> M<sup>me</sup> ta<del>xx</del><ins>ble</ins>", "note Mme table"),
        ("\ufeff<p>e\u0301\r\nand</span>\rmore", "é and more"),
    ],
)
def test_html(markup, expected):
    assert read_text(markup, "a.html") == expected


def test_html_encodings():
    assert read_text("<meta charset=windows-1250><p>žluť".encode("cp1250"), "a.html") == "žluť"
    assert read_text("<p>žluť".encode("cp1250"), "a.html", encoding="windows-1250") == "žluť"
    assert read_text(gzip.compress("<p>žluť".encode("utf-16")), "a.html.gz") == "žluť"


@pytest.mark.parametrize("doctype", [{}, {"doctype": "<!DOCTYPE html>"}, {"doctype": ""}])
def test_epub_has_named_references_and_empty_elements(doctype):
    body = '<script/><p>One&nbsp;t<![CDATA[wo & ]]>three <i xml:lang="de">Haus</i></p>'
    assert read_text(build_epub(body, **doctype), "a.epub") == "One two & three …"


def test_malformed_xhtml_is_read_as_html():
    assert read_text(build_xhtml("<p>One<br>two & three"), "a.xhtml") == "One two & three"


def build_field_mark(kind):
    return f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>'


def test_docx():
    begin, separate, end = map(build_field_mark, ("begin", "separate", "end"))
    text_box = f"<w:txbxContent>{build_paragraph(build_run('Box'))}</w:txbxContent>"
    body = [
        build_paragraph(build_run("Title"), style="Chapter"),
        build_paragraph(
            build_run("Hy", "<w:b/>"),
            f"<w:proofErr/><w:del><w:r><w:delText>x</w:delText></w:r></w:del><w:moveFrom>{build_run('y')}"
            f"</w:moveFrom><w:ins>{build_run('phen')}</w:ins>",
            "<w:r><w:softHyphen/><w:t>ation</w:t><w:tab/><w:t>well</w:t><w:noBreakHyphen/><w:t>made</w:t></w:r>",
            build_run("2", '<w:vertAlign w:val="superscript"/>'),
            build_run("secret", "<w:vanish/>"),
        ),
        build_paragraph(
            *(begin, "<w:r><w:instrText>IF </w:instrText></w:r>", begin, separate, build_run("nested"), end),
            *(
                separate,
                build_run("Result "),
                end,
                build_run("ls", '<w:rStyle w:val="C1"/>'),
                build_run(" and "),
            ),
            "<m:oMath><m:r><m:t>sin</m:t></m:r></m:oMath>",
        ),
        build_paragraph(
            '<w:pPr><w:rPr><w:lang w:val="fr-FR"/></w:rPr></w:pPr>',
            build_run("Out", '<w:rPrChange><w:rPr><w:lang w:val="fr-FR"/></w:rPr></w:rPrChange>'),
            f"<w:r><mc:AlternateContent><mc:Choice>{text_box}</mc:Choice><mc:Fallback>{text_box}</mc:Fallback>"
            "</mc:AlternateContent></w:r>",
            build_run("side "),
            build_run("maison", '<w:lang w:val="fr-FR"/>'),
        ),
        build_paragraph(build_run("Haus"), style="Zitat"),
    ]
    data = build_docx("".join(body), footnotes=build_paragraph(build_run("Note")))
    expected = "Title | Hyphenation well\u2011made | Result … and … | Box | Outside … | Note"
    assert read_text(data, "a.docx") == expected


def test_docx_has_a_language_for_each_group_of_scripts():
    data = build_docx(build_paragraph(build_run("हिन्दी", '<w:lang w:bidi="hi-IN"/>'), build_run(" and")))
    assert (read_text(data, "a.docx", "hi"), read_text(data, "a.docx", "en")) == ("हिन्दी…", "… and")


def test_odt():
    body = (
        "<text:tracked-changes><text:deletion><text:p>deleted</text:p></text:deletion></text:tracked-changes>"
        '<text:h>Title</text:h><text:p text:style-name="P1">code</text:p>'
        "<text:p><text:span>Hy</text:span>phen<text:soft-page-break/>a\u00adtion<text:note><text:note-citation>i"
        "</text:note-citation><text:note-body><text:p>Note</text:p></text:note-body></text:note><text:s/>of "
        '<text:span text:style-name="T1">Haus</text:span> on <text:date>May</text:date>'
        "<office:annotation><text:p>comment</text:p></office:annotation></text:p>"
    )
    assert read_text(build_odt(body), "a.odt") == "Title | Note | Hyphenation of … on …"


def test_markdown():
    text = (
        "---\nkey: value\n---\n# Title\n\n**Hy**phen [link](http://example.org/path) `code` and $x + y$ "
        "cost $5 or $6[^n]\n\n```sh\nls\n```\n\n    ls\n\n[Haus]{lang=de} or <i lang=de>Hof</i>\n\n"
        "| a | b |\n|--|--|\n\n[^n]: Note\n"
    )
    assert read_text(text, "a.md") == "Title | Hyphen link … and … cost $5 or $6 | … or … | a | b | Note ↩︎"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (r"\section*[Short]{Title}\label{sec:a} un\emph{believ}a\-ble\index{x}", "Title | unbelievable"),
        (r"Gr\"o\ss e Gr{\"o}{\ss}e gar\c con na\"\i ve \v{c}as", "Größe Größe garçon naïve čas"),
        (
            "one% comment\n  word, 5\\% % comment\n\n``Two''---three~four\\\\[1ex]five",
            "oneword, 5% | “Two”—three four five",
        ),
        (r"a $x \sin y$ b \[ z \] c \begin{align*} u \end{align*} d", "a … b … c … d"),
        (r"a \verb|%{| b \url{http://x/%7e} c \href{http://x/%7e}{link} {\tt ls} d", "a … b … c link … d"),
        ("a\n\\begin{lstlisting}\n$ { %\n\\end{lstlisting}\nb \\iffalse no \\fi c", "a | b c"),
        (r"a \foreignlanguage{ngerman}{Haus} b \textfrench{toi} c\selectlanguage{german} Hof", "a … b … c…"),
        (r"a \begin{otherlanguage}{french}toi\end{otherlanguage} b", "a | b"),
        (r"a\footnote{Note} b \cite[p.~1]{key} \includegraphics[width=1cm]{file}", "Note | a b …"),
        (
            r"\begin{tabular}{ll}one&two\end{tabular}\begin{itemize}[nosep]\item[Term] text\end{itemize}",
            "one two | Term text",
        ),
        (r"\def\x#1{body}\newcommand{\y}[1]{body}\custom[key]{one}{two}", "one two"),
        (r"never {closed \emph", "never closed"),
    ],
)
def test_latex(body, expected):
    preamble = r"\documentclass{book}\usepackage[ngerman,english]{babel}\author{Name}"
    assert read_text(f"{preamble}\\begin{{document}}{body}\n\\end{{document}}\nafter", "a.tex") == expected


def test_latex_shorthands_for_german():
    text = r"""\usepackage[ngerman]{babel}\begin{document}"`"Ubergr"o"se Druck"-er"'"""
    assert read_text(text, "a.tex", "de") == "„Übergröße Drucker“"


def test_usfm():
    text = r"""\id GEN An edition
\h Genesis
\mt1 Genesis
\c 1
\s1 Creation
\r (John 1:1)
\p
\v 1 In~the \w begin|lemma="start"\w*ning\f + \fr 1:1 \ft Or first\f* was \tl tohu\tl*,\x - \xo 1:1 \xt Heb\x*
\v 2 and \zaln-s |x-lemma="b"\*\nd Lord\nd*\zaln-e\* said
\q1 Light \fig Caption|src="sun.png" size="col"\fig*
"""
    expected = "Genesis | Creation | Or first | In the beginning was …, and Lord said | Caption | Light"
    assert read_text(text, "01GEN.SFM") == expected


def test_a_zip_archive_of_documents():
    members = {
        "b.md": "*Two*",
        "a/a.odt": build_odt("<text:p>One</text:p>"),
        "README.md": "No",
        "c.png": b"\0",
    }
    assert read_text(build_zip(members | {"d.tex": r"\hyphenation{ta-ble}"}), "a.zip") == "One | Two"


def test_plain_text():
    assert read_text("One <b>\ntwo\n\nThree", "a.txt") == "One <b> two | Three"


def test_the_main_language_is_the_default():
    assert (
        read_text("<html lang=deu><p>Das Haus <i lang=de-AT>da</i> <i lang=en>is</i>", "a.html", "")
        == "Das Haus da …"
    )
    assert read_text("<p>The house <i lang=de>da</i>", "a.html", "") == "The house …"


def test_a_document_in_another_language_is_a_question():
    with pytest.raises(AmbiguousInputError, match="marked as “de”, and none as “en”") as error:
        read_text("<html lang=de><p>Haus", "a.html")
    assert list(error.value.choices) == ["de"]


def test_the_default_language_of_a_word_processor_is_no_mark():
    data = build_docx(build_paragraph(build_run("Dobrý den "), build_run("toi", '<w:lang w:val="fr-FR"/>')))
    paragraphs, notes = read_document_text(data, "a.docx", "cs")
    assert paragraphs == ["Dobrý den …"]
    assert "“en”, is read as “cs”" in notes[0] and "“fr” are left out" in notes[1]


def test_the_language_of_an_epub_package_is_only_a_default():
    assert read_text(build_epub("<p>Haus</p>", "en"), "a.epub", "de") == "Haus"
    assert read_text(build_epub("<p>house <i lang='de'>Haus</i></p>", "en"), "a.epub", "de") == "…Haus"


def test_only_words_are_counted():
    text = (
        "The well-known cat’s toy (and/or “cat”)—see https://example.org/cat, www.example.org, "
        "cat@example.org, /usr/bin/cat, cat.txt, cat_name, --cat, $CAT, cat(1), cat=dog, V:1, z. B., (re)do, "
        "i386 or 3rd…cat."
    )
    expected = {"The": 1, "well-known": 1, "cat’s": 1, "toy": 1, "and": 1, "or": 2, "cat": 2, "see": 1}
    assert count_words([text]) == expected
    assert all(text.startswith(word, start) for start, word in iter_words(text))
