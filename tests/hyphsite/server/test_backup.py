import os
import resource
import signal
import sqlite3
from contextlib import closing

import pytest

from hyphsite.errors import CorruptDataError, get_user_message
from hyphsite.files import compress_bytes, decompress_bytes
from tests.synthetic_words import generate_words

WORDS = "ko-lo\nžlu-ťouč-ký\nmo-ře\n"
# Prints every row of every table, except the migration log.
DUMP_SCRIPT = """
import hashlib, json
from django.apps import apps
plain = lambda value: hashlib.md5(value).hexdigest() if isinstance(value, bytes | memoryview) else str(value)
for model in apps.get_models(include_auto_created=True):
    rows = sorted(json.dumps(row, sort_keys=True, default=plain) for row in model._base_manager.values())
    print(model._meta.label, rows)
"""


def import_words(site, words=WORDS):
    (site.directory / "words.wlh").write_text(words)
    site.run("import_list", "cs/words", site.directory / "words.wlh")
    return site


def test_a_backup_round_trips_through_each_kind_of_database(migrated_site, new_site, tmp_path):
    """With a PostgreSQL server named, this moves from SQLite to PostgreSQL and back."""
    first, second, third = import_words(migrated_site(postgresql="")), new_site(), new_site(postgresql="")
    first.run_python(
        "import random\n"
        "User.objects.create_user('linguist').groups.add(Group.objects.create(name='a\\\\b\\t\\n'))\n"
        "Upload.create_from_bytes(Project.objects.get(), 'big', random.randbytes(6_000_000))"
    )
    expected_dump = first.run_python(DUMP_SCRIPT)
    for source, target in (first, second), (second, third):
        source.run("backup", tmp_path / "backup")
        target.run("restore", tmp_path / "backup")
        assert target.run_python(DUMP_SCRIPT) == expected_dump
    assert "žlu-ťouč-ký" in third.run("export_list", "cs/words").stdout
    assert "ná-ves" in import_words(second, "ná-ves\n").run("export_list", "cs/words").stdout


def test_restore_replaces_only_with_the_option_and_backs_up_what_it_replaces(migrated_site, tmp_path):
    site, backup = import_words(migrated_site()), tmp_path / "backup"
    server = site.serve()
    site.run("backup", backup)
    assert backup.stat().st_mode & 0o077 == 0
    import_words(site, "ná-ves\n")
    assert "Stop it first" in site.run("restore", backup, "--replace", check=False).stderr
    server.terminate()
    server.wait()

    assert "--replace" in site.run("restore", backup, check=False).stderr
    assert "ná-ves" in site.run("export_list", "cs/words").stdout
    site.run("restore", backup, "--replace")
    assert "ná-ves" not in site.run("export_list", "cs/words").stdout
    site.run("restore", *(site.data_directory / "backups").iterdir(), "--replace")
    assert "ná-ves" in site.run("export_list", "cs/words").stdout


def test_wrong_files_are_rejected_and_left_alone(new_site, tmp_path):
    site, backup = new_site(), tmp_path / "backup"
    assert "nothing to back up" in site.run("backup", backup, check=False).stderr
    words = import_words(site).directory / "words.wlh"
    assert "not a backup" in site.run("backup", words, check=False).stderr
    assert words.read_text() == WORDS

    site.run("backup", backup)
    (tmp_path / "cut").write_bytes(backup.read_bytes()[:100_000])
    for path in words, tmp_path / "cut":
        assert "not a Hyphsite backup" in site.run("restore", path, "--replace", check=False).stderr
    backup.write_bytes(backup.read_bytes()[:-32])  # without its checksum, it is a plain database
    assert "has no checksum" in site.run("restore", backup, "--replace", check=False).stderr
    site.run("restore", backup, "--replace", "--no-checksum")
    with closing(sqlite3.connect(backup)) as database, database:
        database.execute("INSERT INTO django_migrations VALUES (NULL, 'jobs', '9999_future', '2099-01-01')")
    assert "later release" in site.run("restore", backup, "--replace", "--no-checksum", check=False).stderr
    assert "ko-lo" in site.run("export_list", "cs/words").stdout


def zero_word_data_tail(path):
    """Zero the end of the largest blob. SQLite's integrity check does not read blob contents."""
    with closing(sqlite3.connect(path)) as database:
        [(words,)] = database.execute(
            "SELECT data FROM wordlists_pagepatch ORDER BY length(data) DESC LIMIT 1"
        )
    path.write_bytes(path.read_bytes().replace(words[-100:], bytes(100)))


CORRUPTIONS = {
    "cut short": lambda path: path.write_bytes(path.read_bytes()[:200_000]),
    "zeroed": lambda path: path.write_bytes(bytes(path.stat().st_size)),
    "zeroed words": zero_word_data_tail,
}


@pytest.mark.parametrize("corruption", CORRUPTIONS)
@pytest.mark.database_independent
def test_a_damaged_database_is_never_backed_up_and_is_set_aside_by_a_restore(
    migrated_site, tmp_path, corruption
):
    site, backup = (
        import_words(migrated_site(postgresql=""), "\n".join(generate_words(900))),
        tmp_path / "backup",
    )
    words, database_path = (
        site.run("export_list", "cs/words").stdout,
        site.data_directory / "hyphsite.sqlite3",
    )
    site.run("backup", backup)
    CORRUPTIONS[corruption](database_path)
    (site.data_directory / "queue.sqlite3").write_bytes(b"not a database" * 100)
    backup_data, damaged_data = backup.read_bytes(), database_path.read_bytes()
    for command in ["backup", backup], ["restore", backup], ["serve", "--bind=127.0.0.1:0"]:
        completed = site.run(*command, check=False)
        assert (completed.returncode, completed.stderr.count("\n"), "is damaged" in completed.stderr) == (
            1,
            1,
            True,
        ), completed
    assert backup.read_bytes() == backup_data

    error_output = site.run("restore", backup, "--replace").stderr
    [damaged_copy] = (site.data_directory / "backups").glob("damaged-*.sqlite3")
    assert (str(damaged_copy) in error_output, damaged_copy.read_bytes() == damaged_data) == (True, True)
    assert site.run("export_list", "cs/words").stdout == words
    assert (database_path.stat().st_mode & 0o077, (site.data_directory / "queue.sqlite3").stat().st_size) == (
        0,
        0,
    )


# A backup that is sent a signal as it adds its checksum.
SIGNALLED_BACKUP_SCRIPT = """
import os
from django.core.management import call_command
from hyphsite.server import backup
backup.compute_checksum = lambda *_: os.kill(os.getpid(), {number}) or b""
call_command("backup", "{path}")
"""


@pytest.mark.database_independent
def test_a_stopped_backup_leaves_nothing_and_a_killed_one_is_cleared_by_the_next(migrated_site, tmp_path):
    site, directory = import_words(migrated_site(postgresql="")), tmp_path / "backups"
    directory.mkdir()

    def start_signalled_backup(signal_number):
        return site.start(
            "shell",
            "--command",
            SIGNALLED_BACKUP_SCRIPT.format(number=int(signal_number), path=directory / "never"),
        )

    assert start_signalled_backup(signal.SIGTERM).wait() == 130
    assert list(directory.iterdir()) == []
    paused = start_signalled_backup(signal.SIGSTOP)
    os.waitpid(paused.pid, os.WUNTRACED)
    site.run("backup", directory / "first")
    assert len(list(directory.iterdir())) == 2
    site.kill(paused)
    site.run("backup", directory / "second")
    assert sorted(path.name for path in directory.iterdir()) == ["first", "second"]


def test_an_upgrade_backs_up_first_and_an_old_backup_is_upgraded(migrated_site, new_site):
    old, new = import_words(migrated_site()), new_site()
    old.run("migrate", "axes", "0008")
    assert "Upgrading" in old.run("export_list", "cs/words").stderr
    [backup] = (old.data_directory / "backups").iterdir()
    with closing(sqlite3.connect(backup)) as database:
        assert database.execute("SELECT count(*) FROM django_migrations WHERE app = 'axes'").fetchone() == (
            8,
        )
    new.run("restore", backup)
    new.run("migrate", "--check")
    assert "ko-lo" in new.run("export_list", "cs/words").stdout


def test_a_backup_that_does_not_fit_leaves_the_earlier_one(migrated_site, tmp_path):
    site, backup = import_words(migrated_site()), tmp_path / "backups" / "backup"
    backup.parent.mkdir()
    site.run("backup", backup)
    earlier_data = backup.read_bytes()

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    completed = site.run("backup", backup, check=False, preexec_fn=limit_file_size)
    assert (completed.returncode, completed.stderr.count("\n")) == (1, 1)
    assert list(backup.parent.iterdir()) == [backup]
    assert backup.read_bytes() == earlier_data


def test_packed_data_with_a_wrong_byte_does_not_unpack():
    packed = compress_bytes(b"ko-lo vo-da")
    with pytest.raises(CorruptDataError) as raised:
        decompress_bytes(packed.replace(b"ko-lo", b"kol-o"))
    assert "database is damaged" in get_user_message(raised.value)
