"""The home page's summary of each project."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils.html import strip_tags

from patterns.loop.project_list import load_project_summary
from patterns.loop.rounds import run_round
from patterns.training.base_file import set_base_file
from tests.factories import add_words, make_list, make_member, make_project, review_words
from tests.patterns.lab.helpers import generate_word_text, make_pattern_set
from tests.patterns.releases.test_builder import make_release
from wordlists.history.undo import undo
from wordlists.models import Role
from wordlists.review.items.queries import count_open_items


@pytest.fixture
def project(db):
    """A patched project. Verified words are 40% of its text, and a quarter of those miss a break."""
    project = make_project("Scored", "xx")
    set_base_file(make_pattern_set(project, "1n"))
    make_list(project, "ta-ble ca-nal ba-nal")
    counts = b"table 10\ncanal 25\nbanal 5\nunlisted 60\n"
    make_list(project, counts, name="counts", use="lexicon", file="counts.txt")
    return project


def load_page_text(client):
    return " ".join(strip_tags(client.get("/").text).split())


def test_a_member_sees_errors_waiting_words_and_the_release_of_only_their_projects(client, project):
    make_list(make_project("Secret"), "ko-lo")
    client.force_login(make_member(project, Role.VIEWER))
    assert "not known There has been no round yet." in load_page_text(client)

    make_release(run_round(project).pattern_set)
    text = load_page_text(client)
    assert "0.0 with a bad break 2,500.0 with a missed break" in text and "40.0% of the text" in text
    assert "1.0 up to date" in text and "Secret" not in text

    add_words(project.lists[0], "can-al", file="other.wlh")
    waiting_count = sum(count_open_items(project).values())
    text = load_page_text(client)
    assert waiting_count and f"Waiting for review {waiting_count} word" in text
    assert "1.0 out of date" in text and "The lists have changed." in text


def test_a_release_is_out_of_date_only_when_a_new_one_would_differ(project, linguist):
    origin = run_round(project).pattern_set
    review_words(project, linguist, "ca-nal")
    included_decision = project.changes.latest("pk")
    make_release(origin)
    assert not load_project_summary(project).release_staleness

    review_words(project, linguist, "ban-al")
    assert load_project_summary(project).release_staleness == "More words have been decided."
    undo(project.changes.latest("pk"), linguist)
    assert not load_project_summary(project).release_staleness
    undo(included_decision, linguist)
    assert load_project_summary(project).release_staleness == "The lists have changed."


def test_a_release_of_an_imported_set_is_outdated_by_a_later_round(project):
    make_release(make_pattern_set(project, "1b", name="other"))
    assert not load_project_summary(project).release_staleness
    run_round(project)
    assert load_project_summary(project).release_staleness == "There are newer patterns."


@pytest.mark.slow
def test_the_queries_read_no_words_and_do_not_grow_with_a_list(client, project, linguist):
    client.force_login(linguist)
    query_counts = []
    for name in "small", "large":
        make_release(run_round(project).pattern_set, name)
        with CaptureQueriesContext(connection) as queries:
            assert "up to date" in load_page_text(client)
        assert not [query for query in queries if "pagepatch" in query["sql"]]
        query_counts.append(len(queries))
        add_words(project.lists[0], generate_word_text(300), file=f"{name}.wlh")
    assert query_counts[0] == query_counts[1]
