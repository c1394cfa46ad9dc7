import pyphen
import pytest

from patterns.engine.corpus import encode
from patterns.formats.libhyphen import UNPREPARED_NOTE, read_dic
from tests.patterns.formats.dic_files import (
    GERMAN,
    HUNGARIAN,
    build_dic_hyphenator,
    generate_dic_file,
    hyphenate_with_libhyphen,
    load_frequent_words,
)
from wordlists.core.text.spelling import convert_marks, strip_breaks
from wordlists.core.text.spelling_changes import (
    SpellingChange,
    apply_spelling_changes,
    strip_spelling_changes,
)


def hyphenate_as_printed(data, words):
    return apply_spelling_changes(
        build_dic_hyphenator(data).hyphenate("\n".join(words), changes=True)
    ).split()


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(60))
def test_random_files_give_the_breaks_of_libhyphen(seed, tmp_path):
    data, words = generate_dic_file(seed)
    assert hyphenate_as_printed(data, words) == hyphenate_with_libhyphen(data, words, tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("language", ["de", "hu", "ca", "en_US", "fr", "sv"])
def test_libreoffices_files_give_the_breaks_of_libhyphen(language, tmp_path):
    path = pyphen.LANGUAGES[language]
    data, words = path.read_bytes(), load_frequent_words(path, 3000)
    assert len(words) == 3000
    assert hyphenate_as_printed(data, words) == hyphenate_with_libhyphen(data, words, tmp_path)


def test_plain_tex_patterns_are_not_misread_as_libhyphen_does(tmp_path):
    data = pyphen.LANGUAGES["it"].read_bytes()
    assert UNPREPARED_NOTE in read_dic(data, "it.dic", "it").notes
    assert (hyphenate_as_printed(data, ["andare"]), hyphenate_with_libhyphen(data, ["andare"], tmp_path)) == (
        ["an-da-re"],
        ["an-dare"],
    )


@pytest.mark.parametrize(
    ("data", "text"),
    [
        (HUNGARIAN, "a{ssz/sz-sz}o{nny/ny-ny}al"),
        (HUNGARIAN, "A{SSZ/SZ-SZ}O-NYOK"),
        (HUNGARIAN, "Kis--A{ssz/sz-sz}o-nyok"),
        (GERMAN, "Schi{ff/ff-f}ahrt"),
        (GERMAN, "zu{ck/k-k}er"),
        (GERMAN, "mo-tor-haus-te-re"),
    ],
)
def test_changes_are_written_as_in_the_wortliste(data, text):
    file_hyphenator, plain = build_dic_hyphenator(data), strip_spelling_changes(text)
    assert (
        file_hyphenator.hyphenate(strip_breaks(plain), changes=True)
        == file_hyphenator.explain(strip_breaks(plain)).text
        == text
    )
    assert file_hyphenator.hyphenate(strip_breaks(plain)) == plain


def test_the_sides_of_a_real_hyphen_are_parts(tmp_path):
    words = ["motor-hausrede", "ate-atede", "rede-ade-haus"]
    actual = [convert_marks(text, "-") for text in hyphenate_as_printed(GERMAN, words)]
    assert actual == hyphenate_with_libhyphen(GERMAN, words, tmp_path)


@pytest.mark.parametrize("seed", range(8))
def test_scores_and_explanations_agree_with_the_breaks(seed):
    data, words = generate_dic_file(seed)
    file_hyphenator = build_dic_hyphenator(data)
    words += [f"{first}-{second}" for first, second in zip(words[:50], words[50:], strict=False)]
    text = file_hyphenator.hyphenate("\n".join(words))
    score = file_hyphenator.score(encode(text + "\n"))
    assert score.good > 0
    assert (score.bad, score.missed) == (0, 0)
    for word in words[::10]:
        explanation = file_hyphenator.explain(word)
        assert all(
            explanation.digits.get(gap, 0) % 2 or gap in explanation.joints for gap in explanation.breaks
        )


def test_an_explanation_has_the_joints_and_the_changes():
    explanation = build_dic_hyphenator(GERMAN).explain("motorhauszucker")
    assert explanation.joints == {5: "motor1", 9: "haus1"}
    assert explanation.parts == ["motor", "haus", "zucker"]
    assert [match.pattern for match in explanation.matches] == ["1to", "c1k/k=k,1,2"]
    assert explanation.changes == (SpellingChange(12, 11, 13, "k", "k"),)


def test_a_change_that_does_not_shorten_its_part_terminates():
    assert build_dic_hyphenator(b"UTF-8\naa1a/aaaa=,1,2\nNEXTLEVEL\n1b\n").hyphenate("a" * 255)


def test_lines_keep_their_indices():
    assert build_dic_hyphenator(GERMAN).hyphenate("\nzucker\n\na\n", changes=True) == "\nzu{ck/k-k}er\n\na\n"
    assert build_dic_hyphenator(GERMAN).readings([]) == []
