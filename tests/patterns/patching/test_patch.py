"""Patching a file: the corrections hold, in the external programs too, and nothing else changes."""

import random
from collections import Counter

import pytest

from benchmarks.corrections import find_wrong_gaps, sample_corrections
from patterns.engine.pattern_table import (
    format_pattern_table,
    join_pattern,
    parse_pattern_table,
    split_pattern,
)
from patterns.formats.bundled import load_bundled_file
from patterns.formats.editable_file import EditablePatternFile
from patterns.formats.libhyphen import prepare_table
from patterns.formats.reader import build_include_loader
from patterns.patching.patch import build_hyphenator, patch_file
from patterns.patching.words import HyphenatedWords
from tests.external_resources import SHARED_DIRECTORY, import_reference_tool, require_shared_file
from tests.patterns.engine.word_lists import join_lines, load_real_words
from tests.patterns.formats.programs import run_libhyphen, run_tex
from wordlists.core.text.spelling import insert_breaks, parse_breaks, strip_breaks


def patch_with_corrections(file, corrections, protected_words=(), vocabulary=(), minimums=(2, 2)):
    return patch_file(
        file,
        HyphenatedWords.from_texts(corrections),
        HyphenatedWords.from_texts(protected_words),
        strip_breaks(join_lines(vocabulary)),
        minimums,
    )


def load_upstream_file(name):
    path = require_shared_file(f"data/hyph-utf8/{name}")
    return EditablePatternFile.read(path.read_bytes(), name, load_included=build_include_loader(path))


def has_only_added_lines(old, new):
    remaining = iter(new.data.splitlines(keepends=True))
    return all(line in remaining for line in old.data.splitlines(keepends=True))


def test_related_words_change_and_other_words_stay():
    file = load_upstream_file("hyph-pt.tex")
    result = patch_with_corrections(file, ["sub-li-nhar"], minimums=(2, 3))
    assert list(result.additions.patterns) == [".sublin"]
    words = "sublinhou\nwallpaper\nsublime"
    assert result.old_hyphenator.find_differences(result.new_hyphenator, words) == [
        ("su-bli-nhou", "sub-li-nhou")
    ]


def test_confirming_related_words_does_not_widen_their_pattern():
    related_words = ["sub-li-nhar", "sub-li-nha", "sub-li-nhou", "sub-li-nhando", "sub-li-nham"]
    others = ["sublime", "subliminar", *load_real_words("la-liturgical")]
    result = patch_with_corrections(load_upstream_file("hyph-pt.tex"), related_words, (), others, (2, 3))
    assert result.new_hyphenator.hyphenate("sublime") == "su-blime"


def test_nothing_to_correct_gives_the_same_file():
    file = EditablePatternFile("x.pat", b"1n\r\n")
    assert patch_with_corrections(file, ["ba-na-na"]).file is file


def test_a_protected_word_narrows_the_pattern_and_finally_forces_an_exception():
    file = EditablePatternFile("x.tex", b"\\patterns{\n1l\n}\n")
    assert patch_with_corrections(file, ["sublime"]).new_hyphenator.breaks("sublimes") == ()
    assert (
        patch_with_corrections(file, ["sublime"], ["sub-limo"]).new_hyphenator.hyphenate("sublimo sublimes")
        == "sub-limo sublimes"
    )
    tail = "abcdefghijk"
    assert patch_with_corrections(file, [f"subl{tail}"], [f"sub-l{tail}s"]).additions.exceptions == {
        f"subl{tail}": f"subl{tail}"
    }


@pytest.mark.slow
def test_the_order_of_the_corrections_does_not_matter():
    file = load_upstream_file("hyph-cs.tex")
    trial = sample_corrections(build_hyphenator(file, (2, 2)), "cs-ujc", 1, word_count=3000)
    forward, backward = (
        patch_with_corrections(file, words, (), trial.words)
        for words in (trial.corrections, trial.corrections[::-1])
    )
    assert forward.file.data == backward.file.data != file.data


def test_a_whole_word_overrules_the_part_of_a_compound():
    result = patch_with_corrections(
        EditablePatternFile("x.tex", b"\\patterns{1l}"), ["noord--holl-and", "hol-land"]
    )
    assert result.new_hyphenator.hyphenate("holland") == "hol-land"
    assert result.failed_words == [("noord--holl-and", "noord--hol-land")]


def generate_case(seed, format, max_level=9):
    """Return a file with levels up to `max_level`, and randomly broken corrections, protected words and
    vocabulary.
    """
    rng = random.Random(seed)

    def generate_pattern():
        letters = "." * (rng.random() < 0.1) + "".join(rng.choices("abcé", k=rng.randint(1, 4)))
        return join_pattern(
            letters, (0, *(rng.randint(1, max_level) * (rng.random() < 0.5) for _ in letters))
        )

    table = parse_pattern_table(generate_pattern() for _ in range(30))
    body = join_lines(format_pattern_table(prepare_table(table) if format == "dic" and seed % 2 else table))
    text = {"tex": f"\\patterns{{\n{body}}}\n", "pat": body, "dic": f"UTF-8\n{body}"}[format]
    spellings = sorted({"".join(rng.choices("abcé", k=rng.randint(4, 10))) for _ in range(400)})
    rng.shuffle(spellings)
    texts = [
        insert_breaks(word, (gap for gap in range(2, len(word) - 1) if rng.random() < 0.4))
        for word in spellings
    ]
    return EditablePatternFile(f"x.{format}", text.encode()), texts[:6], texts[6:60], spellings[60:]


@pytest.mark.slow
@pytest.mark.parametrize("format", ["tex", "pat", "dic"])
@pytest.mark.parametrize("seed", range(12))
def test_with_all_nine_levels_corrections_hold_and_no_protected_word_gets_worse(format, seed):
    file, corrections, protected_words, vocabulary = generate_case(seed, format)
    result = patch_with_corrections(file, corrections, protected_words, vocabulary)
    reloaded = build_hyphenator(EditablePatternFile(file.name, result.file.data), (2, 2))
    assert reloaded.hyphenate(strip_breaks(join_lines(corrections))) == join_lines(corrections)
    assert find_wrong_gaps(reloaded, protected_words) <= find_wrong_gaps(
        result.old_hyphenator, protected_words
    )
    assert format == "pat" or has_only_added_lines(file, result.file)


def run_libhyphen_on_file(file, words, directory, encoding="utf-8"):
    (directory / "x.dic").write_bytes(file.data)
    return run_libhyphen(directory / "x.dic", list(map(strip_breaks, words)), encoding)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(20))
def test_a_fix_holds_in_libhyphen_whether_or_not_the_file_was_prepared_for_it(seed, tmp_path):
    file, corrections, protected_words, vocabulary = generate_case(seed, "dic", 9 if seed % 2 else 7)
    new = patch_with_corrections(file, corrections, protected_words, vocabulary).file
    assert run_libhyphen_on_file(new, corrections, tmp_path) == list(map(parse_breaks, corrections))
    for text, *hyphenations in zip(
        protected_words,
        *(run_libhyphen_on_file(variant, protected_words, tmp_path) for variant in (file, new)),
        strict=True,
    ):
        before, after = (set(breaks) ^ set(parse_breaks(text)) for breaks in hyphenations)
        assert after <= before, text


@pytest.mark.slow
@pytest.mark.parametrize(("tag", "name"), [("cs", "cs-ujc"), ("en-US", "en-moby"), ("is", "is-arnastofnun")])
def test_in_libreoffices_files_only_words_with_a_new_pattern_change(tag, name, tmp_path):
    file = load_bundled_file(tag)
    minimums, encoding = (file.contents.left or 2, file.contents.right or 2), file.data.split()[0].decode()
    words = [
        word for word in load_real_words(name, 3000) if file.can_encode(word) and strip_breaks(word).isalpha()
    ]
    result = patch_with_corrections(
        file, list({strip_breaks(word): word for word in words[:100]}.values()), (), words, minimums
    )
    before, after = (
        run_libhyphen_on_file(variant, words, tmp_path, encoding) for variant in (file, result.file)
    )
    assert len(result.fixed_words) > 5
    assert after[:100] == [result.new_hyphenator.breaks(strip_breaks(word)) for word in words[:100]]
    for word, old, new in list(zip(words, before, after, strict=True))[100:]:
        assert old == new or any(
            letters in f".{strip_breaks(word)}." for letters in result.additions.patterns
        )


def test_breaks_that_change_the_spelling_survive_a_new_state(tmp_path):
    file = EditablePatternFile("x.dic", b"UTF-8\nas5sz/sz=,2,1\n")
    new = patch_with_corrections(file, ["bassz-onyok"]).file
    (tmp_path / "x.dic").write_bytes(new.data)
    printed = import_reference_tool("libhyphen_oracle").printed(tmp_path / "x.dic", ["basszonyok", "basszus"])
    assert list(printed) == ["basz-sz-onyok", "basz-szus"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", [path.name for path in sorted(SHARED_DIRECTORY.glob("data/hyph-utf8/*.tex"))]
)
def test_every_upstream_file_takes_a_correction(name):
    if name == "hyph-grc-x-ibycus.tex":
        return  # It has a header and no patterns.
    file = load_upstream_file(name)
    common = Counter(letter for letter in "".join(file.table) if letter.isalpha()).most_common(6)
    word = "".join(letter for letter, _count in common) * 2 or "abcdefghijkl"
    text = insert_breaks(word, set(build_hyphenator(file, (2, 2)).breaks(word)) ^ {5})
    result = patch_with_corrections(file, [text])
    assert result.new_hyphenator.hyphenate(word) == text
    assert has_only_added_lines(file, result.file)
    assert len(result.file.data.splitlines()) <= len(file.data.splitlines()) + 3


@pytest.mark.slow
@pytest.mark.parametrize("name", ["hyph-eo.tex", "hyph-nb.tex"])
def test_macros_and_included_files_are_read_as_tex_reads_them(name, tmp_path):
    file = patch_with_corrections(load_upstream_file(name), ["abc-defgh"]).file
    for file_name, data in {name: file.data, **file.included}.items():
        (tmp_path / file_name).write_bytes(data)
    codes = "".join(f"\\lccode{ord(letter)}={ord(letter)}\n" for letter in file.letters - {"."})
    dump = 'local f = io.open("found.txt", "w") f:write(lang.patterns(lang.new(0))) f:close()'
    log = run_tex("luatex", f"\\catcode`\\#=6 {codes}\\input ./{name} \\directlua{{{dump}}}\\end", tmp_path)
    assert "\n!" not in log
    loaded_patterns = (tmp_path / "found.txt").read_text(encoding="utf-8").split()
    assert {
        split_pattern(pattern)[0] for pattern in loaded_patterns if any(split_pattern(pattern)[1])
    } >= file.table.keys()
    assert parse_pattern_table(loaded_patterns).items() >= file.table.items()
    assert len(file.table) > 0.99 * len(parse_pattern_table(loaded_patterns))
