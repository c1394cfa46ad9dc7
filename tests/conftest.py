from functools import lru_cache
from unittest.mock import patch

import pytest
from django.core.cache import cache

from hyphsite.jobs.attempt import claim_job
from hyphsite.jobs.models import Job, JobState
from patterns.training import vocabulary
from tests.command_runner import CommandRunner
from tests.factories import make_member, make_project
from tests.installations import POSTGRESQL, Installation

CZECH_COMMON_WORD_COUNT = 3000


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail if any test is skipped")


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if session.config.getoption("--no-skips") and reporter.stats.get("skipped"):
        reporter.write_line("\nSkipped tests count as failures here.", red=True)
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Add the markers that follow from a test's fixtures.

    `database` tests are run again on PostgreSQL. Browser tests are slow and mostly about the page, so those
    that depend on the database mark themselves. Any other test opts out with `database_independent`. A test
    that starts a browser or an installation is `slow`.
    """
    for item in items:
        fixtures = set(item.fixturenames)
        uses_database = item.get_closest_marker("django_db") or fixtures & {
            "db",
            "transactional_db",
            "new_site",
        }
        is_independent = "live_server" in fixtures or item.get_closest_marker("database_independent")
        if uses_database and not is_independent:
            item.add_marker("database")
        if fixtures & {"live_server", "new_site"}:
            item.add_marker("slow")


@pytest.fixture(scope="session", autouse=True)
def limit_czech_common_words():
    """Give Czech, the default of `make_project`, few common words. Other languages keep all of theirs.

    Every comparison and release hyphenates them, which takes over a second for all 300,000.
    """
    load_common_words = vocabulary.load_common_words

    @lru_cache
    def load_limited_words(tag):
        words = load_common_words(tag).splitlines(keepends=True)
        return "".join(words[:CZECH_COMMON_WORD_COUNT] if tag == "cs" else words)

    with patch.object(vocabulary, "load_common_words", load_limited_words):
        yield


@pytest.fixture(autouse=True)
def reset_rate_limits():
    cache.clear()


@pytest.fixture
def new_site(tmp_path):
    """Return a factory of empty `Installation`s, which are removed after the test."""
    sites = []

    def create_site(**options):
        sites.append(Installation(tmp_path / f"site-{len(sites)}", **options))
        return sites[-1]

    yield create_site
    for site in reversed(sites):
        site.remove()


@pytest.fixture(scope="session")
def migrated_template(tmp_path_factory):
    """Return a function that gives one migrated `Installation` for each database URL, and caches it."""
    sites = {}

    def get_template(postgresql):
        if postgresql not in sites:
            sites[postgresql] = Installation(tmp_path_factory.mktemp("migrated") / "site", postgresql)
            sites[postgresql].run("migrate")
        return sites[postgresql]

    yield get_template
    for site in sites.values():
        site.remove()


@pytest.fixture
def migrated_site(new_site, migrated_template):
    """Like `new_site`, but copy a migrated installation, because migrating takes seconds."""
    return lambda postgresql=POSTGRESQL: new_site(
        postgresql=postgresql, copy_of=migrated_template(postgresql)
    )


@pytest.fixture
def run_jobs(db):
    """Return a function that runs every queued job synchronously and propagates a job's exception."""

    def run_queued_jobs():
        while job := Job.objects.filter(state=JobState.QUEUED).order_by("pk").first():
            claim_job(job.pk).run()

    return run_queued_jobs


@pytest.fixture
def superuser(django_user_model):
    """A maintainer of every project."""
    return django_user_model.objects.create_superuser("owner")


@pytest.fixture
def project(db):
    return make_project()


@pytest.fixture
def linguist(project):
    return make_member(project)


@pytest.fixture
def runner(project, tmp_path):
    return CommandRunner(tmp_path, project)
