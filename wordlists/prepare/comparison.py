"""Comparing two lists: which words they share, and which of those they hyphenate differently."""

from collections.abc import Iterable
from heapq import nlargest

from django.contrib.auth.models import User
from msgspec import Struct, field

from wordlists import store
from wordlists.core.blocks import align_streams, has_status
from wordlists.core.entries import HYPHENATED_STATUSES, Entry, Status
from wordlists.core.text.kinds import compute_signature
from wordlists.models import WordList
from wordlists.prepare.context import iter_blocks_with_progress
from wordlists.prepare.filters import NON_EXCLUDED_STATUSES
from wordlists.review.items.lifecycle import MAX_QUEUE_SIZE
from wordlists.review.submissions import send_for_review
from wordlists.store.words import find_words


class ListDifference(Struct, array_like=True):
    """A word that two lists hyphenate differently. It is stored as an array."""

    key: str
    frequency: int
    first_text: str  # a marked text, as is `second_text`
    first_status: Status
    second_text: str
    second_status: Status


class ListComparison(Struct):
    """The word counts of a comparison of two lists. It is stored in `Analysis.result`."""

    first_only_count: int = field(default=0, name="only_ours")
    second_only_count: int = field(default=0, name="only_theirs")
    unhyphenated_count: int = field(default=0, name="unhyphenated")  # shared, but bare in either list
    equal_count: int = field(default=0, name="alike")
    different_count: int = field(default=0, name="different")
    differences: list[ListDifference] = []  # the MAX_QUEUE_SIZE most frequent

    def truncate_differences(self) -> None:
        """Keep only the MAX_QUEUE_SIZE most frequent `differences`."""
        self.differences = nlargest(MAX_QUEUE_SIZE, self.differences, lambda difference: difference.frequency)


def compare_lists(word_list: WordList, other_list: WordList, revision: int) -> ListComparison:
    """Compare `word_list` with `other_list` at `revision`.

    Excluded words are ignored, and so is a break outside the other entry's margins.
    """
    result = ListComparison()
    for first_block, second_block in align_streams(
        iter_blocks_with_progress(word_list, revision),
        store.iter_blocks(other_list, revision=revision, statuses=NON_EXCLUDED_STATUSES),
    ):
        first_block = first_block[has_status(first_block, NON_EXCLUDED_STATUSES)]
        rows = second_block.key.find_rows(first_block.key)
        first_shared, second_shared = first_block[rows >= 0], second_block[rows[rows >= 0]]
        both_hyphenated = has_status(first_shared, HYPHENATED_STATUSES)
        both_hyphenated = both_hyphenated & has_status(second_shared, HYPHENATED_STATUSES)
        text_differs = both_hyphenated & first_shared.differs(second_shared, ["text", "marked"])
        pairs = zip(first_shared[text_differs], second_shared[text_differs], strict=True)
        differing_pairs = [
            (first_entry, second_entry)
            for first_entry, second_entry in pairs
            if first_entry.hyphenation.find_conflicting_gaps(second_entry.hyphenation)
        ]
        result.first_only_count += len(first_block) - len(first_shared)
        result.second_only_count += len(second_block) - len(first_shared)
        result.unhyphenated_count += len(first_shared) - int(both_hyphenated.sum())
        result.equal_count += int(both_hyphenated.sum()) - len(differing_pairs)
        result.different_count += len(differing_pairs)
        result.differences += [_build_difference(*pair) for pair in differing_pairs]
        if len(result.differences) > 10 * MAX_QUEUE_SIZE:
            result.truncate_differences()
    result.truncate_differences()
    return result


def _build_difference(first: Entry, second: Entry) -> ListDifference:
    frequency = max(first.frequency, second.frequency)
    return ListDifference(
        first.key, frequency, first.marked_text, first.status, second.marked_text, second.status
    )


def send_differences(
    word_list: WordList, author: User, differences: Iterable[ListDifference], note: str
) -> int:
    """Send `differences` to review with `note`, and return the number of words sent.

    Each card shows one list's hyphenation and proposes the other's. A decided word is not reopened.
    """
    difference_by_key = {difference.key: difference for difference in differences}
    shown_entries = {
        key: word.entry for key, word in find_words(word_list.project, difference_by_key).items()
    }
    proposals = []
    for key, difference in difference_by_key.items():
        if key not in shown_entries:
            proposals.append(difference.first_text)
        elif shown_entries[key].status < Status.REVIEWED:
            is_first_shown = compute_signature(shown_entries[key].marked_text) == compute_signature(
                difference.first_text
            )
            proposals.append(difference.second_text if is_first_shown else difference.first_text)
    return send_for_review(word_list.project, author, proposals, note) if proposals else 0
