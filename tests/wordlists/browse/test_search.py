import random
import re

import pytest

from hyphsite.errors import InputError
from tests.factories import add_words, make_list, make_member, make_project
from wordlists import store
from wordlists.browse import search as search_module
from wordlists.browse.query import Query, count_matches, matching
from wordlists.browse.ranges import compute_sort_key_ranges
from wordlists.browse.search import search
from wordlists.core.entries import Entry, Status
from wordlists.core.text.collation import compute_sort_keys
from wordlists.core.text.expressions import Search
from wordlists.models import ChangeSet, ChangeSetKind
from wordlists.store import pending_writes, sort_index

pytestmark = pytest.mark.django_db


def search_texts(word_list, **query):
    return [entry.text for entry in search(word_list, Query(**query)).entries]


def test_words_come_in_the_order_of_the_language_or_by_ending():
    word_list = make_list(make_project(), "cha-ta ho-ra čaj ci-bu-le ik-ra")
    assert search_texts(word_list) == ["ci-bu-le", "čaj", "ho-ra", "cha-ta", "ik-ra"]
    by_ending = search(word_list, Query(), by_ending=True).entries
    assert [entry.key for entry in by_ending] == ["ikra", "hora", "chata", "cibule", "čaj"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ({"text": "c"}, ["ci-bu-le", "cha-ta"]),
        ({"text": "C", "ignore_accents": True}, ["ci-bu-le", "čes-ký", "cha-ta"]),
        ({"text": "dominus"}, []),
        ({"text": "dominus", "ignore_accents": True}, ["dó-mi-nus"]),
        ({"text": "ský", "mode": "ending"}, ["čes-ký", "Praž-ský"]),
        ({"text": "s-ký", "mode": "ending", "hyphenated": True}, ["čes-ký"]),
        ({"text": r"\V-\C\V-", "mode": "substring", "hyphenated": True}, ["ci-bu-le", "dó-mi-nus"]),
        ({"text": r"^\C{2}", "mode": "regex"}, ["cha-ta", "Praž-ský"]),
        ({"text": "o--k", "mode": "substring", "hyphenated": True}, ["ano--kdy"]),
        ({"text": "ano-k"}, ["ano--kdy"]),
        ({"rule": ("s-ký$", "-ský")}, ["čes-ký"]),
    ],
)
def test_kinds_of_search(query, expected):
    word_list = make_list(make_project(), "cha-ta čes-ký Praž-ský ci-bu-le dó-mi-nus ano--kdy")
    assert search_texts(word_list, **query) == expected


@pytest.mark.slow
def test_filters():
    project = make_project()
    linguist = make_member(project)
    word_list = make_list(project, "do-mi-nus ho-ra vo-da")
    add_words(word_list, "dom-inus ry-ba", "second.wlh")
    add_words(word_list, "strom", "bare.wls")
    decided = Entry("voda", "vod-a", Status.REVIEWED, reviewer=linguist.pk)
    store.write_interactive(ChangeSet(project=project, kind=ChangeSetKind.DECISION), {word_list: [decided]})

    assert search_texts(word_list, statuses=(Status.BARE,)) == ["strom"]
    assert search_texts(word_list, conflicts=True) == ["do-mi-nus"]
    assert search_texts(word_list, source=project.sources.get(name="second.wlh").pk) == ["do-mi-nus", "ry-ba"]
    assert search_texts(word_list, reviewer=linguist.pk) == ["vod-a"]
    assert search_texts(word_list, reviewer=linguist.pk + 1) == []


@pytest.fixture
def paged_list(monkeypatch):
    """A list with many small pages and sort index buckets."""
    monkeypatch.setattr(pending_writes, "PAGE_SIZE", 8)
    monkeypatch.setattr(sort_index, "BUCKET_SIZE", 16)
    rng = random.Random(1)
    syllables = ["ca", "ča", "cha", "ha", "ac", "ká", "ka", "ře"]
    words = {"-".join(rng.choices(syllables, k=rng.randint(1, 3))) for _ in range(300)}
    word_list = make_list(make_project(), " ".join(sorted(words)))
    add_words(word_list, "zima auto chlap", "bare.wls")
    return word_list


def read_all_pages(word_list, query, **options):
    """Return the keys of all result pages, resuming each page until it is complete."""
    keys, after = [], ""
    while True:
        page = search(word_list, query, after=after, size=25, **options)
        while page.resume:
            page = search(word_list, query, after=after, size=25, resume=page.resume, **options)
        page_keys = [entry.key for entry in page.entries]
        keys = page_keys + keys if options["reverse"] else keys + page_keys
        if not page.more:
            return keys
        after = page_keys[0 if options["reverse"] else -1]


@pytest.mark.slow
@pytest.mark.parametrize(("timeout", "index_timeout"), [(60, 60), (0, 60), (0, 0)])
def test_every_way_of_paging_gives_what_a_plain_filter_gives(paged_list, monkeypatch, timeout, index_timeout):
    monkeypatch.setattr(search_module, "INDEX_SCAN_TIMEOUT", index_timeout)
    entries = list(store.iter_entries(paged_list))
    cases = [
        (Query(), lambda entry: True),
        (Query("c"), lambda entry: entry.key.startswith("c")),
        (Query("ha", "ending"), lambda entry: entry.key.endswith("ha")),
        (Query("řeře", "substring"), lambda entry: "řeře" in entry.key),
        (Query("a-k.-", "regex", hyphenated=True), lambda entry: re.search("a-k.-", entry.text)),
        (Query(statuses=(Status.BARE,)), lambda entry: entry.status == Status.BARE),
    ]
    for query, predicate in cases:
        keys = [entry.key for entry in entries if predicate(entry)]
        assert keys
        assert [entry.key for block in matching(paged_list, query) for entry in block] == keys
        for by_ending, reverse in (False, False), (False, True), (True, False), (True, True):
            expected = [
                key for _, key in sorted(zip(compute_sort_keys(keys, "cs", by_ending), keys, strict=True))
            ]
            assert (
                read_all_pages(paged_list, query, by_ending=by_ending, reverse=reverse, timeout=timeout)
                == expected
            )


@pytest.mark.slow
def test_counting_resumes_where_it_stopped(paged_list):
    total, start = count_matches(paged_list, Query("ka", "substring"), timeout=0)
    assert start
    while start:
        partial_count, start = count_matches(paged_list, Query("ka", "substring"), start=start, timeout=0)
        total += partial_count
    assert total == sum("ka" in entry.key for entry in store.iter_entries(paged_list))


def test_a_prefix_or_the_last_page_reads_few_buckets(paged_list, django_assert_max_num_queries):
    for query, reverse in (Query("zi"), False), (Query("aut"), True), (Query(), True):
        with django_assert_max_num_queries(5):
            assert search(paged_list, query, reverse=reverse, size=2).entries


def test_a_damaged_continuation_is_rejected(paged_list):
    with pytest.raises(InputError, match="Start it again"):
        search(paged_list, Query(), resume="index xyz")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("language", "letters"),
    [
        ("cs", "cčçhaá-"),
        ("hu", "cszdoöő"),
        ("da", "aåäzoø"),
        ("hr", "dzžđlj"),
        ("cy", "nghcd"),
        ("de", "sßaäæ'"),
        ("tr", "iıîcç"),
        ("el", "σςαά"),
        ("th", "เแกขา่"),
    ],
)
def test_every_match_is_inside_the_searched_sort_key_ranges(language, letters):
    rng = random.Random(2)
    keys = ["".join(rng.choices(letters, k=rng.randint(1, 6))) for _ in range(1500)]
    for mode, by_ending in ("prefix", False), ("ending", True):
        word_sort_keys = compute_sort_keys(keys, language, by_ending)
        for key in keys[:60]:
            query = Query(key[:3], mode, ignore_accents=rng.random() < 0.5)
            ranges = compute_sort_key_ranges(query, language, by_ending)
            for match_index in Search(query.text, mode, False, query.ignore_accents, language).find_matches(
                keys
            ):
                assert any(low <= word_sort_keys[match_index] < high for low, high in ranges), (
                    query,
                    keys[match_index],
                )


@pytest.mark.slow
@pytest.mark.parametrize(
    "invalid_text", ["ca\nha", "ca\0", "ca\udcff"], ids=["line end", "NUL", "lone surrogate"]
)
def test_text_that_no_word_can_have_finds_nothing(paged_list, invalid_text):
    assert not store.lookup(paged_list, [invalid_text]) and not store.load_history(paged_list, invalid_text)
    for mode in "prefix", "ending":
        assert not search(paged_list, Query(invalid_text, mode), by_ending=mode == "ending").entries
    assert search(paged_list, Query(), after=invalid_text).entries[-1].key > "ca"
