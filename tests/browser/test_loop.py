"""The whole loop, as a maintainer and a linguist go through it, on excerpts of real Czech lists."""

import pyphen
import pytest
from playwright.sync_api import expect

from patterns.engine.recipe import PROFILES
from tests.external_resources import require_patgen, write_excerpt
from tests.factories import make_member
from wordlists.models import Project, Role

pytestmark = pytest.mark.database

JOB_TIMEOUT_MS = 90_000


def import_file(page, path, source, licence):
    page.get_by_role("link", name="Import words").click()
    page.get_by_label("File", exact=True).set_input_files(path)
    page.get_by_label("Source", exact=True).fill(source)
    page.get_by_label("Licence").fill(licence)
    page.get_by_role("button", name="Preview").click()
    page.get_by_role("button", name="Import", exact=True).click(timeout=JOB_TIMEOUT_MS)
    expect(page.get_by_role("heading", level=1)).to_have_text(f"Imported {path.name}", timeout=JOB_TIMEOUT_MS)
    added_count = int(page.locator("#count-added").inner_text().replace(",", ""))
    page.get_by_role("link", name="Back to the overview").click()
    return added_count


def run_round(page, number):
    page.get_by_role("link", name="Overview").click()
    page.get_by_role("button", name="Retrain").click()
    expect(page.get_by_role("heading", level=1)).to_have_text(f"Round {number}", timeout=JOB_TIMEOUT_MS)


def decide_first_card(page, project, queue, *keys):
    """Press `keys` on the first card of `queue`, and return its review item as it was before."""
    page.goto(f"/p/czech/review/{queue}/")
    card = page.locator("#card[data-key]")
    item = project.review_items.get(key=card.get_attribute("data-key"), reason=queue, is_open=True)
    for key in keys:
        page.keyboard.press(key)
    expect(card).not_to_have_attribute("data-key", item.key)
    expect(page.locator("#desk")).to_have_attribute("data-unsaved", "0")
    return item


def download_words(page, control):
    with page.expect_download() as download_info:
        control.click()
    return download_info.value.path().read_text().split()


def test_the_loop_on_real_czech_lists(page, open_page, tmp_path, check_accessibility):
    trusted_path = write_excerpt("cs-ujc.wlh", tmp_path)
    bare_path = tmp_path / "subtitles.wls"
    frequency_lines = write_excerpt("cs-opensubtitles-50k.txt", tmp_path).read_text().splitlines()
    bare_path.write_text("".join(f"{line.split()[0]}\n" for line in frequency_lines))

    page.goto("/")
    page.get_by_role("link", name="New project").click()
    page.get_by_label("Name").fill("Czech")
    page.get_by_label("Language tag").fill("cs")
    page.get_by_role("button", name="Create").click()
    spellings = set(trusted_path.read_text().lower().replace("-", "").split())
    assert import_file(page, trusted_path, "Institute of the Czech Language", "MIT") == len(spellings)
    assert import_file(page, bare_path, "FrequencyWords", "CC BY-SA 4.0") > 0.98 * len(frequency_lines)

    run_round(page, 1)
    expect(page.get_by_text("by “automatic”")).to_be_visible()
    check_accessibility(page)
    project = Project.objects.get()
    assert project.lists.get(name="subtitles").counts["bare"] == 0
    assert project.rounds.get().held_out.f_score > 0.97

    desk = open_page(make_member(project, Role.LINGUIST))
    accepted_items = [
        decide_first_card(desk, project, queue, "p") for queue in ("bad", "missed", "conflicts")
    ]
    kept_item = decide_first_card(desk, project, "bad", "k")
    edited_item = decide_first_card(desk, project, "missed", "ArrowRight", "Space", "Enter")

    run_round(page, 2)
    patterns = download_words(page, page.get_by_role("link", name="Download the patterns"))
    page.get_by_role("link", name="Overview").click()
    check_accessibility(page)
    reopened_items = project.review_items.filter(
        key__in=[item.key for item in (*accepted_items, kept_item, edited_item)], is_open=True
    )
    assert not reopened_items.exclude(reason="second_look").exists()

    words = []
    for word_list in project.lists:
        page.goto(f"/p/czech/lists/{word_list.slug}/export/")
        words += download_words(page, page.get_by_role("button", name="Download the file alone"))
    exported = {word.lower().replace("-", ""): word.lower() for word in words}
    assert [exported[item.key] for item in accepted_items] == [item.compared_text for item in accepted_items]
    assert exported[kept_item.key] == kept_item.text
    assert exported[edited_item.key] != edited_item.text

    decided_texts = [exported[item.key] for item in (*accepted_items, kept_item, edited_item)]
    assert require_patgen().run([word.lower() for word in words], PROFILES["correctopt"][:1]).good > len(
        words
    )
    (tmp_path / "hyph.dic").write_text("\n".join(["UTF-8", *patterns]))
    pyphen_hyphenator = pyphen.Pyphen(filename=tmp_path / "hyph.dic", left=2, right=2)
    assert [pyphen_hyphenator.inserted(word.replace("-", "")) for word in decided_texts] == decided_texts
