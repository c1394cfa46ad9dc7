"""A live site with running jobs, and browser pages that fail a test on any script or CSP error."""

import os
import threading

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler
from django.core.signals import request_finished, request_started
from django.db import connection
from django.test import Client
from playwright.sync_api import expect

from hyphsite.jobs.attempt import run_job
from hyphsite.jobs.models import Job, JobState
from patterns.engine.warmup import warm_up
from tests.external_resources import require_program

# Playwright keeps an event loop in the main thread, which Django would take for async code.
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"

TIMEOUT_MS = 30_000


@pytest.fixture(scope="session")
def browser_type_launch_args(browser_type_launch_args):
    return {**browser_type_launch_args, "executable_path": require_program("chromium")}


@pytest.fixture(scope="session")
def compiled_engine():
    """Compile the kernels, as `serve` does, so that no page or job waits for the compiler."""
    warm_up()


def run_worker(queue_name, stop_event):
    while not stop_event.wait(0.05):
        if job := Job.objects.filter(state=JobState.QUEUED, queue_name=queue_name).order_by("pk").first():
            run_job(job.pk)
    connection.close()


class RequestGate:
    """Blocks requests between tests.

    A closing page still sends requests, which on PostgreSQL could deadlock with truncating the tables.
    """

    def __init__(self):
        self.condition, self.is_open, self.active_threads = threading.Condition(), False, set()
        request_started.connect(self.on_request_started)
        request_finished.connect(self.on_request_finished)

    def on_request_started(self, sender, **_signal):
        if not issubclass(sender, WSGIHandler):  # Django's test client
            return
        with self.condition:
            self.condition.wait_for(lambda: self.is_open)
            self.active_threads.add(threading.get_ident())

    def on_request_finished(self, **_signal):
        with self.condition:
            self.active_threads.discard(threading.get_ident())
            self.condition.notify_all()

    def open(self):
        with self.condition:
            self.is_open = True
            self.condition.notify_all()

    def close(self):
        with self.condition:
            self.is_open = False
            assert self.condition.wait_for(lambda: not self.active_threads, TIMEOUT_MS / 1000)


@pytest.fixture(scope="session")
def request_gate():
    return RequestGate()


@pytest.fixture
def site(browser, live_server, transactional_db, compiled_engine, request_gate):
    """The URL of a server on the test's database, with a worker for each job queue."""
    stop_event = threading.Event()
    workers = [
        threading.Thread(target=run_worker, args=[queue_name, stop_event]) for queue_name in ("short", "long")
    ]
    for worker in workers:
        worker.start()
    request_gate.open()
    yield live_server.url
    request_gate.close()
    stop_event.set()
    Job.objects.active().update(cancel_requested=True)
    for worker in workers:
        worker.join()


@pytest.fixture
def browser_errors():
    """The browser's console and script errors. A test that expects an error removes it."""
    errors = []
    yield errors
    assert not errors


@pytest.fixture
def open_page(site, browser, browser_errors):
    """`open_page(user)` returns a page signed in as `user`, or an anonymous one. URLs may be relative."""
    contexts = []

    def record_error(message):
        if message.type == "error":
            browser_errors.append(f"{message.text} ({message.location['url']})")

    def open_as_user(user=None, **context_options):
        context = browser.new_context(base_url=site, **context_options)
        contexts.append(context)
        context.set_default_timeout(TIMEOUT_MS)
        context.on("console", record_error)
        context.on("weberror", lambda event: browser_errors.append(str(event.error)))
        if user:
            client = Client()
            client.force_login(user)
            cookie = client.cookies[settings.SESSION_COOKIE_NAME]
            context.add_cookies([{"name": cookie.key, "value": cookie.value, "url": site}])
        return context.new_page()

    expect.set_options(timeout=TIMEOUT_MS)
    yield open_as_user
    for context in contexts:
        context.close()


@pytest.fixture
def page(open_page, superuser):
    """A page signed in as a maintainer of every project."""
    return open_page(superuser)


@pytest.fixture
def check_accessibility():
    """`check_accessibility(page)` fails on any WCAG 2.2 A or AA violation that axe-core finds."""

    def check_page(page):
        tags = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]
        # Preloading fetches style sheets in a way that the content security policy forbids.
        # Describing every element that passes would take longer than the checks.
        results = Axe().run(page, options={"runOnly": tags, "preload": False, "resultTypes": ["violations"]})
        assert not results.violations_count, f"{page.url}\n{results.generate_report()}"

    return check_page
