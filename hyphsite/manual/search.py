"""Full-text search of the manual, by section."""

import math
import re
from typing import NamedTuple

from hyphsite.manual.pages import Page, Section, load_pages

MAX_TERM_COUNT = 20
MAX_RESULT_COUNT = 30
EXCERPT_LENGTH, EXCERPT_LEAD_LENGTH = 240, 60  # in characters: in all, and before the first match
TITLE_SCORE, PHRASE_SCORE = 4, 6
# Most readers want instructions, and not the internals or the history that use the same terms.
SECONDARY_GROUPS, SECONDARY_FACTOR = ("development", ""), 0.4


class SearchResult(NamedTuple):
    """A section that matches a query. The odd items of `excerpt` are matches, and the even ones the rest."""

    page: Page
    section: Section
    excerpt: list[str]


def search_manual(query: str) -> list[SearchResult]:
    """Return the sections in which each term of `query` starts a word, in any case, best first."""
    terms = re.findall(r"\w+", query)[:MAX_TERM_COUNT]
    if not terms:
        return []
    term_regexes = [_compile_prefix(term) for term in terms]
    phrase_regex = _compile_prefix(r"\W+".join(terms))
    scored_sections = [
        (score * (SECONDARY_FACTOR if page.group in SECONDARY_GROUPS else 1), page, section)
        for page in load_pages().values()
        for section in page.content.sections
        if (score := _score_section(section, term_regexes, phrase_regex))
    ]
    scored_sections.sort(key=lambda scored_section: -scored_section[0])
    any_term_regex = _compile_prefix("|".join(terms))
    return [
        SearchResult(page, section, any_term_regex.split(_cut_excerpt(section, phrase_regex, any_term_regex)))
        for _score, page, section in scored_sections[:MAX_RESULT_COUNT]
    ]


def _compile_prefix(expression: str) -> re.Pattern[str]:
    """Return a regex that captures `expression` at the start of a word, or after an underscore."""
    return re.compile(rf"(?<![^\W_])({expression})", re.IGNORECASE)


def _score_section(
    section: Section, term_regexes: list[re.Pattern[str]], phrase_regex: re.Pattern[str]
) -> float:
    """Return the relevance of `section`, which is 0 unless all `term_regexes` match it."""
    text, score = f"{section.title} {section.text}", 0.0
    for regex in term_regexes:
        if not (match_count := len(regex.findall(text))):
            return 0
        score += math.log1p(match_count) + TITLE_SCORE * bool(regex.search(section.title))
    return score + PHRASE_SCORE * bool(phrase_regex.search(text))


def _cut_excerpt(section: Section, phrase_regex: re.Pattern[str], any_term_regex: re.Pattern[str]) -> str:
    """Return the whole words of `section` around a match of `phrase_regex`, or else of `any_term_regex`."""
    text = section.text
    match = phrase_regex.search(text) or any_term_regex.search(text)
    start = text.rfind(" ", 0, max(match.start() - EXCERPT_LEAD_LENGTH, 0)) + 1 if match else 0
    end = text.find(" ", start + EXCERPT_LENGTH)
    return ("… " if start else "") + (text[start:] if end < 0 else f"{text[start:end]} …")
