"""The migration that stores Pyphen's file for the sets that release 0.1.0 imported from it."""

from importlib import import_module
from types import SimpleNamespace

import pyphen
import pytest
from django.apps import apps
from django.db import connection

from patterns.formats.bundled import load_bundled_file
from patterns.models import SetFile
from patterns.training.pattern_sets import import_bundled_patterns, import_patterns

migration = import_module("patterns.migrations.0016_bundled_files")


def run_migration():
    SetFile.objects.all().delete()  # Release 0.1.0 stored no files.
    migration.store_bundled_files(apps, SimpleNamespace(connection=connection))


@pytest.mark.slow
@pytest.mark.parametrize("has_file_changed", [False, True])
def test_another_pyphen_version_supplies_the_file_only_if_it_is_equivalent(project, has_file_changed):
    pattern_set = import_bundled_patterns(project, "cs")[0]
    pattern_set.citation = pattern_set.citation.replace(pyphen.VERSION, "0.1")
    pattern_set.patterns += "\nxq9x" * has_file_changed
    pattern_set.save()
    run_migration()
    expected = [] if has_file_changed else [load_bundled_file("cs").serialise()]
    assert [bytes(set_file.packed) for set_file in SetFile.objects.all()] == expected


def test_an_uploaded_set_and_a_two_level_file_are_skipped(project):
    import_patterns(project, b"1n", "own.pat")
    citation = f"German patterns from LibreOffice (hyph_de_DE.dic, in Pyphen {pyphen.VERSION})"
    import_patterns(project, b"1m", "german.pat", citation=citation)
    run_migration()
    assert not SetFile.objects.exists()


@pytest.mark.slow
def test_every_bundled_file_can_be_parsed():
    for path in set(pyphen.LANGUAGES.values()):
        assert migration.parse_levels(path.read_bytes())[1], path.name
