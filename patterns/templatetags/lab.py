"""Template tags and filters that render patterns, metrics and hyphenated text."""

import re
from typing import Any
from urllib.parse import quote

from django import template
from django.template.defaultfilters import floatformat
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _
from msgspec import convert

from patterns.formats.package import PatternPackage, format_hyph_stem
from patterns.formats.writer import FORMATS, PatternFormat
from patterns.lab.comparison.bootstrap import MIN_DIFFERING_COUNT
from patterns.lab.playground import TypesetLine, TypesetWord
from patterns.running_text.results import MAX_WRONG_WORD_COUNT, TextScores
from patterns.training.freshness import assess_freshness
from wordlists.core.text.breaks import extract_spelling
from wordlists.core.text.running_text import MIN_WORD_LENGTH
from wordlists.core.text.spelling import get_primary_language
from wordlists.models import Analysis, Project

register = template.Library()
register.filter("spelling", extract_spelling)
register.filter("freshness", assess_freshness)


@register.filter
def highlight_digits(pattern: str) -> SafeString:
    """Render `pattern` with its digits in bold."""
    segments = re.findall("([^0-9]*)([0-9]|$)", pattern)
    return format_html_join(
        "", "{}{}", ((letters, digit and format_html("<b>{}</b>", digit)) for letters, digit in segments)
    )


@register.filter
def link_pattern(pattern: str, url: str) -> SafeString:
    """Render `pattern` as a link to `url`, with the pattern as the query parameter `p`."""
    return format_html('<a href="{}?p={}">{}</a>', url, quote(pattern), highlight_digits(pattern))


@register.filter
def format_language_tag(tag: str) -> str:
    """Return `tag` in the form that HTML's `lang` attribute takes."""
    return tag.replace("_", "-")


@register.simple_tag
def list_export_formats() -> list[PatternFormat]:
    return list(FORMATS.values())


@register.filter
def get_export_format(name: str) -> PatternFormat:
    return FORMATS[name]


@register.inclusion_tag("lab/usage.html")
def render_usage(
    format: PatternFormat, language: str, left: int, right: int, filename: str = ""
) -> dict[str, Any]:
    """Render the instructions for using a download in `format`, with its file names and minimums.

    `filename` is the name of a stored file. By default it is derived from `language`.
    """
    package = PatternPackage((), language=language)
    filename = filename or format.format_stem(package) + format.extension
    return {
        "format": format,
        "programs": _(format.used_by),
        "filename": filename,
        "stem": filename.removesuffix(format.extension),
        "hyph_stem": format_hyph_stem(package),
        "language": get_primary_language(package.tag),
        "left": left,
        "right": right,
    }


@register.simple_tag
def make_pair(first: object, second: object) -> tuple[object, object]:
    return first, second


@register.inclusion_tag("lab/change_row.html")
def render_change_row(
    label: str,
    before: float,
    after: float,
    decimal_places: int = 0,
    higher_is_better: bool | None = False,
    interval: dict[str, Any] | None = None,
) -> dict[str, Any]:
    """Render a table row with a metric's `before` and `after` values and their difference.

    It is marked neither better nor worse if `higher_is_better` is None, or if its `interval` allows chance.
    """
    delta = round(round(after, decimal_places) - round(before, decimal_places), decimal_places)
    direction = "better" if (delta > 0) == higher_is_better else "worse"
    is_judged = delta and higher_is_better is not None and not (interval and interval["could_be_chance"])
    return {
        "label": label,
        "before": floatformat(before, f"{decimal_places}g"),
        "after": floatformat(after, f"{decimal_places}g"),
        "change": _format_change(delta, decimal_places) if delta else "—",
        "direction": direction if is_judged else "",
        "interval": interval,
        "decimal_places": decimal_places,
    }


@register.inclusion_tag("lab/comparison/interval.html")
def render_interval(interval: dict[str, Any] | None, decimal_places: int) -> dict[str, Any]:
    """Render the bootstrap `interval` of a difference, and whether that could be chance. It may be empty."""
    if not interval:
        return {}
    bounds = interval["low"], interval["high"]
    if any(bound and not round(bound, decimal_places) for bound in bounds):
        decimal_places += 2
    low, high = (_format_change(bound, decimal_places) if bound else "0" for bound in bounds)
    return {
        "interval": interval,
        "low": low,
        "high": high,
        "has_few_words": interval["differing_count"] < MIN_DIFFERING_COUNT,
    }


def _format_change(delta: float, decimal_places: int) -> str:
    return "−+"[delta > 0] + floatformat(abs(delta), f"{decimal_places}g")


@register.inclusion_tag("lab/analysis_group.html")
def render_analysis_group(
    analysis: Analysis, group: str, title: str, set_id: int | str, *headers: str, total: int = 0
) -> dict[str, Any]:
    """Render the rows of `group` in `analysis` as a table that loads one chunk at a time.

    Its links lead to the set `set_id`.
    """
    context = {"analysis": analysis, "group": group, "title": title, "set_id": set_id, "headers": headers}
    return {**context, "total": total, "stored_count": analysis.counts[group]}


@register.inclusion_tag("lab/running_text.html")
def render_text_scores(
    project: Project,
    stored_scores: object,
    name: object,
    old_name: object = "",
    is_held_out: bool = False,
    max_word_count: int = MAX_WRONG_WORD_COUNT,
    intervals: dict[str, Any] | None = None,
    is_report: bool = False,
) -> dict[str, Any]:
    """Render `stored_scores`, a TextScores or its JSON form, or nothing if it is empty.

    `name` and `old_name` are those of the scored set and of the set that it is compared with. `is_held_out`
    says that the held-out score is unbiased. Each list of wrong words has up to `max_word_count` rows.
    `intervals` are a comparison's `text_intervals`. With `is_report`, no word is a link.
    """
    if not stored_scores:
        return {}
    scores = convert(stored_scores, TextScores)
    titles = {True: _("Frequent words with a bad break"), False: _("Frequent words with only missed breaks")}
    return {
        "project": project,
        "scores": scores,
        "intervals": intervals,
        "is_report": is_report,
        "name": name,
        "old_name": old_name,
        "is_held_out": is_held_out or bool(scores.held_out_round),
        "unverified_share": 1 - scores.verified.coverage,
        "min_length": MIN_WORD_LENGTH,
        "wrong_word_groups": [
            (title, scores.verified.get_wrong_words(has_bad_break=has_bad_break)[:max_word_count])
            for has_bad_break, title in titles.items()
        ],
    }


@register.simple_tag
def render_line(line: TypesetLine, url: str, set_id: int) -> SafeString:
    """Render the hyphenated `line`, linking each word to its explanation at `url` for the set `set_id`."""
    words_html = format_html_join(
        "", "{}{}", ((word.prefix, _render_word(word, url, set_id)) for word in line.words)
    )
    return format_html("{}{}", words_html, line.suffix)


def _render_word(word: TypesetWord, url: str, set_id: int) -> SafeString:
    *segments, last_segment = word.segments
    return format_html(
        '<a href="{0}" hx-get="{0}" data-syllables="{1}" class="{2}">{3}{4}</a>',
        f"{url}?w={quote(word.spelling)}&set={set_id}",
        word.syllable_count,
        "differs" if word.differs else "",
        format_html_join("", "{}<i></i>&shy;", zip(segments, strict=True)),
        last_segment,
    )
