"""The context of a gap: the letters around it. A dot stands for the word's edge."""

from itertools import pairwise

from wordlists.core.text.characters import is_combining
from wordlists.core.text.spelling import is_inner_gap, parse_breaks

GROUP_CONTEXT_RADIUS = 2
MAX_GAP_DISTANCE = 2  # differing gaps this close count as one difference, as when a break moves


def find_differing_breaks(text: str, other: str) -> list[int]:
    """Return the sorted gaps where only one of the plain texts `text` and `other` has a break."""
    return sorted(set(parse_breaks(text)) ^ set(parse_breaks(other)))


def find_first_difference(text: str, other: str) -> list[int]:
    """Return the first run of differing gaps, each within MAX_GAP_DISTANCE of the previous.

    Empty if none differ.
    """
    gaps = find_differing_breaks(text, other)
    end = next((i for i in range(1, len(gaps)) if gaps[i] - gaps[i - 1] > MAX_GAP_DISTANCE), len(gaps))
    return gaps[:end]


def extract_context(
    key: str, first_gap: int, last_gap: int, before_count: int, after_count: int
) -> tuple[str, int]:
    """Return the letters of `key` around `first_gap` to `last_gap`, and how many precede `first_gap`.

    It takes up to `before_count` characters before them and `after_count` after: `dominus`, 2, 2, 3, 2 give
    (`.domi`, 3).
    """
    start = max(first_gap + 1 - before_count, 0)
    return f".{key}."[start : last_gap + 1 + after_count], first_gap + 1 - start


def extract_gaps_context(key: str, gaps: list[int], radius: int) -> tuple[str, int]:
    """Return `extract_context` for the sorted `gaps`. The letters between the gaps count towards `radius`."""
    radius = max(radius - (gaps[-1] - gaps[0]) // 2, 1)
    return extract_context(key, gaps[0], gaps[-1], radius, radius)


def compute_group_key(key: str, text: str, proposal: str) -> str:
    """Return a key that is equal for proposals that change the same breaks among the same letters.

    `omin +2` adds the break in `om-in`. The key is empty if `text` and `proposal` have the same breaks.
    """
    if not (gaps := find_first_difference(text, proposal)):
        return ""
    letters, offset = extract_gaps_context(key, gaps, GROUP_CONTEXT_RADIUS)
    listed_breaks = parse_breaks(text)
    edits = "".join(f" {'-' if gap in listed_breaks else '+'}{gap - gaps[0] + offset}" for gap in gaps)
    return letters + edits


def split_at_gaps(spelling: str) -> list[tuple[int, str]]:
    """Split `spelling` at every gap that could take a break. Return each segment's index and letters."""
    gaps = [i for i in range(1, len(spelling)) if is_inner_gap(spelling, i) and not is_combining(spelling[i])]
    return [(start, spelling[start:end]) for start, end in pairwise([0, *gaps, len(spelling)])]
