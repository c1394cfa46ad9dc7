import hashlib
import lzma
import sqlite3
from contextlib import closing

from tests.upgrades.test_stored_databases import STORED_DATABASES

# What release 0.1.0 wrote for a question with no comment, and for two independent decisions that differ.
LEGACY_ROWS_SQL = """
INSERT INTO wordlists_submission (id, project_id, author_id, token, created, note, fates, undone)
VALUES (11, 1, 2, 'a', '2026-01-02 03:04:05', '', '{}', 0),
    (12, 1, 1, 'b', '2026-01-02 03:04:06', 'By ear', '{"holamu": "waiting"}', 0),
    (13, 1, 2, 'c', '2026-01-02 03:04:07', '', '{"holamu": "discussed"}', 0);
INSERT INTO wordlists_vote (project_id, key, submission_id, reading, written, agrees)
VALUES (1, 'holamu', 12, 'Hol-amu', 0, NULL), (1, 'holamu', 13, 'Hola-mu', 0, 0);
INSERT INTO wordlists_dispute (project_id, queue, key, text, proposal, stamp, rank, gap, "group", is_open,
    opened_by_id, frequency, lists, sources)
VALUES (1, 'discussion', 'cimola', 'ci-mo-la', 'cim-ola', '', -11, 0, '', 1, 11, 0, '', ''),
    (1, 'discussion', 'holamu', 'Ho-la-mu', 'Hola-mu', '', -13, 0, '', 1, 13, 0, '', '');
"""
CHECK_SCRIPT = """
from django.contrib.auth.models import User
from wordlists.review.decisions.threads import load_threads
from wordlists.projects.lists import find_project
from wordlists.review.items.queries import find_open_items
from wordlists.review.withdrawal import undo_submission
project, author = find_project("invented"), User.objects.get(pk=2)
threads = load_threads(project, ["cimola", "holamu"], author).values()
print([(post.hyphenation, post.text) for thread in threads for post in thread.open_posts])
for token in "a", "c":
    undo_submission(project, author, token)
print([item.key for item in find_open_items(project, "discussion")])
"""


def test_the_first_releases_discussions_become_threads(new_site):
    site = new_site()
    backup, copy = site.directory / "backup", site.directory / "copy"
    backup.write_bytes(lzma.decompress(STORED_DATABASES[0].read_bytes()))
    with closing(sqlite3.connect(backup)) as database:
        database.executescript(LEGACY_ROWS_SQL)
        database.execute("VACUUM INTO ?", [str(copy)])
    copy.write_bytes(copy.read_bytes() + hashlib.sha256(copy.read_bytes()).digest())
    site.run("restore", copy)
    assert site.run_python(CHECK_SCRIPT).splitlines() == [
        "[('cim-ola', ''), ('Hol-amu', 'By ear'), ('Hola-mu', '')]",
        "['holamu']",
    ]
