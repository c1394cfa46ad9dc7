from playwright.sync_api import expect

from patterns.loop.rounds import run_round
from patterns.training.pattern_sets import import_bundled_patterns
from tests.factories import add_words, make_project
from tests.patterns.generating.word_lists import format_wortliste, generate_compounds
from tests.patterns.lab.helpers import build_url
from tests.patterns.loop.test_derived_sets import make_kinds_project


def test_the_playground_explains_joints_and_changes_of_spelling(page, check_accessibility):
    project = make_project()
    german, hungarian = (import_bundled_patterns(project, tag)[0] for tag in ("de", "hu"))
    for pattern_set, text, word, expected_text in [
        (german, "Die Donaudampfschifffahrt geht's an", "Donau", "makes a joint"),
        (hungarian, "Az asszonnyal összesen találkozott", "asszon", "It changes the spelling: asz-szonnyal"),
    ]:
        page.goto(f"{build_url('playground', project)}?first={pattern_set.pk}")
        page.get_by_label("Text").fill(text)
        page.get_by_role("button", name="Hyphenate").click()
        page.locator(f".galley a[href*={word}]").click()
        expect(page.locator("#why")).to_contain_text(expected_text)
        check_accessibility(page)
    page.goto(german.get_absolute_url() + "?q=dampfs")
    expect(page.get_by_role("heading", name="Patterns that split words")).to_be_visible()
    check_accessibility(page)


def test_a_round_links_to_its_derived_sets(page, check_accessibility):
    texts = generate_compounds(2000)
    project = make_kinds_project(texts[:1500])
    run_round(project)
    add_words(project.lists.get(), format_wortliste(texts[1500:]), "more.wortliste")
    page.goto(run_round(project).get_absolute_url())
    expect(page.locator("#trial")).to_contain_text("Two levels")
    check_accessibility(page)
    page.get_by_role("link", name="Round 2, better breaks").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="hyph-utf8 (.tex)").click()
    assert download.value.suggested_filename == "hyph-de-x-better.tex"
    page.get_by_role("link", name="Made with Round 2").click()
    page.get_by_role("link", name="Compare").last.click()
    expect(page.get_by_role("region", name="Changes of spelling that differ")).to_contain_text("k-k")
    check_accessibility(page)
