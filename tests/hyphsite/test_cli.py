import subprocess
import sys

import pytest

from hyphsite.cli import FILE_COMMANDS


def list_imported_modules(site, *arguments):
    command = [sys.executable, "-X", "importtime", *site.build_command(*arguments)[1:]]
    completed = subprocess.run(command, env=site.environment, capture_output=True, text=True, check=True)
    return {line.rpartition("|")[2].strip() for line in completed.stderr.splitlines()}


@pytest.mark.database_independent
def test_help_lists_the_products_commands_without_loading_django(new_site):
    site = new_site()
    output = site.run("--help").stdout
    assert "backup" in output
    assert "runserver" not in output
    assert "django" not in list_imported_modules(site, "--help")
    assert not site.data_directory.exists()


@pytest.mark.parametrize("name", FILE_COMMANDS)
@pytest.mark.database_independent
def test_file_commands_need_no_data_directory_and_no_apps(new_site, name):
    site = new_site()
    assert "django.contrib.auth" not in list_imported_modules(site, name, "--help")
    assert not site.data_directory.exists()


@pytest.mark.database_independent
def test_convert_loads_neither_the_engine_nor_the_readers_of_word_lists(new_site, tmp_path):
    (source := tmp_path / "cs.pat").write_text("1na\n")
    modules = list_imported_modules(new_site(), "convert", source, "-o", tmp_path / "cs.tex")
    assert not modules & {"numba", "numpy", "pyphen", "urllib.request", "wordlists.formats.readers"}


@pytest.mark.database_independent
def test_without_unix_calls_file_commands_run_and_others_give_a_one_line_error(new_site, tmp_path):
    site = new_site()
    site.startup_code = "import os, sys; sys.modules['fcntl'] = None; del os.fork, os.nice"
    (words := tmp_path / "words.wlh").write_text("ba-na-na\n")
    completed = site.run("train", words, "-o", tmp_path / "cs.pat")
    assert completed.stderr.startswith("Wrote ")
    completed = site.run("serve", check=False)
    assert (completed.returncode, completed.stderr.count("\n")) == (1, 1)
    assert "WSL" in completed.stderr


def test_commands_that_start_together_share_one_database_and_one_key(new_site):
    site = new_site()
    commands = [site.start("reset_link", "nobody") for _ in range(3)]
    for command in commands:
        assert command.wait() == 1
        assert (
            command.log.read_text() == "CommandError: There is no account “nobody”. Site maintainers: none.\n"
        )
    assert site.run_python("from django.conf import settings; print(settings.SECRET_KEY)") == (
        (site.data_directory / "secret-key").read_text()
    )
    assert not (site.data_directory / "backups").exists()


def test_migrate_creates_the_data_directory(new_site):
    site = new_site()
    assert site.run("migrate").stdout.startswith("Created the database.\n")
    assert "[X] 0001_initial" in site.run("showmigrations", "jobs").stdout


@pytest.mark.database_independent
def test_the_deployment_check_is_clean_behind_https(new_site):
    site = new_site(HYPHSITE_URL="https://words.example.org")
    assert "no issues (2 silenced)" in site.run("check", "--deploy", "--fail-level=WARNING").stdout


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("HYPHSITE_URL", "words.example.org"),
        ("DATABASE_URL", "localhost/hyphsite"),
        ("HYPHSITE_PROXIES", "nginx"),
    ],
)
@pytest.mark.database_independent
def test_an_invalid_setting_gives_a_one_line_error(new_site, name, value):
    completed = new_site(**{name: value}).run("serve", check=False)
    assert (completed.returncode, completed.stderr.count("\n")) == (1, 1)
    assert completed.stderr.startswith(name)
