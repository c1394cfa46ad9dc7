"""Any uploaded review sheet is either rejected with a message or can be saved."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from hyphsite.errors import InputError
from tests.factories import make_list
from wordlists.models import Queue
from wordlists.review.decisions.writer import save_decisions
from wordlists.review.spreadsheets import ANSWER_ALIASES, HEADER, read_decisions, render_csv
from wordlists.review.submissions import send_for_review

WORDS = ["ko-lo", "ses-tra", "Če-ské", "e--mail"]
FRAGMENTS = [
    *WORDS,
    *ANSWER_ALIASES,
    *HEADER,
    "se-stra",
    "kol-o",
    *'-=/.,;\t\r\n"#%0 \0\u0301\ufeffß',
    "sep=",
]
NOISE = st.lists(st.sampled_from(FRAGMENTS), max_size=3).map("".join) | st.text(max_size=3)


@pytest.fixture
def sheet(project, linguist):
    make_list(project, " ".join(WORDS))
    send_for_review(project, linguist, ["kolo", "sestra", "české", "e--mail"])
    assert project.review_items.count() == len(WORDS)
    return render_csv(project.review_items.all())


@pytest.mark.slow
@settings(
    max_examples=300,
    derandomize=True,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(st.data())
def test_a_damaged_sheet_gives_decisions_or_a_message(project, linguist, sheet, draws):
    draw, rows = draws.draw, [line.split(",") for line in sheet.splitlines()]
    for row in rows[1:]:
        row[2] = draw(st.sampled_from(["", "", row[0], *ANSWER_ALIASES]))
    for row, column, noise in draw(
        st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4), NOISE), max_size=2)
    ):
        rows[row][column] = noise
    width, separator = draw(st.sampled_from([5, 5, 3, 1])), draw(st.sampled_from(",;\t"))
    text = "\n".join(separator.join(row[:width]) for row in rows)
    data = text.encode(draw(st.sampled_from(["utf-8", "utf-8", "utf-16", "cp1250"])), "replace")
    data = (
        draw(st.sampled_from([b"", b"", b"", b"PK\x03\x04"])) + data[: draw(st.none() | st.integers(0, 200))]
    )
    try:
        decisions = read_decisions(project, Queue.SENT, data)
    except InputError as error:
        assert str(error) and "\n" not in str(error)
    else:
        assert {decision.word for decision in decisions} <= set(
            project.review_items.values_list("key", flat=True)
        )
        save_decisions(project, linguist, decisions)
