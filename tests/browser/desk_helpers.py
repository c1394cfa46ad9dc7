"""Fixtures and helpers for the tests of the desk."""

from itertools import product

import pytest
from playwright.sync_api import expect

from tests.factories import make_list, make_project
from tests.wordlists.review.helpers import fill_queues
from wordlists import store
from wordlists.core.entries import Status

DESK_URL = "/p/latin/review/"
WORDS = ["".join(letters) for letters in product("bc", "aei", "lmnrs", "a", "t", "o")]
SMALL_QUEUE_ITEMS = "dom-inus>do-mi-nus nar-val>na-rval ab-er-ro>aber-ro dom-ina>do-mi-na dom-inor>do-mi-nor"


@pytest.fixture
def project(transactional_db):
    return make_project("Latin", "la")


@pytest.fixture
def small_list(project):
    word_list = make_list(project, "dom-inus dom-ina dom-inor nar-val ab-er-ro con-dom-ini-um Noord--Holland")
    fill_queues(project, bad=SMALL_QUEUE_ITEMS, suspects="noord--holland>noord--hol-land")
    return word_list


@pytest.fixture
def large_list(project):
    word_list = make_list(project, " ".join(f"{word[:4]}-{word[4:]}" for word in WORDS))
    fill_queues(
        project, bad=" ".join(f"{word[:4]}-{word[4:]}>{word[:2]}-{word[2:4]}-{word[4:]}" for word in WORDS)
    )
    return word_list


@pytest.fixture
def open_desk(open_page):
    def open_as_user(user, queue="bad", **options):
        page = open_page(user, **options)
        page.goto(f"{DESK_URL}{queue}/")
        page.wait_for_selector("#card .face")
        return page

    return open_as_user


def press_keys(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def expect_card(page, key):
    expect(page.locator("#card")).to_have_attribute("data-key", key)


def wait_until_saved(page):
    expect(page.locator("#desk")).to_have_attribute("data-unsaved", "0")


def list_reviewed_texts(word_list):
    return [entry.text for entry in store.iter_entries(word_list, statuses=[Status.REVIEWED])]
