"""Checks the data of `feature_projects` after an upgrade. The functions run inside a site."""

import hashlib
import re

from django.contrib.auth.models import User
from django.utils.html import strip_tags

from hyphsite.jobs.models import Job
from hyphsite.jobs.recovery import requeue_or_end
from patterns.loop.rounds import repeat, run_round
from patterns.loop.stream import refresh_stream
from patterns.models import Round
from patterns.training import base_file
from patterns.training.freshness import StaleReason, assess_freshness
from tests.factories import load_texts, review_words
from tests.upgrades.feature_projects import PATTERN_FILE, SYNCED_WORTLISTE, run_queued_jobs, sign_in
from wordlists import store
from wordlists.exporting.write_back import write_back
from wordlists.exporting.write_back_settings import WriteBackSettings
from wordlists.formats.options import ReadOptions
from wordlists.history.undo import undo
from wordlists.importing.imports import run_import
from wordlists.models import Analysis, PendingImport, Preparation
from wordlists.projects.lists import find_list, find_project
from wordlists.review.decisions.threads import load_threads
from wordlists.review.items.queries import find_open_items
from wordlists.review.reports.intake import find_pending_reports
from wordlists.store.analyses import load_rows

PATCHED_FILE = b"% Invented\r\n\\patterns{\r\n1nh 1m\r\n1b2l % first\r\n1t\r\n.su2b3lin\r\n}\r\n"


def check_database():
    patched, kinds, lab = map(find_project, ("patched", "kinds", "lab"))
    client, linguist = sign_in("maintainer"), User.objects.get(username="linguist")
    check_patched_file(patched, client)
    check_thread_and_report(patched, client, linguist)
    check_break_kinds(kinds)
    check_analysis_pages(patched, lab, client)
    check_previews(client)
    check_rounds()
    # These change the data.
    check_unfinished_jobs(kinds, lab)
    check_sync_and_write_back(kinds, linguist)
    check_further_changes(patched, lab, linguist)


def assert_page_contains(client, url, expected_text):
    """Assert that the page at `url` has `expected_text`, ignoring tags, whitespace and middle dots."""
    response = client.get(url)
    assert response.status_code == 200, (url, response.status_code)
    text, expected = (re.sub(r"[\s·]", "", value) for value in (strip_tags(response.text), expected_text))
    assert expected in text, (url, expected, text)


def check_patched_file(project, client):
    base_set, release = base_file.require_base_file_set(project), project.releases.get()
    assert base_file.load_set_file(base_set).data == PATTERN_FILE
    [edit] = base_file.load_active_edits(base_set)
    assert (edit.change.note, edit.change.author.username) == ("[− 1z, + 1t] By hand", "maintainer")
    assert base_file.load_current_file(base_set).data == PATCHED_FILE
    assert_page_contains(client, "/p/patched/patterns/kept/", "By hand")

    round_ = project.rounds.get()
    assert not {StaleReason.BASE_FILE, StaleReason.EDITS} & set(assess_freshness(round_.pattern_set).reasons)
    diff = client.get(f"/p/patched/patterns/{round_.pattern_set_id}/patch/").getvalue()
    changed_lines = [
        line for line in diff.partition(b"\n@@")[2].splitlines() if line.startswith((b"+", b"-"))
    ]
    assert changed_lines == [b"-1nh 1m 1z", b"+1nh 1m", b"+1t", b"+.su2b3lin"]

    assert release.pattern_set.get_hyphenator().breaks("sublinhar") == (3, 5)
    assert all(hashlib.sha256(file.data).hexdigest() == file.sha256 for file in release.files.all())
    assert client.get("/releases/patched/1.0/tex/").getvalue() == PATCHED_FILE
    assert_page_contains(client, release.get_absolute_url(), "hyph-xx.tex")


def check_thread_and_report(project, client, linguist):
    thread = load_threads(project, ["sublime"], linguist)["sublime"]
    assert thread.is_discussed
    assert [(post.kind, post.author.username, post.hyphenation, post.text) for post in thread.posts] == [
        ("question", "linguist", "su-bli-me", "Is this a prefix?"),
        ("comment", "maintainer", "", "Not any more"),
    ]
    assert_page_contains(client, "/p/patched/review/word/?w=sublime", "Not any more")

    report = find_pending_reports(project).get()
    assert (report.reading, report.released_text, report.release) == ("su-bli-nhou", "sub-li-nhou", "1.0")
    assert [item.key for item in find_open_items(project, "reported")] == ["sublinhou"]
    assert_page_contains(client, "/p/patched/review/reports/", "Seen in print")


def check_break_kinds(project):
    entries = list(store.iter_entries(project.lists.get()))
    assert project.marks_kinds
    assert [(entry.text, entry.marked) for entry in entries] == [
        ("An-be-ter", "An<be-ter"),
        ("Haus-tür", "Haus=tür"),
        ("na-cket", ""),
        ("Ro-se", "Ro>se"),
        ("Tan-ne", ""),
    ]
    assert [entry.source_line for entry in entries] == SYNCED_WORTLISTE.splitlines()
    [conflict] = entries[-1].conflicting_hyphenations
    assert (conflict.text, conflict.left_margin, conflict.right_margin) == ("Tann-e", 1, 1)
    assert [item.key for item in find_open_items(project, "conflicts")] == ["tanne"]


def check_analysis_pages(patched, lab, client):
    """Check that the page of each stored analysis shows a value from it."""
    analyses = Analysis.objects.filter(project__in=[patched, lab])
    by_topic = {analysis.topic: analysis for analysis in analyses}
    comparison, scores, tuning = by_topic["comparison"], by_topic["scores"], by_topic["tuning"]
    first_set, second_set = lab.rounds.order_by("number").values_list("pattern_set", flat=True)
    pages = {
        "correction": ("patched/rounds/1/", "Other words that change 2"),
        "health": (
            "lab/lists/main/health/",
            f"alphabet of {len(by_topic['health'].result['alphabet'])} letters",
        ),
        "lists": ("lab/lists/main/prepare/compare/bare/", "Only in main 250"),
        "comparison": (
            f"lab/patterns/compare/?a={first_set}&b={second_set}",
            f"Patterns added {comparison.counts['added']}",
        ),
        "pattmp": (f"lab/patterns/{second_set}/pattmp/", "Download pattmp"),
        "scores": (
            f"lab/patterns/scores/{scores.pk}/",
            f"{scores.result['rows'][0]['cells'][0]['f_score']:.4f}",
        ),
        "tuning": (
            f"lab/patterns/tune/{tuning.pk}/",
            f"{tuning.result['trials'][0]['score']['f_score']:.4f}",
        ),
        "release": (f"lab/releases/drafts/{by_topic['release'].pk}/", "Before releasing 1.0"),
    }
    assert sorted(analysis.topic for analysis in analyses) == sorted(pages)
    for path, expected_text in pages.values():
        assert_page_contains(client, f"/p/{path}", expected_text)
    for analysis, group, expected_text in [
        (by_topic["correction"], "mended", "sublinhar"),
        (by_topic["correction"], "changed", "sublinham"),
        (comparison, "fixed", "řaplonto"),
        (comparison, "added", load_rows(comparison, "added")[0]),
        (comparison, "decisions", "linguist"),
    ]:
        url = f"/p/{analysis.project.slug}/patterns/studies/{analysis.pk}/rows/{group}/"
        assert_page_contains(client, url, expected_text)
    pattmp = client.get(f"/p/lab/patterns/{second_set}/download/pattmp/").getvalue().decode()
    assert pattmp.split() == "\n".join(load_rows(by_topic["pattmp"], "text")).split() != []


def check_previews(client):
    assert_page_contains(client, Preparation.objects.get().get_absolute_url(), "baldel")
    assert_page_contains(client, f"/p/lab/import/{PendingImport.objects.get().pk}/", "not part of a word")


def check_rounds():
    """Repeat the rounds, with the letters that their release inferred."""
    rounds = Round.objects.filter(project__slug__in=["patched", "kinds", "lab"])
    assert len(rounds) == 4
    for round_ in rounds:
        assert list(repeat(round_).patterns) == round_.pattern_set.patterns.split(), round_


def check_unfinished_jobs(kinds, lab):
    jobs = list(Job.objects.active().order_by("pk"))
    assert [job.state for job in jobs] == ["running", "queued", "queued"]
    requeue_or_end(jobs[0])
    run_queued_jobs()
    for job in jobs:
        job.refresh_from_db()
        assert (job.state, job.error) == ("done", ""), job

    assert sorted(lab.rounds.values_list("number", flat=True)) == [1, 2, 3]
    assert kinds.analyses.get(topic="health").result["words"] == 5
    entry = store.get_entry(find_list("kinds/late"), "garten")
    assert (entry.text, entry.left_margin) == ("Gar-ten", 1)


def check_sync_and_write_back(project, linguist):
    word_list = find_list("kinds/main")

    def sync_text(text):
        run_import(("kinds", "main"), "wortliste", text.encode, {"sync": True})

    revision = store.get_latest_revision(project)
    sync_text(SYNCED_WORTLISTE + "# a comment\n")
    assert store.get_latest_revision(project) == revision

    review_words(project, linguist, "An<bet-er")
    newer_text = SYNCED_WORTLISTE.replace("Haustür;Haus=tür\n", "").replace("Ro>se", "Ro=se")
    sync_text(newer_text)
    marked_texts = [entry.marked_text for entry in store.iter_entries(word_list)]
    assert marked_texts == ["An<bet-er", "na-cket", "Ro=se", "Tan-ne"]

    revision, data = store.get_latest_revision(project), newer_text.encode()
    new_data, _report = write_back(word_list, revision, data, "wortliste", ReadOptions(), WriteBackSettings())
    assert new_data.decode() == newer_text.replace("An<be-ter", "An<bet-er")


def check_further_changes(patched, lab, linguist):
    review_words(patched, linguist, "su-bli-nhou")
    assert not find_pending_reports(patched).exists()
    undo(patched.changes.get(kind="patterns"), None)
    pattern_set = run_round(patched).pattern_set
    assert {"1z", "1t"} & set(pattern_set.patterns.split()) == {"1z"}
    assert [pattern_set.get_hyphenator().breaks(word) for word in ("sublinhar", "sublinhou")] == [
        (3, 5),
        (2, 5),
    ]

    item = find_open_items(lab, "next").first()
    review_words(lab, linguist, item.text)
    refresh_stream(lab, 5)
    keys = [item.key for item in find_open_items(lab, "next")]
    assert keys
    assert item.key not in keys
    assert len(load_texts(find_list("lab/bare"))) == 150
