"""Finds the manual's Markdown files, and renders them as HTML that the content security policy allows."""

import posixpath
import re
from collections import Counter
from dataclasses import dataclass
from functools import cache, cached_property
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import urlsplit

from django.conf import settings
from django.urls import reverse

if TYPE_CHECKING:
    from markdown_it.token import Token

INDEX_PATH = "README.md"
# The slugs of the pages outside docs/, by path.
ROOT_SLUGS = {INDEX_PATH: "", "CHANGELOG.md": "changelog", "CONTRIBUTING.md": "contributing"}
IMAGE_DIRECTORY = "docs/images"


class Section(NamedTuple):
    """A heading, and the plain text up to the next heading of any level."""

    anchor: str
    level: int
    title: str
    text: str


class Content(NamedTuple):
    """A rendered page."""

    html: str
    sections: list[Section]


@dataclass
class Page:
    """The Markdown `source` of the file at `path`, which is relative to the repository's root."""

    path: str
    source: str

    @property
    def slug(self) -> str:
        return ROOT_SLUGS.get(self.path, self.path.removeprefix("docs/").removesuffix(".md"))

    @property
    def url(self) -> str:
        return reverse("manual_page", args=[self.slug]) if self.slug else reverse("manual")

    @property
    def group(self) -> str:
        """The directory below docs/, or an empty string for a page outside it."""
        return posixpath.dirname(self.slug)

    @property
    def title(self) -> str:
        return self.source.partition("\n")[0].removeprefix("# ").removeprefix("Tutorial: ")

    @cached_property
    def content(self) -> Content:
        from markdown_it import MarkdownIt  # Every command imports the URLs, and none needs the parser.

        parser = MarkdownIt().enable("table")
        tokens = parser.parse(self.source)
        sections = _anchor_sections(tokens)
        for token in tokens:
            if style := token.attrs.pop("style", None):  # a column's alignment
                token.attrSet("class", str(style).replace(":", "-"))
            for child in token.children or ():
                for attribute in {"href", "src"} & child.attrs.keys():
                    child.attrSet(attribute, self._resolve_link(str(child.attrs[attribute])))
        html = parser.renderer.render(tokens, parser.options, {})
        # What scrolls sideways must be focusable, or it cannot be read by keyboard.
        html = html.replace("<pre>", '<pre tabindex="0">').replace("</table>", "</table></div>")
        return Content(html.replace("<table>", '<div class="scroll" tabindex="0"><table>'), sections)

    def _resolve_link(self, link: str) -> str:
        """Return the site's URL for `link` if it is the relative path of a page or an image, else `link`."""
        parts = urlsplit(link)
        path = posixpath.normpath(posixpath.join(posixpath.dirname(self.path), parts.path))
        if posixpath.dirname(path) == IMAGE_DIRECTORY:
            return reverse("manual_image", args=[posixpath.basename(path)])
        target = next((page for page in load_pages().values() if page.path == path), None)
        return parts._replace(path=target.url).geturl() if target else link


def _anchor_sections(tokens: list["Token"]) -> list[Section]:
    """Give each heading in `tokens` the id that GitHub gives it, and return the sections."""
    starts = [index for index, token in enumerate(tokens) if token.type == "heading_open"]
    sections, slug_counts = [], Counter[str]()
    for start, end in zip(starts, [*starts[1:], len(tokens)], strict=True):
        title = _extract_text(tokens[start + 1])
        slug = re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-")
        anchor = f"{slug}-{slug_counts[slug]}" if slug_counts[slug] else slug
        slug_counts[slug] += 1
        tokens[start].attrSet("id", anchor)
        text = " ".join(" ".join(map(_extract_text, tokens[start + 2 : end])).split())
        sections.append(Section(anchor, int(tokens[start].tag[1]), title, text))
    return sections


def _extract_text(token: "Token") -> str:
    """Return the text of `token` without markup."""
    if token.children:
        return "".join(map(_extract_text, token.children))
    return {"softbreak": " ", "html_inline": ""}.get(token.type, token.content)


@cache
def load_pages() -> dict[str, Page]:
    """Return the pages by slug. Those in docs/ are in the order of the README's table, which ends it."""
    root = settings.ASSETS_DIR
    index_source = (root / INDEX_PATH).read_text("utf-8")
    paths = sorted(file.relative_to(root).as_posix() for file in root.glob("docs/*/*.md"))
    paths.sort(key=lambda path: index_source.rfind(f"({path})"))
    pages = (Page(path, (root / path).read_text("utf-8")) for path in [*ROOT_SLUGS, *paths])
    return {page.slug: page for page in pages}
