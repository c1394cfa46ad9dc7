import pytest

from patterns.engine.corpus import encode
from patterns.engine.hyphenator import Hyphenator
from patterns.engine.patch_result import PatchResult
from patterns.engine.recipe import PROFILES
from patterns.engine.train import train
from patterns.engine.tuning.lossless import make_lossless
from tests.patterns.engine.word_lists import join_lines, load_real_words
from wordlists.core.text.spelling import strip_breaks


@pytest.mark.slow
@pytest.mark.parametrize(("profile", "max_exception_count"), [("sizeopt", 5), ("german", 50)])
def test_every_word_is_hyphenated_as_listed(profile, max_exception_count):
    words = list({strip_breaks(word): word for word in load_real_words("uk-wiktionary", 4000)}.values())
    base_patterns = train(encode(join_lines(words[:3000])), PROFILES[profile], 1, 1).patterns
    patterns, exceptions = make_lossless(encode(join_lines(words)), base_patterns, 1, 1)
    assert Hyphenator(base_patterns, (), 1, 1).hyphenate(strip_breaks(join_lines(words))) != join_lines(words)
    assert Hyphenator(patterns, exceptions, 1, 1).hyphenate(strip_breaks(join_lines(words))) == join_lines(
        words
    )
    assert len(exceptions) <= max_exception_count
    assert "9" not in "".join(patterns)
    assert "".join(patterns).count("8") == "".join(base_patterns).count("8")


def test_an_error_that_no_level_can_fix_becomes_an_exception():
    assert make_lossless(encode("ban-ana--ta-ble\n"), ["7n"]).exceptions == ("ban-ana",)


def test_unknown_gaps_are_left_alone():
    assert make_lossless(encode("ba-na0na\n0ban-al\n"), ["1n"]) == PatchResult(("1n",), ())
