"""Take the manual's screenshots in docs/images, from the example projects of a temporary site.

It needs Chromium on the PATH.
"""

import os
import secrets
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import Page, expect, sync_playwright

ROOT = Path(__file__).resolve().parent.parent
IMAGE_DIRECTORY = ROOT / "docs/images"
PROJECT_PATH = "/p/english-example/"
TIMEOUT_MS = 120_000


@contextmanager
def serve_examples() -> Iterator[str]:
    """Serve the example projects from a temporary directory, and yield the first maintainer's link."""
    command = [sys.executable, str(ROOT / "manage.py")]
    # The settings of a real site must not apply.
    environment = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("HYPHSITE_", "DATABASE_URL"))
    }
    with TemporaryDirectory() as data_directory:
        environment |= {"HYPHSITE_DATA": data_directory, "HYPHSITE_LOG": "warning"}
        subprocess.run([*command, "example"], env=environment, check=True)
        command += ["serve", "--bind=127.0.0.1:0", "--web=1", "--workers=1"]
        with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as server:
            try:
                yield next(line.strip() for line in server.stdout or () if "/welcome/" in line)
            finally:
                server.terminate()


def create_account(page: Page, link: str) -> None:
    """Create the first maintainer through the one-time `link`, which signs `page` in."""
    page.goto(link)
    page.get_by_label("Username").fill("maintainer")
    password = secrets.token_urlsafe()
    for field in page.locator("[type=password]").all():
        field.fill(password)
    page.get_by_role("button", name="Create the account").click()
    page.wait_for_selector(".project")


def skip_to_card(page: Page, queue: str, selector: str) -> None:
    """Open the desk of `queue`, and skip words until a card has an element that matches `selector`."""
    page.goto(f"{PROJECT_PATH}review/{queue}/")
    card = page.locator("#card")
    card.wait_for()
    while not card.locator(selector).count():
        key = card.get_attribute("data-key") or ""
        page.keyboard.press("s")
        expect(card).not_to_have_attribute("data-key", key, timeout=TIMEOUT_MS)


def take_screenshots(page: Page) -> None:
    """Save each image, starting from the list of projects in `page`."""
    page.locator("main").screenshot(path=IMAGE_DIRECTORY / "projects.png")

    skip_to_card(page, "conflicts", "[data-proposal]")
    page.screenshot(path=IMAGE_DIRECTORY / "desk.png")

    skip_to_card(page, "missed", ".group-button")
    page.keyboard.press("g")
    page.locator("#table[open]").screenshot(path=IMAGE_DIRECTORY / "desk-group.png")

    page.goto(f"{PROJECT_PATH}proofread/")
    page.wait_for_selector("#words li")
    page.screenshot(path=IMAGE_DIRECTORY / "proofreading.png")


def main() -> None:
    """Start the site and a browser, and take the screenshots."""
    chromium_path = shutil.which("chromium") or sys.exit("The program `chromium` is not on the PATH.")
    with serve_examples() as link, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium_path).new_page(
            base_url=link.partition("/welcome/")[0], viewport={"width": 1120, "height": 740}, locale="en-GB"
        )
        page.set_default_timeout(TIMEOUT_MS)
        create_account(page, link)
        take_screenshots(page)


if __name__ == "__main__":
    main()
