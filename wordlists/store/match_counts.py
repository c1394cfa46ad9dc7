"""Compares words with many revisions of a list, and reads the list's history only once."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from itertools import groupby

from wordlists.core.entries import Entry
from wordlists.models import PagePatch, WordList
from wordlists.store.pages import Layer, Page, find_entries
from wordlists.store.read import load_contents


def count_matches(
    word_list: WordList,
    revisions: Collection[int],
    blocks: Iterable[Mapping[str, str]],
    is_match: Callable[[Entry, str], bool],
) -> dict[int, int]:
    """Return, for each of `revisions`, how many texts satisfy `is_match` with their entry in `word_list`.

    Each of `blocks` maps keys to texts.
    """
    starts, first_revision = load_contents(word_list).page_starts.split("\n"), min(revisions)
    patches = PagePatch.objects.filter(word_list=word_list, change__lte=max(revisions)).order_by("change")
    deltas = Counter[int]()  # change in the match count, by change set id
    for text_by_key in blocks:
        for start, keys in groupby(sorted(text_by_key), lambda key: starts[bisect_right(starts, key) - 1]):
            page_keys = list(keys)
            layers = list(map(Layer._make, patches.filter(start=start.encode()).values_list(*Layer._fields)))
            later_layers = [layer for layer in layers if layer.change > first_revision]
            matching_keys = set[str]()
            for layer in Page(start, layers).rewind_before(first_revision + 1).live_layers + later_layers:
                entries = find_entries([layer], page_keys)
                deltas[layer.change] -= len(matching_keys)
                matching_keys = set() if layer.whole else matching_keys - {entry.key for entry in entries}
                matching_keys.update(
                    entry.key for entry in entries if is_match(entry, text_by_key[entry.key])
                )
                deltas[layer.change] += len(matching_keys)
    return {
        revision: sum(delta for change_id, delta in deltas.items() if change_id <= revision)
        for revision in revisions
    }
