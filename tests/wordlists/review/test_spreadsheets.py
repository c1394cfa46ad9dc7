import csv
import io
import re
import subprocess

import openpyxl
import pytest

from hyphsite.jobs.attempt import Attempt
from hyphsite.jobs.models import Job
from tests.external_resources import require_program
from tests.factories import add_words, load_texts, make_list
from tests.wordlists.review.helpers import decide_word, fill_queues, get_queue_keys
from wordlists import store
from wordlists.core.entries import Status
from wordlists.history.undo import undo
from wordlists.review import submissions
from wordlists.review.items.candidates import Candidate
from wordlists.review.items.stream import replace_stream

QUEUE_URL, NEXT_URL = "/p/latin/review/bad/", "/p/latin/review/next/"


@pytest.fixture
def upload(client, linguist, main, run_jobs):
    client.force_login(linguist)

    def upload_file(data, url=QUEUE_URL, **form):
        """Upload `data`, and return the error message, or else the headings of the job's result page."""
        file = io.BytesIO(data.encode() if isinstance(data, str) else data)
        file.name = "edited.csv"
        redirect_url = client.post(url + "upload/", {"file": file, **form}).url
        run_jobs()
        page = client.get(redirect_url, follow=True)
        return " ".join(map(str, page.context["messages"])) or "; ".join(
            re.findall("<h2>(.*)</h2>", page.text)
        )

    return upload_file


def download_and_fill_table(client, answers, delimiter=",", columns=5, url=QUEUE_URL):
    rows = list(csv.reader(io.StringIO(client.get(url + "words.csv").content.decode("utf-8-sig"))))
    for row, answer in zip(rows[1:], answers, strict=True):
        row[2] = answer
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=delimiter).writerows(row[:columns] for row in rows)
    return buffer.getvalue()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("delimiter", "title", "encoding"), [(",", "", "utf-8"), (";", "Monday\n\n", "utf-16")]
)
def test_filled_rows_come_back_as_one_change_set(client, project, main, upload, delimiter, title, encoding):
    data = (title + download_and_fill_table(client, [" Take", "", "both"], delimiter)).encode(encoding)
    assert [upload(data), upload(data)] == ["Saved: 2", "The same as in an earlier upload: 2"]
    assert project.changes.get(kind="decision").size == 2
    assert {"do-mi-nus", "dom-ina", "narval"} <= set(load_texts(main))
    assert get_queue_keys(project, "bad") == ["domina"]


@pytest.mark.slow
@pytest.mark.parametrize("cell", ["dom-ina", "do-mi-na"])
def test_a_word_may_be_typed_or_edited_in_place_even_across_a_round(client, project, main, upload, cell):
    data = download_and_fill_table(client, ["domi-nus", "", "not a word"]).replace(cell, "domi-na")
    fill_queues(project)
    upload(data)
    assert {"domi-nus", "domi-na"} <= set(load_texts(main))
    assert store.get_entry(main, "narval").status == Status.EXCLUDED


@pytest.mark.slow
def test_only_edited_lines_of_a_plain_list_are_decisions(client, project, main, upload):
    data = client.get(QUEUE_URL + "words.wlh").text
    assert "No line of the file was changed" in upload(data)
    fill_queues(project)
    add_words(main, "domi-na", file="second.wlh", overwrite=True)
    assert upload(data.replace("dom-inus", "do-mi-nus") + "Ro-ma\n") == "Saved: 1"
    assert [entry.text for entry in store.iter_entries(main, statuses=[Status.REVIEWED])] == ["do-mi-nus"]
    assert upload("dom-ina\nnar-val\n", all_checked="on") == "Not saved: 1; Saved: 1"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("answer", "is_predicted_since", "columns"),
    [("keep", False, 5), ("keep", True, 5), ("keep", True, 3), ("both", False, 3)],
)
def test_a_bare_word_cannot_be_kept(client, project, main, upload, answer, is_predicted_since, columns):
    add_words(main, "pater", file="bare.wls")
    replace_stream(project, [Candidate("pater", "unsure", (2,), 1)])
    data = download_and_fill_table(client, ["(answer)"], columns=columns, url=NEXT_URL)
    if is_predicted_since:
        add_words(main, "pat-er", file="machine.wlh", predicted=True)
    assert "Line 2: “pater” has no breaks to keep" in upload(data.replace("(answer)", answer), NEXT_URL)
    assert main.counts["reviewed"] == 0
    assert upload(data.replace("(answer)", "take"), NEXT_URL) == "Saved: 1"
    assert store.get_entry(main, "pater").text == "pa-ter"


@pytest.mark.slow
def test_a_listed_word_with_no_break_can_be_kept(client, project, main, upload):
    add_words(main, "stirps ro-sa", file="second.wlh")
    fill_queues(project, bad="stirps>sti-rps")
    assert upload(download_and_fill_table(client, ["keep"])) == "Saved: 1"


def test_every_line_of_a_checked_plain_list_is_a_decision(client, project, main, upload):
    assert client.get(QUEUE_URL + "words.wlh").content == b"dom-inus\ndom-ina\nnar-val\n"
    upload("do-mi-nus\r\n\r\nnar-val\r\n", all_checked="on")
    assert (get_queue_keys(project, "bad"), main.counts["reviewed"]) == (["domina"], 2)


def test_an_old_file_does_not_overwrite_a_colleague(client, project, main, upload, colleague):
    data = download_and_fill_table(client, ["keep", "keep", ""])
    decide_word(project, colleague, "do-mi-nus")
    assert upload(data) == "In the discussion: 1; Saved: 1"
    assert store.get_entry(main, "dominus").text == "do-mi-nus"
    assert (get_queue_keys(project, "discussion"), get_queue_keys(project, "bad")) == (
        ["dominus"],
        ["narval"],
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("listed,decision\ndom-inus,keep\ndom-ina,kep\n", "Line 3: “kep” does not spell"),
        ("listed,decision\ndom-inus,\n", "no decisions"),
        ("do-mi-nus\nRo-mx\n", "Line 2: No list of this project has the word “romx”"),
        ("listed,decision\ndom-inus,take\n", "“proposal” is empty"),
        ("listed,proposal,decision\ndomi-nus,do-minus,\n", "Both “listed” and “proposal” were edited"),
        ("listed,decision\ndom-inus,keep\nRom-a,\n", "Line 3: “roma” is not from a downloaded table"),
        ("listed,decision\n" + "dom-inus,?\n" * 7, "In all, 7 lines have errors"),
        ("do-mi-nus\ndomi-nus\n", "two different ways"),
        ("dom-inus,do-mi-nus,take\n", "needs its header"),
        ("dominus\n" * 6, "No word in the file has a hyphen"),
        ("dóm-inus".encode("cp1250"), "does not fit the encoding"),
    ],
)
def test_an_invalid_file_saves_nothing(main, upload, data, message):
    assert message in upload(data)
    assert main.counts["reviewed"] == 0


@pytest.mark.slow
@pytest.mark.parametrize("columns", [5, 4])
def test_a_later_upload_corrects_its_authors_rows(client, project, main, upload, columns):
    data = download_and_fill_table(client, ["take", "not a word", "both"], columns=columns)
    assert upload(data) == "Saved: 3"
    corrected = data.replace("take", "domi-nus").replace("not a word", "keep")
    assert upload(corrected) == "Saved: 2; The same as in an earlier upload: 1"
    assert [entry.text for entry in store.iter_entries(main, statuses=[Status.REVIEWED])] == [
        "dom-ina",
        "domi-nus",
        "narval",
    ]
    assert upload(data) == "Saved: 2; The same as in an earlier upload: 1"
    assert store.get_entry(main, "dominus").text == "do-mi-nus"


@pytest.mark.slow
def test_old_rows_do_not_take_back_what_was_decided_since(
    client, project, main, upload, linguist, maintainer
):
    data = download_and_fill_table(client, ["take", "take", "(later)"])
    upload(data.replace("(later)", ""))
    decide_word(project, linguist, "domi-nus")
    decide_word(project, maintainer, "domi-na")
    assert upload(data.replace("(later)", "keep")) == "Saved: 1; The same as in an earlier upload: 2"
    assert upload(data.replace("(later)", "").replace("take", "keep")) == "Not saved: 1; In the discussion: 1"
    assert {"domi-nus", "domi-na"} <= set(load_texts(main))


@pytest.mark.slow
def test_a_reopened_word_takes_the_same_answer_again(project, main, upload, linguist):
    upload("do-mi-nus")
    submissions.send_for_review(project, linguist, ["do-mi-nus"])
    assert upload("do-mi-nus", "/p/latin/review/sent/", all_checked="on") == "Saved: 1"
    assert get_queue_keys(project, "sent") == []


@pytest.mark.slow
def test_a_maintainer_resolves_by_the_discussions_sheet_only(
    client, project, main, upload, linguist, maintainer, double_review
):
    decide_word(project, linguist, "do-mi-nus")
    client.force_login(maintainer)
    assert [upload("domi-nus"), upload("domi-nus")] == [
        "In the discussion: 1",
        "The same as in an earlier upload: 1",
    ]
    assert upload("do-minus") == "In the discussion: 1"
    assert upload("do-minus", "/p/latin/review/discussion/") == "Saved: 1"


def test_a_double_click_shows_the_first_result(project, main, upload):
    assert [upload("do-mi-nus", csrfmiddlewaretoken="x") for _click in range(2)] == ["Saved: 1"] * 2
    assert project.submissions.count() == 1


@pytest.mark.slow
@pytest.mark.parametrize("transform", [lambda data: data, lambda data: re.sub(r"\.\w+\.\w+\r", "\r", data)])
@pytest.mark.parametrize("columns", [5, 3])
def test_a_sheet_without_stamps_still_distinguishes_edits_from_old_proposals(
    client, project, main, upload, transform, columns
):
    data = transform(download_and_fill_table(client, ["", "", "keep"], columns=columns)).replace(
        "do-mi-nus", "domi-nus"
    )
    fill_queues(project, bad="dom-inus>do-mi-nus dom-ina>domi-na")
    add_words(main, "na-rval", file="second.wlh")
    assert upload(data) == "Not saved: 1; Saved: 1"
    assert [entry.text for entry in store.iter_entries(main, statuses=[Status.REVIEWED])] == ["domi-nus"]


@pytest.mark.slow
def test_spreadsheet_autocorrections_are_normalised(client, project, main, upload):
    add_words(main, "Noord--Holland", file="second.wlh")
    fill_queues(project, bad="dom-inus>do-mi-nus dom-ina>do-mi-na noord--holland>noord--holl-and")
    data = download_and_fill_table(client, ["Do–mi–nus", "", "Noord—Hol-land"]).replace("dom-ina", "DOM–INA")
    assert upload(data) == "Saved: 2"
    assert {"do-mi-nus", "Noord--Hol-land"} <= set(load_texts(main))


@pytest.mark.slow
def test_a_sheet_brings_back_no_word_that_was_removed(client, project, main, upload, linguist):
    add_words(main, "ur-bs", file="second.wlh")
    fill_queues(project, bad="dom-inus>do-mi-nus ur-bs>urbs")
    data = download_and_fill_table(client, ["take", "(later)"])
    undo(project.changes.latest("pk"), linguist)
    assert "Line 3: No list of this project has the word" in upload(data.replace("(later)", "take"))
    assert upload(data.replace("(later)", "")) == "Saved: 1"


def test_only_rows_of_the_edges_queue_verify_edges(project, main, upload):
    fill_queues(project, edges="ab-er-ro>a-b-er-ro", bad="dom-inus>do-mi-nus")
    upload("ab-er-ro\ndo-mi-nus", "/p/latin/review/edges/", all_checked="on")
    assert [store.get_entry(main, key).left_margin for key in ("aberro", "dominus")] == [1, 2]


@pytest.mark.slow
@pytest.mark.parametrize("busy_batch_size", [100, 0], ids=["few", "many"])
def test_the_job_saves_its_result_with_its_change(client, main, upload, monkeypatch, busy_batch_size):
    monkeypatch.setattr("wordlists.review.decisions.writer.BUSY_BATCH_SIZE", busy_batch_size)
    # Simulate a process that dies before it records the outcome.
    monkeypatch.setattr(Attempt, "record_outcome", lambda *arguments, **fields: None)
    upload("do-mi-nus")
    job = Job.objects.get()
    assert (job.published, job.result["message"]) == (True, "Saved: dominus.")
    assert "Saved: 1" in client.get(job.result["url"]).text


# The filter's options are the separator, the quotation mark and the encoding: 76 is UTF-8, 33 windows-1250.
SAVE_FORMATS = {
    "xlsx": ("xlsx", "utf-8"),
    "csv": ("csv:Text - txt - csv (StarCalc):44,34,76", "utf-8"),
    "czech csv": ("csv:Text - txt - csv (StarCalc):59,34,33", "windows-1250"),
    "unicode text": ("csv:Text - txt - csv (StarCalc):9,34,65535", "utf-8"),
}


@pytest.fixture(scope="session")
def save_in_libreoffice(tmp_path_factory):
    directory = tmp_path_factory.mktemp("libreoffice")

    def convert_file(name, data, output_format, input_encoding="76"):
        (directory / name).write_bytes(data)
        options = [f"-env:UserInstallation={(directory / 'profile').as_uri()}", "--headless"]
        options += [f"--infilter=CSV:44,34,{input_encoding}"] * name.endswith(".csv")
        command = [
            require_program("soffice"),
            *options,
            "--convert-to",
            output_format,
            "--outdir",
            "saved",
            name,
        ]
        subprocess.run(command, cwd=directory, check=True, capture_output=True, timeout=300)
        [output_path] = (directory / "saved").iterdir()
        data = output_path.read_bytes()
        output_path.unlink()
        return data

    return convert_file


@pytest.mark.slow
@pytest.mark.parametrize(
    ("download", "saved_as"), [("xlsx", "xlsx"), *(("csv", name) for name in SAVE_FORMATS)]
)
@pytest.mark.database_independent
def test_a_sheet_round_trips_through_libreoffice(
    client, project, upload, save_in_libreoffice, download, saved_as
):
    """The unedited rows include words that a spreadsheet may parse as a boolean or as quoted text."""
    pairs = (
        "žlu-ťou-čký>žlu-ťouč-ký ses-tra>se-stra Če-ské>Čes-ké ko-lo>kol-o oko-lí>o-ko-lí e--mail>e--ma-il"
    )
    pairs += " true>tr-ue fal-se>false 'ko-ne>'kon-e"
    word_list = make_list(project, " ".join(pair.split(">")[0] for pair in pairs.split()), name="czech")
    fill_queues(project, bad=pairs)
    opened = save_in_libreoffice(
        f"sheet.{download}", client.get(f"{QUEUE_URL}words.{download}").content, "xlsx"
    )
    book, buffer = openpyxl.load_workbook(io.BytesIO(opened)), io.BytesIO()
    value_by_cell = {
        "C2": "Take",
        "C3": "both",
        "A4": "Čes–ké",
        "C5": "not a word",
        "C6": "keep",
        "C7": "E—ma-il",
    }
    for cell, value in value_by_cell.items():
        book.active[cell] = value
    book.save(buffer)
    output_format, encoding = SAVE_FORMATS[saved_as]
    assert (
        upload(save_in_libreoffice("sheet.xlsx", buffer.getvalue(), output_format), encoding=encoding)
        == "Saved: 6"
    )
    reviewed = [entry.text for entry in store.iter_entries(word_list, statuses=[Status.REVIEWED])]
    assert reviewed == ["e--ma-il", "oko-lí", "sestra", "Čes-ké", "žlu-ťouč-ký"]
    assert get_queue_keys(project, "bad") == ["true", "false", "'kone"]


@pytest.mark.slow
def test_a_table_opened_in_the_wrong_encoding_is_rejected_for_that(client, upload, save_in_libreoffice):
    opened = save_in_libreoffice(
        "sheet.csv", client.get(QUEUE_URL + "words.csv").content, "xlsx", input_encoding="33"
    )
    assert "another encoding than UTF-8" in upload(opened)
