import difflib
import gzip
import random
import unicodedata

import pytest
from django.core.management import CommandError

from tests.external_resources import require_shared_file
from tests.wordlists.formats.helpers import parse_file
from tests.wordlists.prepare.helpers import run_preparation
from wordlists import store
from wordlists.core.text.contexts import split_at_gaps
from wordlists.core.text.spelling import insert_breaks, is_inner_gap
from wordlists.history.undo import undo
from wordlists.review.decisions.verdicts import Decision, Verdict
from wordlists.review.decisions.writer import save_decisions

# The file's name, its text, the decisions, and the text afterwards.
EDITS = {
    "comments": (
        "a.wlh",
        "# mine\nx#y\n  ko-lo  # note\n\nau-to\n",
        "kol-o",
        "# mine\nx#y\n  kol-o  # note\n\nau-to\n",
    ),
    "weights": ("a.wlh", "3d.o*2mi-nus\nko-lo\n", "dom-i-nus", "3d.o2m-i-nus\nko-lo\n"),
    "marks": ("a.wlh", "ko·le·no\nPra·ha\n", "kol-eno Prah-a", "kol·eno\nPrah·a\n"),
    "soft hyphens": ("a.wlh", "ko\xadle\xadno\n", "kol-eno", "kol\xadeno\n"),
    "two spellings": ("a.wlh", "L’AR-BRE\nl'ar-bre\n", "l'arb-re", "L’ARB-RE\nl'arb-re\n"),
    "real hyphen": ("a.wlh", "Noord--Hol-land\n", "Noord--Holl-and", "Noord--Holl-and\n"),
    "decomposed": ("a.wlh", "z\u030ca\u0301-bic\u030c-ka\n", "žáb-ič-ka", "z\u030ca\u0301b-ic\u030c-ka\n"),
    "flags": ("a.txt", "ca|pall/HB\nma|dra/U\n", "cap-all", "cap|all/HB\nma|dra/U\n"),
    "dictionary": (
        "a.dic",
        "2\nca|pall/HB po:n\nma|dra/U\n",
        "fa-da cap-all",
        "3\ncap|all/HB po:n\nfa|da\nma|dra/U\n",
    ),
    "wl": (
        "a.wl",
        "e-mailem;e-mai=lem\nkolo;ko=lo\n",
        "e--ma-ilem e--sho-py",
        "e-mailem;e-ma=ilem\ne-shopy;e-sho=py\nkolo;ko=lo\n",
    ),
    "csv": (
        "a.csv",
        'note,word,hyphenation\n"kolo, ""ko-lo""\nand more",kolo,"ko-lo"\n,voda , vo-da\n',
        "kol-o vod-a ru-ka",
        'note,word,hyphenation\n"kolo, ""ko-lo""\nand more",kolo,"kol-o"\n,ruka,"ru-ka"\n,voda , vod-a\n',
    ),
    "quoted": (
        "a.csv",
        '"word";"hyphenation"\n"kolo";""\n"voda";"vo-da"\n',
        "ko-lo zi-ma",
        '"word";"hyphenation"\n"kolo";"ko-lo"\n"voda";"vo-da"\n"zima";"zi-ma"\n',
    ),
    "short row": (
        "a.tsv",
        'word\tnote\thyphenation\nkolo\nvoda\t"\tvo-da\n',
        "ko-lo vod-a",
        'word\tnote\thyphenation\nkolo\t\tko-lo\nvoda\t"\tvod-a\n',
    ),
    "no last line end": ("a.wlh", "au-to\r\nko-lo", "vo-da", "au-to\r\nko-lo\r\nvo-da"),
    "mixed line ends": ("a.wlh", "au-to\r\nko-lo\nvo-da\r", "kol-o vod-a", "au-to\r\nkol-o\nvod-a\r"),
}


@pytest.mark.slow
@pytest.mark.parametrize("case", EDITS)
def test_only_the_changed_gaps_are_rewritten(runner, case):
    name, before, decisions, after = EDITS[case]
    runner.import_file(before, name=name)
    assert runner.write_back_text() == before
    runner.review_words(decisions)
    assert runner.write_back_text() == after
    assert runner.sync_file(after).endswith("nothing changed")
    assert runner.write_back_text() == after


@pytest.mark.slow
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "windows-1250", "iso-8859-2"])
def test_the_encoding_is_that_of_the_import(runner, encoding):
    bom = "\ufeff" * (encoding == "utf-16-be")
    options = [] if "utf" in encoding else ["--encoding", encoding]
    runner.import_file(f"{bom}šá-tek\r\nžá-ba\r\n".encode(encoding), *options)
    runner.review_words("žáb-a ča-j")
    assert runner.write_back() == f"{bom}ča-j\r\nšá-tek\r\nžáb-a\r\n".encode(encoding)


def test_a_word_that_the_encoding_cannot_hold_is_named(runner):
    runner.import_file(b"ko-lo\n", "--encoding", "iso-8859-2")
    runner.review_words("во-да")
    assert runner.write_back() == b"ko-lo\n" and "encoding lacks (1): вода." in runner.output


@pytest.mark.slow
@pytest.mark.parametrize(
    "words",
    [
        "ci-hla ča-j *do-ma ho-ra *cha-ta ko-lo",  # the Czech alphabet
        "*cha-ta ci-hla *do-ma ho-ra ko-lo ča-j",  # code points
        "Pra-ha *Re-ky Zu-za au-to *ko-lo vo-da",  # capitals first
        "vo-da *ru-ka zi-ma ko-lo au-to *ne-bu ko-zy",  # by ending
        "o-ko u-cho *vo-da zi-ma ko-le-no *se-stra mo-le-ku-la",  # by length
        "zi-mu au-to vo-dy ko-la ru-ku ho-ra pi-vo ci-pe *do-ma",  # no order
        "*a-ba a-bc a-bd zi-ma a-bf a-bg a-bh a-bi a-bj *a-bk a-bl a-bm",  # one word out of order
    ],
)
def test_new_words_go_where_the_files_order_puts_them(runner, words):
    runner.import_file("".join(f"{word}\n" for word in words.split() if "*" not in word))
    runner.review_words(" ".join(word[1:] for word in words.split() if "*" in word))
    assert runner.write_back_text().split() == words.replace("*", "").split()


def test_sampling_a_long_file_finds_the_same_positions(runner, monkeypatch):
    monkeypatch.setattr("wordlists.formats.sort_order.MAX_SAMPLE_PAIRS", 10)
    words = [f"k{a}-l{b}{c}" for a in "aeiou" for b in "aeiou" for c in "bdgk"]
    new_words, unordered_word = [words[0], *words[5::13], words[-1]], "zi-ma"
    lines = [*words[:40], unordered_word, *words[40:]]
    runner.import_file("".join(f"{word}\n" for word in lines if word not in new_words))
    runner.review_words(" ".join(new_words))
    assert runner.write_back_text().split() == lines


def test_new_words_respect_headings_and_frequency_order(runner):
    runner.import_file("# K\nko-lo\n# V\nvo-da\n")
    runner.review_words("ku-ře va-na")
    assert runner.write_back_text() == "# K\nko-lo\nku-ře\n# V\nva-na\nvo-da\n"
    runner.list_path = "czech/counts"
    runner.import_file("hyphenation,frequency\nzi-ma,90\nau-to,50\npi-vo,7\n", name="a.csv")
    runner.import_other_file("hyphenation,frequency\nru-ka,60\n", name="b.csv")
    assert runner.write_back_text() == "hyphenation,frequency\nzi-ma,90\nru-ka,60\nau-to,50\npi-vo,7\n"
    assert "owed credit: b.csv" in runner.output
    assert "ru-ka" not in runner.write_back_text("--no-new-words")


def test_an_excluded_word_is_removed_but_its_weight_stays(runner):
    runner.import_file("au-to\n3ko-llo\nvo-da\nzi-mma # sic\n")
    runner.exclude_words("kollo", "zimma")
    assert runner.write_back_text() == "au-to\n3\nvo-da\n"


@pytest.mark.slow
def test_removed_words_are_deleted_but_not_validation_or_undone_words(runner):
    words = "".join(f"ko-l{a}{b}\n" for a in "aeiou" for b in "bcdfg")
    runner.import_file(words)
    run_preparation(runner.word_list, "validation", percent=50, name="test")
    assert len(runner.words.split()) < 20 and runner.write_back_text() == words
    runner.run_command("import_list", "czech/names", runner.directory / "words.wlh", "--use", "lexicon")
    remaining_words = runner.words.split()
    run_preparation(runner.word_list, "subtract", lists=[runner.project.lists.get(slug="names").pk])
    assert runner.write_back_text().split() == [word for word in words.split() if word not in remaining_words]
    for change in runner.word_list.changes.order_by("-pk"):
        undo(change, None)
    assert runner.write_back_text() == words


def test_conflicts_stay_until_they_are_resolved(runner):
    runner.import_file(before := "ome-le-ta\no-me-le-ta\nre-cord\nrec-ord\nses-tra\nse-stra\nvo-da\n")
    runner.import_other_file("vod-a\nv-o-da", "--right", "1")
    assert runner.write_back_text() == before and "conflicts are resolved" in runner.output
    runner.review_words("se-stra")
    save_decisions(
        runner.project, runner.user, [Decision("record", Verdict.AMBIGUOUS, ("re-cord", "rec-ord"))]
    )
    assert runner.write_back_text() == before.replace("ses-tra", "se-stra")


def test_predictions_are_written_only_if_asked_for_and_stay_predictions(runner):
    runner.import_file("ko-lo\n")
    runner.import_other_file("vo-da\n", "--predicted")
    assert runner.write_back_text() == "ko-lo\n"
    runner.sync_file(runner.write_back("--predictions"))
    assert runner.path.read_text() == "ko-lo\nvo-da\n" and runner.word_list.counts["predicted"] == 1
    runner.sync_file(runner.path.read_text(), "--no-edited-export")
    assert runner.word_list.counts["sourced"] == 2


def test_words_that_the_list_had_before_the_file_are_not_new(runner):
    runner.import_other_file("au-to\no-me-le-ta\n")
    runner.import_file("ko-lo\nome-le-ta\n")
    assert runner.write_back_text() == "ko-lo\nome-le-ta\n"


def test_an_empty_cell_is_not_filled_with_what_the_list_had_already(runner):
    runner.import_other_file("au-to\n")
    runner.import_file(table := "word,hyphenation\nauto,\nkolo,ko-lo\nkolo,\nvoda,\n", name="a.csv")
    assert runner.write_back_text() == table
    runner.import_other_file("vo-da\n")
    assert runner.write_back_text() == table.replace("voda,", "voda,vo-da")


@pytest.mark.parametrize("word", ["o-me-le-ta", "O-me-le-ta--li"])
def test_an_edge_break_from_the_files_own_newer_version_is_written(runner, word):
    runner.import_file(original := word.replace("-", "", 1))
    runner.sync_file(word)
    runner.save_file(original)
    assert runner.write_back_text() == word


def test_margins_keep_edge_breaks_out(runner):
    runner.import_file("ome-leta\n")
    runner.review_words("o-me-le-ta o-ko")
    assert runner.write_back_text("--left", "2") == "oko\nome-le-ta\n"


def test_changes_that_were_pulled_but_not_synced_are_not_reverted(runner):
    runner.import_file("au-to\nko-le-no\nru-ka\nses-tra\n")
    runner.review_words("aut-o")
    runner.save_file("au-to\nkol-e-no\nses-tra\nzi-ma\n")
    assert runner.write_back_text() == "aut-o\nkol-e-no\nses-tra\nzi-ma\n"
    assert "sync it first (2): koleno, ruka." in runner.output


@pytest.mark.slow
@pytest.mark.parametrize("export_mode", ["--into", "plain"])
def test_a_file_that_we_wrote_is_written_into_again(runner, export_mode):
    runner.import_file("ko-le-no\nvo-da\n")
    runner.review_words("kol-e-no")
    if export_mode == "plain":
        runner.run_command("export_list", runner.list_path, "-o", runner.path)
    else:
        runner.run_command("export_list", runner.list_path, "--into", runner.path, "-o", runner.path)
    runner.review_words("ko-len-o")
    assert runner.write_back_text() == "ko-len-o\nvo-da\n"
    assert runner.sync_file(runner.path.read_text()).endswith("nothing changed")
    assert runner.write_back_text() == "ko-len-o\nvo-da\n"


def test_write_back_at_an_earlier_revision(runner):
    runner.import_file("ko-le-no\n")
    runner.review_words("kol-e-no")
    revision = store.get_latest_revision(runner.project)
    runner.review_words("ko-leno")
    assert runner.write_back_text("--change", revision) == "kol-e-no\n"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("a.wls", "kolo\n", [], "only .wlh, .wl"),
        ("a.csv", "word,frequency\nkolo,5\n", [], "no column of hyphenated words"),
        ("a.wlh.gz", gzip.compress(b"ko-lo", mtime=0), [], "unpack it first"),
        ("a.wlh", b"\xe8a-j", [], "give the file's encoding"),
        ("a.wlh", "ko-lo", ["--status", "reviewed"], "takes no filter"),
        ("a.wlh", "ko-lo", ["--language", "tr"], "lower case differs"),
    ],
)
def test_errors_write_nothing(runner, name, content, options, message):
    runner.import_file("ko-lo\n")
    runner.save_file(content, name)
    with pytest.raises(CommandError, match=message):
        runner.write_back(*options)
    assert not (runner.directory / "out").exists()


@pytest.mark.slow
@pytest.mark.parametrize(
    "name",
    [
        "uk-wiktionary.wlh",
        "la-liturgical.wlh",
        "th-orchid.wlh",
        "de-pre-1901.wortliste",
        "de-arzneiwirkstoffnamen-supplement",
    ],
)
def test_real_files_change_in_the_decided_words_alone(runner, name):
    data = b"".join(require_shared_file(f"data/{name}").read_bytes().splitlines(keepends=True)[:4000])
    runner.import_file(data, name=name)
    assert runner.write_back() == data
    rng, decided = random.Random(1), {}
    for entry in rng.sample(list(store.iter_entries(runner.word_list)), 60):
        word = entry.spelling
        if gaps := [gap for gap, _letters in split_at_gaps(word) if is_inner_gap(word, gap)]:
            decided[entry.key] = insert_breaks(word, set(entry.breaks) ^ {rng.choice(gaps)})
    runner.review_words(" ".join(decided.values()))
    written = runner.write_back()
    old, new = (parse_file(content, name)[1] for content in (data, written))
    for before, after in zip(old, new, strict=True):
        assert after.text.lower() == decided.get(before.key, before.text).lower()
    lines = {word.line for word in old if word.key in decided}
    for line_number, (old_line, new_line) in enumerate(
        zip(data.decode().split("\n"), written.decode().split("\n"), strict=True), 1
    ):
        edits = (
            [diff_line for diff_line in difflib.ndiff(old_line, new_line) if diff_line[0] != " "]
            if old_line != new_line
            else []
        )
        assert not edits or (
            line_number in lines and all(unicodedata.category(diff_line[2])[0] in "PS" for diff_line in edits)
        )


def test_a_file_that_was_never_imported_is_overwritten_only_on_request(runner):
    runner.import_other_file("zi-ma\n", "--predicted")
    runner.review_words("kol-o vo-da")
    runner.save_file("vo-da\n", "mine.wlh")
    assert runner.write_back_text() == "kol-o\nvo-da\n"
    runner.save_file("ko-lo\nvo-da\n")
    with pytest.raises(CommandError, match=r"\(1: kolo\).* Give --overwrite"):
        runner.write_back()
    assert runner.write_back_text("--overwrite") == "kol-o\nvo-da\n"


def test_an_export_that_was_never_imported_is_updated(runner):
    runner.import_other_file("zi-ma\n", "--predicted")
    runner.review_words("ko-lo")
    runner.run_command(
        "export_list", runner.list_path, "--status", "reviewed", "-o", runner.save_file("", "a.wlh")
    )
    runner.review_words("kol-o")
    assert runner.write_back_text() == "kol-o\n"
