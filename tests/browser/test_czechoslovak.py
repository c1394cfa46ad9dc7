"""docs/tutorials/czechoslovak.md, step by step, on excerpts of the real lists."""

from playwright.sync_api import expect

from patterns.engine.corpus import encode
from tests.external_resources import write_excerpt
from wordlists import store
from wordlists.models import Project

JOB_TIMEOUT_MS = 180_000
CORRECTIONS = ["dok-tor", "pro-gram", "troj-uhol-ník"]


def follow_links(page, *names):
    for name in names:
        page.get_by_role("link", name=name, exact=True).first.click()


def click_button(page, name):
    page.get_by_role("button", name=name, exact=True).click(timeout=JOB_TIMEOUT_MS)


def read_count(page, name):
    return int(page.locator(f"#count-{name}").inner_text(timeout=JOB_TIMEOUT_MS).replace(",", ""))


def import_words(page, name, words, licence, use="training"):
    follow_links(page, "Overview", "Import words")
    if isinstance(words, str):
        page.get_by_label("Or paste words").fill(words)
    else:
        page.get_by_label("File", exact=True).set_input_files(words)
    page.get_by_label("Name of the new list").fill(name)
    page.get_by_label("Use of the new list").select_option(use)
    page.get_by_label("Licence").fill(licence)
    click_button(page, "Preview")
    click_button(page, "Import")
    expect(page.get_by_role("heading", level=1)).to_contain_text("Imported", timeout=JOB_TIMEOUT_MS)


def run_round(page, number):
    follow_links(page, "Overview")
    click_button(page, "Retrain")
    expect(page.get_by_role("heading", level=1)).to_have_text(f"Round {number}", timeout=JOB_TIMEOUT_MS)


def preview_and_apply(page, check_accessibility):
    click_button(page, "Preview")
    expect(page.get_by_text("Nothing has changed yet")).to_be_visible(timeout=JOB_TIMEOUT_MS)
    check_accessibility(page)
    click_button(page, "Apply")
    expect(page.get_by_text("Applied.")).to_be_visible(timeout=JOB_TIMEOUT_MS)


def pin_list(page, name, **patterns):
    follow_links(page, "Word lists", name)
    page.get_by_label("Word list").get_by_role("link", name="Settings").click()
    follow_links(page, "Choose the patterns that hyphenate it")
    page.get_by_label("Hyphenate its bare and predicted words with").select_option(**patterns)
    click_button(page, "Apply")
    page.wait_for_url(f"**/lists/{name.lower()}/", timeout=JOB_TIMEOUT_MS)


def test_one_pattern_set_for_czech_and_slovak(page, check_accessibility, tmp_path):
    page.goto("/")
    follow_links(page, "New project")
    page.get_by_label("Name").fill("Czechoslovak")
    page.get_by_label("Language tag").fill("cs")
    click_button(page, "Create")
    import_words(page, "UJC", write_excerpt("cs-ujc.wlh", tmp_path), "MIT")
    run_round(page, 1)
    project = Project.objects.get()

    for name, tag, min_frequency in ("Czech", "cs", 300), ("Slovak", "sk", 60):
        import_words(page, name, write_excerpt(f"{tag}-opensubtitles-50k.txt", tmp_path), "CC BY-SA 4.0")
        follow_links(page, f"Open {name}", "Prepare", "Keep frequent words")
        page.get_by_label("Lowest frequency to keep").fill(str(min_frequency))
        preview_and_apply(page, check_accessibility)
        frequencies = [entry.frequency for entry in store.iter_entries(project.lists.get(name=name))]
        assert (min(frequencies), len(frequencies)) == (min_frequency, read_count(page, "kept"))
        assert read_count(page, "removed") > 1000

    pin_list(page, "Czech", label="Round 1")
    pin_list(page, "Slovak", value="sk")
    follow_links(page, "Health")
    click_button(page, "Check the list")
    expect(page.get_by_role("heading", name="Margins really used")).to_be_visible(timeout=JOB_TIMEOUT_MS)
    check_accessibility(page)

    follow_links(page, "Word lists", "Czech", "Prepare")
    check_accessibility(page)
    click_button(page, "Compare with Slovak")
    different_count = read_count(page, "different")
    check_accessibility(page)
    click_button(page, f"Send all {different_count:,} for review")
    decided_texts, card = {}, page.locator("#card[data-key]")
    for key in "pkp":
        item = project.review_items.get(reason="sent", key=card.get_attribute("data-key"))
        assert item.text != item.proposal
        decided_texts[item.key] = item.proposal if key == "p" else item.text
        page.keyboard.press(key)
        expect(card).not_to_have_attribute("data-key", item.key)
    expect(page.locator("#desk")).to_have_attribute("data-unsaved", "0")

    import_words(page, "Corrections", "\n".join(CORRECTIONS), "CC0", "lexicon")
    follow_links(page, "Word lists", "Czech", "Prepare", "Merge lists")
    for name, weight in ("UJC", 2), ("Czech", 1), ("Slovak", 3), ("Corrections", 9):
        page.get_by_label(f"Weight of {name}").fill(str(weight))
    page.get_by_label("Corrections", exact=True).select_option(label="Corrections")
    page.get_by_label("Name of the new list").fill("Both")
    preview_and_apply(page, check_accessibility)
    assert read_count(page, "corrected") > 0
    merged_list = project.lists.get(use="training")
    assert {
        key: entry.text for key, entry in store.lookup(merged_list, decided_texts).items()
    } == decided_texts

    run_round(page, 2)
    first, second = (project.rounds.get(number=number).pattern_set.get_hyphenator() for number in (1, 2))
    expected = [*CORRECTIONS, *decided_texts.values()]
    assert second.hyphenate("\n".join(expected).replace("-", "")).split() == expected
    for name in "Czech", "Slovak":
        corpus = encode(
            "\n".join(entry.text.lower() for entry in store.iter_entries(project.lists.get(name=name)))
        )
        assert second.score(corpus).f_score > 0.95
    assert second.score(corpus).bad < first.score(corpus).bad / 2

    follow_links(page, "Word lists", "Both", "Export")
    check_accessibility(page)
    expect(page.locator(".credit").filter(has_text="CC BY-SA 4.0")).to_have_count(2)
    with page.expect_download() as download_info:
        click_button(page, "Download the file alone")
    assert set(expected) <= set(download_info.value.path().read_text().split())
