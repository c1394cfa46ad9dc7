from importlib import import_module
from types import SimpleNamespace

from django.apps import apps
from django.db import connection

from patterns.training.pattern_sets import import_patterns


def test_imported_tex_files_end_words_at_apostrophes_also_after_an_upgrade(project):
    files = {"a.pat": b"1n", "b.pat": b"1n 2'2", "c.dic": b"UTF-8\n1n\nbanx1"}
    pattern_sets = [import_patterns(project, data, name)[0] for name, data in files.items()]
    assert [pattern_set.get_hyphenator().hyphenate("isn't") for pattern_set in pattern_sets[:2]] == [
        "isn't",
        "is-n't",
    ]
    expected = list(project.pattern_sets.values_list("name", "dic_rules"))
    migration = import_module("patterns.migrations.0019_apostrophe_rules")
    schema_editor = SimpleNamespace(connection=connection)
    migration.remove_apostrophe_rules(apps, schema_editor)
    assert not project.pattern_sets.exclude(dic_rules="").exists()
    migration.add_apostrophe_rules(apps, schema_editor)
    assert list(project.pattern_sets.values_list("name", "dic_rules")) == expected
