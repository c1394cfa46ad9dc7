"""The sentences that an import keeps for each word of a document."""

import pytest

from tests.factories import make_list
from wordlists.exporting.export_formats import EXPORT_FORMATS
from wordlists.exporting.exports import ListExport
from wordlists.formats.documents.sentences import collect_sentences
from wordlists.history.undo import undo
from wordlists.importing.sentences import load_quotations
from wordlists.projects.lists import restore_deleted, soft_delete
from wordlists.review.submissions import send_for_review

FIRST, SECOND = "They will Record the whole concert tonight.", "It was a record-breaking evening for us."
BOOK = f"<!DOCTYPE html><h1>Record</h1><p>{FIRST} {FIRST} {SECOND} We set one more record on that day.</p>"


def load_sentences(project, key):
    return ["".join(quotation[:3]) for quotation in load_quotations(project, [key])[key]]


def test_a_word_keeps_two_distinct_sentences_in_preference_to_headings(runner, project):
    runner.import_file(BOOK, name="book.html")
    assert load_sentences(project, "record") == [FIRST, SECOND]
    assert load_sentences(project, "record-breaking") == [SECOND]
    assert load_quotations(project, ["record"])["record"][0][:2] == ("They will ", "Record")


@pytest.mark.parametrize("filler", ["lorem ", "x,"])
def test_a_long_sentence_is_shortened_around_the_word(filler):
    [sentence] = collect_sentences([f"{filler * 500} record {filler * 500}"], "en")["record"]
    assert " record " in sentence and len(sentence) < 220


def test_undoing_deleting_or_replacing_the_source_hides_its_sentences(runner, project):
    runner.import_file(BOOK, name="book.html")
    undo_change = undo(project.changes.get(), runner.user).change
    assert load_sentences(project, "record") == []
    undo(undo_change, runner.user)
    word_list = runner.word_list
    soft_delete(word_list, word_list.name)
    assert load_sentences(project, "record") == []
    restore_deleted(word_list)
    assert load_sentences(project, "record") == [FIRST, SECOND]
    runner.sync_file(BOOK.replace("whole concert", "concert whole"))
    assert load_sentences(project, "record") == [FIRST.replace("whole concert", "concert whole"), SECOND]


def test_a_card_shows_the_sentences_as_text_and_no_export_has_them(project, client, linguist):
    word_list = make_list(
        project, b"<!DOCTYPE html><p>Is 1 &lt; 2 a record &lt;i&gt; here?</p>", file="a.html"
    )
    send_for_review(project, linguist, ["rec-ord"])
    client.force_login(linguist)
    batch, headers = {"cards": [], "unsaved": []}, {"X-Reviewer": str(linguist.pk)}
    response = client.post("/p/czech/review/sent/deal/", batch, "application/json", headers=headers)
    assert "Is 1 &lt; 2 a <b>record</b> &lt;i&gt; here?" in "".join(response.json()["cards"])
    for format in EXPORT_FORMATS:
        assert b"a record" not in b"".join(ListExport(word_list, format).iter_chunks())
