import pytest

from wordlists.projects.credits import Credit


@pytest.mark.parametrize(
    ("licence", "has_warning"), [("MIT AND CC0", False), ("MIT AND GPL-2.0", True), ("MIT AND mine", True)]
)
def test_a_combined_licence_is_permissive_only_if_every_part_is(licence, has_warning):
    assert bool(Credit("words", licence=licence).licence_warning) == has_warning
