"""How long `GET next` takes after ten decisions, on a small list and on cs-3m."""

from statistics import median

from benchmarks.clean_lists import load_clean_words
from benchmarks.inputs import get_big_list_path, load_big_words
from benchmarks.measurement import Row
from benchmarks.simulated_linguist import index_by_spelling, start_server
from wordlists.core.text.spelling import strip_breaks

DECISION_COUNT = 150


def iter_rows():
    small = index_by_spelling(load_clean_words("is-arnastofnun")[::18])
    big = {strip_breaks(word): word for word in load_big_words()}
    cases = {
        "12,000 bare words": (small, list(small)),
        "12,000 hyphenated words": (small, list(small.values())),
        "cs-3m, bare": (big, get_big_list_path("wls")),
        "cs-3m, hyphenated": (big, get_big_list_path()),
    }
    with start_server() as create_project:
        for number, (name, (correct_texts, words)) in enumerate(cases.items()):
            linguist = create_project(f"p{number}", words)
            list(linguist.review_words(correct_texts, DECISION_COUNT))
            first_seconds, median_seconds = linguist.request_seconds[0], median(linguist.request_seconds[1:])
            yield Row(name, f"{median_seconds:.2f} s; the first time {first_seconds:.1f} s")
