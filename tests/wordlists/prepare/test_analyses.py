from collections import Counter

import msgspec

from tests.external_resources import require_shared_file
from tests.factories import add_words, make_list, review_words
from tests.wordlists.prepare.helpers import build_frequency_file
from wordlists import store
from wordlists.prepare import health
from wordlists.prepare.comparison import compare_lists, send_differences
from wordlists.store import pending_writes


def compute_health(word_list):
    return health.compute_health_report(word_list, store.get_latest_revision(word_list.project))


def get_word_counts(bins):
    return {histogram_bin.value: histogram_bin.words for histogram_bin in bins}


def test_comparing_and_sending(project, linguist):
    czech_list = make_list(project, "se-stra do-bro ko-lo a-vo-ká-do je-den ma-pa", "cs", predicted=True)
    slovak_list = make_list(project, "Ses-tra dob-ro ko-lo avo-ká-do dru-hý tre-tí", "sk", predicted=True)
    add_words(slovak_list, build_frequency_file(sestra=70, mapa=3), "counts.txt")
    comparison = compare_lists(czech_list, slovak_list, store.get_latest_revision(project))
    assert (comparison.first_only_count, comparison.second_only_count) == (1, 2)
    assert (comparison.unhyphenated_count, comparison.equal_count, comparison.different_count) == (1, 2, 2)
    stored_keys = {"only_ours", "only_theirs", "unhyphenated", "alike", "different", "differences"}
    assert msgspec.to_builtins(comparison).keys() == stored_keys
    assert [(row.first_text, row.second_text) for row in comparison.differences] == [
        ("se-stra", "Ses-tra"),
        ("do-bro", "dob-ro"),
    ]

    review_words(project, linguist, "dob-ro")
    assert send_differences(slovak_list, linguist, comparison.differences, "") == 1
    item = project.review_items.get(reason="sent", is_open=True)
    assert {item.text.lower(), item.proposal.lower()} == {"se-stra", "ses-tra"}


def test_health(project, monkeypatch):
    monkeypatch.setattr(pending_writes, "PAGE_SIZE", 1)
    words = "do-mi-nus dóm-inus ko-lo kó-lo a-vo-ká-do zmrzlina k\u043e-za čtvrt--hrst--prst Noord--Hol-land"
    word_list = make_list(project, words)
    add_words(word_list, "avo-kádo")
    add_words(word_list, "nejneobhospodařovávatelnější", "bare.wls")
    report = compute_health(word_list)
    assert (report.words, report.hyphenated) == (10, 9)
    assert get_word_counts(report.breaks) == {0: 2, 1: 5, 2: 1, 3: 1}
    assert (get_word_counts(report.left), get_word_counts(report.right)) == (
        {1: 1, 2: 4, 3: 2},
        {2: 4, 3: 1, 4: 2},
    )
    assert report.left[0].examples == ["a-vo-ká-do"]
    assert (report.conflicts, report.conflict_examples) == (1, [["a-vo-ká-do", "avo-kádo"]])
    assert (report.unbroken, report.unbroken_examples) == (1, ["zmrzlina"])
    assert (report.accent_variant_count, report.accent_variant_examples) == (1, [["do-mi-nus", "dóm-inus"]])
    stored_report = msgspec.to_builtins(report)
    assert {"twins", "twin_examples"} <= stored_report.keys() and "looks_like" in stored_report["alphabet"][0]
    [suspect_letter] = report.suspect_letters
    assert (suspect_letter.character, suspect_letter.homoglyph, suspect_letter.examples) == (
        "\u043e",
        "o",
        ["k\u043eza"],
    )


def test_health_of_a_real_list_agrees_with_plain_counting(project):
    word_list = make_list(project, require_shared_file("data/uk-wiktionary.wlh").read_bytes())
    entries, report = list(store.iter_entries(word_list)), compute_health(word_list)
    assert get_word_counts(report.breaks) == Counter(len(entry.breaks) for entry in entries)
    letters = Counter("".join(entry.key for entry in entries))
    assert {letter.character: letter.count for letter in report.alphabet} == letters
    assert "ґ" not in [letter.character for letter in report.alphabet if letter.foreign]


def test_the_alphabet_is_in_the_order_of_the_language(project):
    assert [letter.character for letter in compute_health(make_list(project, "dá-če")).alphabet] == list(
        "áčde"
    )


def test_rare_letters(project):
    word_list = make_list(
        project, b"\n".join(require_shared_file("data/la-liturgical.wlh").read_bytes().split()[::4])
    )
    add_words(word_list, "ce-ña--do")
    assert ("ñ", ["ceña--do"]) in [
        (letter.character, letter.examples) for letter in compute_health(word_list).suspect_letters
    ]


def test_health_of_empty_and_bare_lists(project):
    assert compute_health(make_list(project)).words == 0
    assert compute_health(make_list(project, "kolo", "bare", file="bare.wls")).hyphenated == 0
    assert compute_health(make_list(project, "pes", "short")).left == []
