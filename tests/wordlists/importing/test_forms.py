from unittest.mock import patch

import pytest
from django.core.management import CommandError

from hyphsite.errors import InputError
from tests.factories import load_texts, make_list
from tests.wordlists.prepare.helpers import run_preparation
from wordlists.core.entries import Status
from wordlists.exporting.exports import ListExport
from wordlists.formats import hunspell
from wordlists.history.undo import undo

AFFIXES = "SET UTF-8\nSFX A Y 2\nSFX A a u a\nSFX A a y a\nSFX B Y 1\nSFX B hnát ženu hnát\nFULLSTRIP\n"
STEMS = "4\nhnát/B\nPraha/A\nvoda/A\nžena/A\n"


@pytest.fixture(autouse=True)
def dictionary(runner):
    (runner.directory / "cs.aff").write_text(AFFIXES)
    runner.save_file(STEMS, "cs.dic")


def test_forms_keep_all_their_stems_and_listed_breaks(runner):
    runner.import_other_file("že-nu")
    runner.import_file(STEMS, "--forms")
    assert runner.words == "hnát Praha Prahu Prahy voda vodu vody žena že-nu ženy"
    assert (runner.get_entry("ženu").stems, runner.get_entry("prahy").stems) == (("hnát", "žena"), ("Praha",))
    imported = runner.project.changes.latest("pk")
    runner.review_words("žen-u")
    undo(imported, None)
    assert (runner.words, runner.get_entry("ženu").stems) == ("žen-u", ())


def test_a_newer_dictionary_is_synced(runner):
    runner.import_file(STEMS, "--forms")
    runner.sync_file("3\nPraha/A\nvoda\nžena/A\n")
    assert (runner.words, runner.get_entry("ženu").stems) == (
        "Praha Prahu Prahy voda žena ženu ženy",
        ("žena",),
    )


def test_too_many_forms_are_rejected_with_a_hint_to_use_attested_forms(runner):
    with patch.object(hunspell, "MAX_FORMS", 5):
        with pytest.raises(CommandError, match=r"limit of 5 forms.*import a frequency list first"):
            runner.import_file(STEMS, "--forms")
        make_list(runner.project, "prahy vodu voddu", "Big corpus", "lexicon", "corpus.wls")
        with pytest.raises(CommandError, match="Give --attested-in big-corpus"):
            runner.import_file(STEMS, "--forms")
        with pytest.raises(CommandError, match="no list “other”"):
            runner.import_file(STEMS, "--forms", "--attested-in", "other")
        runner.import_file(STEMS, "--forms", "--attested-in", "czech/Big corpus")
    assert (runner.words, runner.get_entry("vodu").stems) == ("Prahy vodu", ("voda",))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("add", "words"),
    [("base", "hnát Praha Pra-hy žena že-nu"), ("all", "hnát Praha Prahu Pra-hy žena že-nu ženy")],
)
def test_the_lemma_operation_uses_the_stems(runner, add, words):
    runner.import_file(STEMS, "--forms", "--use", "lexicon", "--licence", "GPL-2.0")
    own = make_list(runner.project, "Pra-hy že-nu", "own")
    report = run_preparation(own, "stems", dictionary=runner.word_list.pk, add=add)
    assert load_texts(own) == words.split()
    assert {example.entry.status for example in report.outcomes["added"].examples} == {Status.BARE}
    assert "GPL-2.0" in ListExport(own).credits
    with pytest.raises(InputError, match="knows no stems"):
        run_preparation(own, "stems", dictionary=make_list(runner.project, "ko-lo", "plain").pk)
