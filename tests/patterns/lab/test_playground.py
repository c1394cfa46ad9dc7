import pytest

from patterns.lab.playground import MAX_TEXT_LENGTH, typeset_text
from patterns.lab.stack import PatternStack
from tests.factories import make_list
from tests.patterns.lab.helpers import build_url, make_pattern_set
from wordlists.models import Queue


def format_cells(cells):
    return "".join(f"[{cell.text}]" if cell.kind == "winner" else cell.text or " " for cell in cells).rstrip()


def test_both_patterns_show_and_the_2_wins(project):
    stack = PatternStack(make_pattern_set(project, "1n .ba2n").get_hyphenator().explain("banana"))
    assert format_cells(stack.header) == ". b a n a n a ."
    assert [(format_cells(row.cells), row.has_winner) for row in stack.rows] == [
        (". b a[2]n", True),
        ("     1n", False),
        ("         [1]n", True),
    ]
    assert stack.text == "bana-na"
    assert stack.gap_results == [
        ("ba", "nana", ".ba2n", 2, "1n", False, ""),
        ("bana", "na", "1n", 1, "", True, ""),
    ]


def test_the_fragment_names_the_winner(client, project, maintainer):
    make_pattern_set(project, "1n .ba2n")
    page = client.get(build_url("explain", project), {"w": "Banana"}).text
    assert '<mark class="forbids">2</mark>' in page
    assert "the 2 of <code>.ba2n</code> wins over <code>1n</code> and forbids" in page
    assert "<html" not in page


def test_exceptions_and_minimums_are_named(client, project, maintainer):
    make_pattern_set(project, "1n", exceptions="ban-ana")
    assert "An exception overrules" in client.get(build_url("explain", project), {"w": "banana"}).text
    assert "too near an edge" in client.get(build_url("explain", project), {"w": "anas"}).text


def test_each_side_of_a_real_hyphen_is_a_word(client, project, maintainer):
    make_pattern_set(project, ".ba1")
    stack = client.get(build_url("explain", project), {"w": "bana-bana"}).context["stack"]
    assert stack.text == "ba-na--ba-na"


@pytest.mark.parametrize("word", ["", "<script>", "a" * 5000, "two words", "a\0b", "-"])
def test_what_is_not_a_word_gets_a_message(client, project, maintainer, word):
    make_pattern_set(project, "1n")
    response = client.get(build_url("explain", project), {"w": word})
    assert "notice error" in response.text
    assert "<script>" not in response.text


def test_text_keeps_its_case_and_punctuation(project):
    first_set, second_set = make_pattern_set(project, "1n"), make_pattern_set(project, "1n .ba2n", "other")
    first, second = typeset_text(
        "„Banana“, ba\u00adnal & Dé\u0301nana-nana!\r\n\r\n42 sun", [first_set, second_set]
    )
    assert [word.text for word in first.words] == ["Ba-na-na", "ba-nal", "Dé\u0301-na-na--na-na", "sun"]
    assert [word.differs for word in second.words] == [True, True, False, False]
    assert [line.syllable_count for line in first.lines] == [10, 1]
    line = first.lines[0]
    assert (
        "".join(word.prefix + word.spelling for word in line.words) + line.suffix
        == "„Banana“, banal & Dé\u0301nana-nana!"
    )


def test_a_lone_consonant_is_no_syllable(project):
    [column] = typeset_text("Láska v Ústí a नमक", [make_pattern_set(project, "1s1k 1t 1म")])
    assert [word.syllable_count for word in column.words] == [2, 0, 2, 1, 1]


def test_pasted_text_stays_text_and_has_a_limit(client, project, maintainer):
    form = {"first": make_pattern_set(project, "1n").pk}
    page = client.post(build_url("playground", project), {**form, "text": "<img src=x> banana"}).text
    assert "<img" not in page
    assert "ba<i></i>&shy;na<i></i>&shy;na" in page
    assert client.post(build_url("playground", project), {**form, "text": "42 !"}).status_code == 200
    assert (
        "at most 20000"
        in client.post(build_url("playground", project), {**form, "text": "a" * (MAX_TEXT_LENGTH + 1)}).text
    )


def test_a_word_sent_for_review_reaches_the_queue(client, project, maintainer):
    make_list(project, "ba-nal")
    assert (
        "does not spell"
        in client.post(build_url("dispute", project), {"found": "ba-na-na", "text": "ban-ano"}).text
    )
    assert not project.review_items.exists()
    client.post(build_url("dispute", project), {"found": "ba-na-na", "text": "ban-ana"})
    assert [(item.key, item.queue) for item in project.review_items.all()] == [("banana", Queue.SENT)]


def test_letters_that_no_pattern_contains_are_listed(client, project, maintainer):
    pattern_set = make_pattern_set(project, "1na s1t r1e")
    [column] = typeset_text("STRAßE, 42 Äste-n’s", [pattern_set])
    assert column.unseen_letters == ["ß", "ä"]
    url, form = build_url("playground", project), {"first": pattern_set.pk}
    assert "hyphenated wrongly: <bdi>ß</bdi>" in client.post(url, {**form, "text": "Straße"}).text
    assert "No pattern contains" not in client.post(url, {**form, "text": "Strasse"}).text
