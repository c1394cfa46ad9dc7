import hashlib
import lzma
import sqlite3
from contextlib import closing
from pathlib import Path

import msgspec
import pytest
import zstandard

from tests.upgrades.basic_project import INITIAL_WORDS
from tests.upgrades.make import store_database

STORED_DATABASES = sorted(Path(__file__).parent.glob("*.sqlite3.xz"))


def restore_database(site, database_path):
    """Restore the compressed backup at `database_path` into `site`, which upgrades it."""
    backup = site.directory / "backup"
    backup.write_bytes(lzma.decompress(database_path.read_bytes()))
    site.run("restore", backup)


def run_checks(site, module):
    assert (
        site.run_python(f"from tests.upgrades.{module} import check_database; check_database(); print('ok')")
        == "ok"
    )


@pytest.mark.parametrize("database_path", STORED_DATABASES, ids=lambda path: path.name)
def test_an_earlier_releases_database_is_upgraded_without_loss(new_site, database_path):
    restore_database(site := new_site(), database_path)
    run_checks(site, "basic_project")
    if database_path.name != "0.1.0.sqlite3.xz":
        run_checks(site, "feature_checks")


def test_a_new_database_passes_the_same_checks_and_is_never_overwritten(new_site, tmp_path):
    store_database(database_path := tmp_path / "new.sqlite3.xz")
    data = database_path.read_bytes()
    with pytest.raises(SystemExit, match="already exists"):
        store_database(database_path)
    assert database_path.read_bytes() == data
    restore_database(site := new_site(), database_path)
    run_checks(site, "basic_project")
    run_checks(site, "feature_checks")


# What release 0.1.0 wrote for a comparison, a health report and two jobs. Its stored database has none.
LEGACY_ROWS_SQL = """
INSERT INTO patterns_study (id, project_id, topic, subject, state, created, result, counts)
VALUES (7, 1, 'pattmp', '1', (SELECT max(id) FROM wordlists_changeset),
    '2026-01-02 03:04:05', '{"uses": {"1": "training"}}', '{"text": 1}');
INSERT INTO patterns_sheet (study_id, "group", number, packed) VALUES (7, 'text', 0, x'%s');
INSERT INTO wordlists_survey (word_list_id, state, created, findings)
VALUES (1, 3, '2026-01-02 03:04:05', '{"words": 8}');
UPDATE wordlists_wordlist SET exports = '[[3, 8], [1, 7]]';
INSERT INTO jobs_job (kind, params, title, scope, lane, repeatable, fingerprint, state, attempt, host, pid,
    heartbeat, progress, cancel_requested, published, result, error, created)
VALUES ('wordlists.rules.tasks.apply', '{"list_id": 1, "author_id": 1, "seen": null, "note": "",
    "save": false, "fix": {"search": "^ci-", "replacement": "ci"}}',
    '', '', 'short', 0, '', 'queued', 0, '', 0,
    '2026-01-02 03:04:05', '', 0, 0, '{}', '', '2026-01-02 03:04:05');
"""
CHECK_SCRIPT = """
from hyphsite.jobs.attempt import claim_job
from hyphsite.jobs.models import Job
from wordlists import store
from wordlists.store import analyses
from wordlists.projects.lists import find_list
from wordlists.models import Analysis
main = find_list("invented/main")
marked = analyses.find_analysis(main.project, "pattmp", 1)
health = analyses.find_analysis(main.project, "health", 1)
print(marked.pk, marked.is_stale, analyses.load_rows(marked, "text"), end=" ")
print(health.result, health.is_stale, health.created.year)
assert sorted(main.exported_revisions.values_list("revision", flat=True)) == [1, 3]
claim_job(Job.objects.get(state="queued").pk).run()
print(store.get_entry(main, "cimola").text, end=" ")
print(analyses.save_analysis(Analysis(project=main.project, topic="scores", revision=0)).pk)
"""


def test_analyses_and_waiting_jobs_of_the_first_release_are_carried_over(new_site):
    site = new_site()
    backup = site.directory / "backup"
    backup.write_bytes(lzma.decompress(STORED_DATABASES[0].read_bytes()))
    with closing(sqlite3.connect(backup)) as database:
        database.executescript(LEGACY_ROWS_SQL % zstandard.compress(msgspec.msgpack.encode(["ko*lo"])).hex())
        database.execute("VACUUM INTO ?", [str(copy := site.directory / "copy")])
    copy.write_bytes(copy.read_bytes() + hashlib.sha256(copy.read_bytes()).digest())
    site.run("restore", copy)
    assert site.run_python(CHECK_SCRIPT).splitlines() == [
        "7 False ['ko*lo'] {'words': 8} True 2026",
        "cimo-la 9",
    ]


@pytest.mark.smoke
def test_a_file_that_the_first_release_imported_is_synced_and_written_into(new_site):
    restore_database(site := new_site(), STORED_DATABASES[0])
    path = site.directory / "words.wlh"
    path.write_text("\n".join(INITIAL_WORDS[1:]).replace("cho-lu", "chol-u"))
    synced = site.run("import_list", "invented/main", path, "--sync").stdout
    assert synced == "invented/main: 1 changed, 5 already listed, 1 removed\n"
    written = site.run("export_list", "invented/main", "--into", path).stdout
    assert written == path.read_text().replace("du-stra", "dust-ra").replace("ke-sto", "kes-to")
