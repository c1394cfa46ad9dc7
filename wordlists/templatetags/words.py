"""Filters that render words. The style sheet draws the breaks, so copying a word yields only its letters."""

from collections.abc import Collection
from html import escape
from itertools import groupby, pairwise

from django import template
from django.utils.formats import number_format
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _

from wordlists.core.entries import Entry, Status
from wordlists.core.text.breaks import Break, parse_marked_text, to_plain_text
from wordlists.core.text.contexts import split_at_gaps
from wordlists.core.text.kinds import find_differing_gaps
from wordlists.core.text.spelling import compute_key, parse_breaks, strip_breaks
from wordlists.models import STATUS_LABELS

register = template.Library()
PLAIN_BREAK = SafeString('<i class="break"></i>')


def _render_break(word_break: Break) -> SafeString:
    """Render `word_break`: a kind as its typed signs, a spelling change as the letters that it prints."""
    if word_break == Break(word_break.gap):
        return PLAIN_BREAK
    change = word_break.change and f"{word_break.change.before}{word_break.marks}{word_break.change.after}"
    css_class = "kind" + " change" * bool(change) + " discouraged" * word_break.discouraged
    return format_html('<i class="{}" data-signs="{}"></i>', css_class, change or word_break.marks)


def _render_word(spelling: str, marks: dict[int, SafeString], label: str) -> SafeString:
    spans = pairwise((0, *sorted(marks)))
    marked = format_html_join("", "{}{}", ((spelling[start:end], marks[end]) for start, end in spans))
    tail = spelling[max(marks, default=0) :]
    return format_html('<span class="word" role="img" aria-label="{}">{}{}</span>', label, marked, tail)


@register.filter
def word(text: str) -> SafeString:
    """Render the marked `text`: `do-mi-nus` as do·mi·nus."""
    spelling, breaks = parse_marked_text(text)
    return _render_word(spelling, {word_break.gap: _render_break(word_break) for word_break in breaks}, text)


@register.filter
def key(text: str, language: str = "") -> str:
    """Return the key of the marked `text`."""
    return compute_key(to_plain_text(text), language)


@register.filter
def spellings(entry: Entry) -> SafeString:
    """Render the word of `entry`, once for each of its case variants."""
    return format_html_join(
        ", ", "{}", ((word(text),) for text in entry.case_variants or [entry.marked_text])
    )


@register.filter
def hyphenations(entry: Entry) -> SafeString:
    """Render every correct hyphenation of `entry`. An ambiguous word has several."""
    return format_html_join(", ", "{}", ((word(text),) for text in entry.variants or [entry.marked_text]))


@register.filter
def scored_against(actual: str, expected: str) -> SafeString:
    """Render the breaks of `actual`, marked as good, bad or missed relative to `expected`."""
    actual_breaks, expected_breaks = set(parse_breaks(actual)), set(parse_breaks(expected))
    css_classes = {
        gap: "missed" if gap not in actual_breaks else "good" if gap in expected_breaks else "bad"
        for gap in actual_breaks | expected_breaks
    }
    marks = {gap: format_html('<i class="{}"></i>', css_class) for gap, css_class in css_classes.items()}
    label = (
        actual
        if actual_breaks == expected_breaks
        else _("%(actual)s instead of %(listed)s") % {"actual": actual, "listed": expected}
    )
    return _render_word(strip_breaks(expected), marks, label)


@register.filter
def status(value: int) -> SafeString:
    """Render the status `value` as a badge."""
    return format_html(
        '<span class="badge {}">{}</span>', Status(value).name.lower(), STATUS_LABELS[Status(value)]
    )


@register.filter
def percent(fraction: float, decimals: int = 2) -> str:
    """Format `fraction` as a percentage with `decimals` decimal places, in the active language."""
    return _("%(number)s%%") % {"number": number_format(f"{100 * fraction:.{decimals}f}")}


def _render_highlighted(text: str, gaps: Collection[int]) -> SafeString:
    """Render the marked `text`, with the letters beside `gaps` highlighted."""
    spelling, breaks = parse_marked_text(text)
    signs = {word_break.gap: _render_break(word_break) for word_break in breaks}
    segments = split_at_gaps(spelling)
    runs = []
    for is_highlighted, run in groupby(
        segments, lambda segment: segment[0] in gaps or segment[0] + len(segment[1]) in gaps
    ):
        markup = "".join(signs.get(gap, "") + escape(letters) for gap, letters in run)
        runs.append(f"<mark>{markup}</mark>" if is_highlighted else markup)
    letters = SafeString("".join(runs))
    return format_html('<span class="word" role="img" dir="auto" aria-label="{}">{}</span>', text, letters)


@register.filter
def highlight_differences(text: str, other: str) -> SafeString:
    """Render `text`, highlighting the gaps at which it differs from `other`."""
    return _render_highlighted(text, find_differing_gaps(text, other))


@register.filter
def highlight_gap(text: str, gap: int) -> SafeString:
    """Render `text`, highlighting `gap`."""
    return _render_highlighted(text, [gap])
