import pyphen
import pytest

from hyphsite.errors import InputError
from patterns.formats.bundled import find_language, list_languages, load_bundled_patterns
from patterns.formats.language_names import LANGUAGE_NAMES
from patterns.formats.libhyphen import RESPELLING_NOTE
from patterns.formats.package import PatternPackage
from tests.external_resources import require_shared_file
from tests.patterns.formats.programs import hyphenate_with_pyphen_pat, run_libhyphen, run_pyphen
from wordlists.core.text.spelling import strip_breaks


@pytest.mark.slow
def test_every_language_of_pyphen_loads():
    assert len(list_languages()) == len(set(pyphen.LANGUAGES.values()))
    assert {language.tag for language in list_languages()} <= set(LANGUAGE_NAMES)
    for language in list_languages():
        assert len(load_bundled_patterns(language.tag).patterns) > 20, language


@pytest.mark.parametrize(
    ("tag", "expected"),
    [
        ("cs_CZ", "cs"),
        ("de-DE", "de"),
        ("EN-us", "en-US"),
        ("en", "en-GB"),
        ("sr-Latn-RS", "sr-Latn"),
        ("pt-PT", "pt-PT"),
    ],
)
def test_the_nearest_language(tag, expected):
    assert find_language(tag).tag == expected


def test_an_unknown_language_is_refused():
    assert find_language("tlh") is None
    with pytest.raises(InputError, match="no existing patterns"):
        load_bundled_patterns("tlh")


@pytest.mark.slow
def test_credit_is_the_makers_own_and_no_licence_is_guessed():
    czech, slovak = load_bundled_patterns("cs"), load_bundled_patterns("sk")
    assert "Pavel Janík" in czech.comments
    assert "GPL" in czech.licence
    assert "Jana Chlebíková" in slovak.comments
    assert slovak.licence == "See its notice"
    assert load_bundled_patterns("nl").licence == ""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("tag", "name", "program"),
    [("cs", "cs-ujc", run_pyphen), ("sk", "cs-ujc", run_pyphen), ("en-US", "en-moby", run_libhyphen)],
)
def test_breaks_are_those_of_the_original_file(tag, name, program, tmp_path):
    words = strip_breaks(require_shared_file(f"data/{name}.wlh").read_text(encoding="utf-8").lower()).split()[
        ::30
    ]
    file = load_bundled_patterns(tag)
    package = PatternPackage(file.patterns, typesetting_minimums=(file.left or 2, file.right or 2))
    assert hyphenate_with_pyphen_pat(package, words, tmp_path) == program(
        pyphen.LANGUAGES[tag.replace("-", "_")], words
    )


@pytest.mark.slow
def test_tex_patterns_leave_out_a_break_that_changes_the_spelling(tmp_path):
    words = ["asszonnyal", "összesen", "könnyű", "hosszabbítás", "poggyász", "magyarország", "meggyőződés"]
    file = load_bundled_patterns("hu")
    assert RESPELLING_NOTE in file.notes
    assert hyphenate_with_pyphen_pat(
        PatternPackage(file.patterns, rules=file.rules), words, tmp_path
    ) == run_libhyphen(pyphen.LANGUAGES["hu"], words)
