"""Reading Markdown: CommonMark with tables, footnotes, formulas, front matter and pandoc's attributes."""

from markdown_it import MarkdownIt
from mdit_py_plugins.attrs import attrs_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.front_matter import front_matter_plugin

from wordlists.formats.documents.html_reader import parse_html
from wordlists.formats.documents.prose import Prose


def parse_markdown(text: str) -> Prose:
    """Return the prose of the Markdown `text`, by the rules for the HTML that it renders to."""
    parser = (
        MarkdownIt("commonmark")
        .enable(["table", "strikethrough"])
        .use(front_matter_plugin)
        .use(footnote_plugin)
        .use(attrs_plugin, spans=True)
        # As in pandoc, `$5 or $6` is no formula.
        .use(dollarmath_plugin, allow_space=False, allow_digits=False, double_inline=True)
    )
    return parse_html(parser.render(text))
