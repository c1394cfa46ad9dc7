"""The page for soft hyphens, and its result in a browser."""

from tests.patterns.lab.helpers import build_url, make_pattern_set

HTML = (
    b"<body style='width: 1px; font: 10px/10px serif'><h1 style='font: inherit'>banana</h1><p>ba<b>na</b>na"
)


def test_the_browser_breaks_the_downloaded_document(page, project, check_accessibility, tmp_path):
    make_pattern_set(project, "1n")
    page.goto(build_url("playground", project))
    page.get_by_role("link", name="Add soft hyphens").click()
    check_accessibility(page)
    page.get_by_label("Document").set_input_files({"name": "a.html", "mimeType": "text/html", "buffer": HTML})
    with page.expect_download() as download:
        page.get_by_role("button", name="Download with soft hyphens").click()
    download.value.save_as(path := tmp_path / download.value.suggested_filename)
    page.goto(path.as_uri())
    assert [page.locator(name).bounding_box()["height"] // 10 for name in ("h1", "p")] == [1, 3]
    assert page.locator("p").text_content() == "ba\u00adna\u00adna"
