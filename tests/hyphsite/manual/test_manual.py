"""The manual at /docs/: its pages, its links, its search, and the links to it."""

import re
from html import unescape
from urllib.parse import urldefrag, urljoin

import pytest
from django.apps import apps
from django.conf import settings

from hyphsite.manual.help_links import SECTIONS_BY_ROUTE, get_help_url
from hyphsite.manual.pages import Page, load_pages
from tests.access.test_every_route import iter_routes


def collect_section_urls():
    pages = load_pages().values()
    anchor_urls = {f"{page.url}#{section.anchor}" for page in pages for section in page.content.sections}
    return anchor_urls | {page.url for page in pages}


def search(client, query):
    response = client.get("/docs/search/", {"q": query})
    return [f"{result.page.slug}#{result.section.anchor}" for result in response.context["results"]]


def test_a_page_needs_no_sign_in_and_no_database(client):
    response = client.get("/docs/guides/reviewing/")
    assert '<h2 id="keyboard-shortcuts">' in response.text and "<kbd>K</kbd>" in response.text
    assert "default-src 'self'" in response["Content-Security-Policy"]
    assert 'href="/docs/guides/reviewing/"' in client.get("/docs/").text
    assert client.get("/docs/images/data-model.svg")["Content-Type"] == "image/svg+xml"


@pytest.mark.parametrize("path", ["guides/", "guides/missing/", "images/missing.png", "../pyproject.toml/"])
def test_only_the_manual_is_served(client, path):
    assert client.get(f"/docs/{path}", follow=True).status_code == 404


def test_markdown_gets_githubs_anchors_and_no_inline_style():
    source = "# A\n## The `list`'s 2 uses\n## A\n| n |\n| --: |\n| [b](../reference/api.md#routes) |"
    html, sections = Page("docs/guides/new.md", source).content
    assert [section.anchor for section in sections] == ["a", "the-lists-2-uses", "a-1"]
    assert '<td class="text-align-right"><a href="/docs/reference/api/#routes">' in html


def test_every_link_in_the_manual_has_a_target():
    images = (settings.ASSETS_DIR / "docs/images").iterdir()
    targets = collect_section_urls() | {f"/docs/images/{image.name}" for image in images}
    broken_links = [
        f"{page.path}: {link}"
        for page in load_pages().values()
        for link in re.findall(r'<(?:a href|img src)="(?!https?:)([^"]*)"', page.content.html)
        if urljoin(page.url, link) not in targets
    ]
    assert not broken_links


def test_every_help_link_is_for_a_route_and_has_a_target():
    route_names = {route.name for route in iter_routes()}
    assert not {route.removeprefix("api:") for route in SECTIONS_BY_ROUTE} - route_names
    assert not set(map(get_help_url, SECTIONS_BY_ROUTE)) - collect_section_urls()


def test_a_page_of_the_site_links_to_its_section(client, project, linguist):
    client.force_login(linguist)
    [url] = re.findall(r'href="([^"]+)" rel="help"', client.get(f"/p/{project.slug}/proofread/").text)
    assert urldefrag(url).fragment == "proofreading"
    assert 'id="proofreading"' in client.get(urldefrag(url).url).text


def test_search_needs_every_term_and_ranks_headings_and_phrases_first(client):
    assert search(client, "KEYBOARD short")[0] == "guides/reviewing#keyboard-shortcuts"
    assert search(client, "“The form has expired”")[0].startswith("guides/troubleshooting#")
    assert "guides/deployment#settings" in search(client, "HYPHSITE_UPLOAD_MB")
    assert search(client, "keyboard xyzzy") == search(client, "(*") == search(client, "") == []


def test_search_escapes_the_query_and_the_excerpts(client):
    assert "<xyzzy>" not in client.get("/docs/search/", {"q": '"><xyzzy>'}).text
    assert "&lt;<mark>fop</mark>&gt;" in client.get("/docs/search/", {"q": "fop xconf"}).text


def test_the_diagram_names_existing_models():
    diagram = (settings.ASSETS_DIR / "docs/images/data-model.svg").read_text()
    names = set(re.findall(r'font-weight="bold">(\w+)<', diagram))
    assert "Project" in names and names <= {model.__name__ for model in apps.get_models()}


def test_troubleshooting_quotes_messages_that_the_source_has():
    root = settings.ASSETS_DIR
    files = [
        *root.glob("templates/**/*.html"),
        *(
            file
            for package in ("hyphsite", "patterns", "wordlists")
            for file in root.glob(f"{package}/**/*.py")
        ),
    ]
    source = re.sub(r'"\n\s*f?"', "", "".join(file.read_text() for file in files))  # joins wrapped strings
    messages = re.findall(r"<td><em>(.*?)</em></td>", load_pages()["guides/troubleshooting"].content.html)
    fragments = [fragment.strip() for message in messages for fragment in unescape(message).split("…")]
    assert len(messages) > 20
    assert not [fragment for fragment in fragments if fragment not in source]
