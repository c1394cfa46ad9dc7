"""A word's letters and gaps, as `review/letters.html` renders them for editing."""

from collections.abc import Collection
from typing import NamedTuple

from django.utils.translation import gettext as _

from wordlists.core.text.breaks import to_plain_text
from wordlists.core.text.contexts import split_at_gaps
from wordlists.core.text.spelling import parse_breaks, strip_breaks


class WordSegment(NamedTuple):
    """A gap, and the letters up to the next one. The word's start is gap 0."""

    gap: int
    letters: str
    has_break: bool
    is_questioned: bool
    label: str  # for a screen reader


def build_segments(marked_text: str, questioned_gaps: Collection[int] = ()) -> list[WordSegment]:
    """Return the segments of `marked_text`, of which those at `questioned_gaps` are highlighted."""
    text = to_plain_text(marked_text)
    spelling, breaks = strip_breaks(text), parse_breaks(text)
    plain_label = _("break after %(letters)s")
    questioned_label = _("break after %(letters)s, in question")
    return [
        WordSegment(
            gap,
            letters,
            gap in breaks,
            gap in questioned_gaps,
            (questioned_label if gap in questioned_gaps else plain_label) % {"letters": spelling[:gap]},
        )
        for gap, letters in split_at_gaps(spelling)
    ]
