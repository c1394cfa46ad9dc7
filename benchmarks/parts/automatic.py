"""A default round against correctopt, on a held-out tenth of each list."""

from benchmarks.clean_lists import LIST_NAMES
from benchmarks.parts.tune import compare_with_correctopt
from benchmarks.simulated_linguist import start_server

OTHER_LIST_NAMES = (
    "th-orchid",
    "benchmark/de-wortliste",
    *(f"benchmark/{language}-wiktionary" for language in ("it", "nl", "ru", "tr")),
)


def iter_rows():
    with start_server() as create_project:
        yield from compare_with_correctopt(
            lambda name, words: create_project(name.rpartition("/")[2], words).retrain().split(),
            (*LIST_NAMES, *OTHER_LIST_NAMES),
        )
