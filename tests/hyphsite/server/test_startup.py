"""The site while the startup process runs. No test compiles the engine: `warm_up` is substituted."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext

import numba
import pytest
from django.http import HttpResponse
from django.urls import path
from numba.core import event

from hyphsite import jobs, urls
from hyphsite.jobs.attempt import claim_job
from hyphsite.jobs.tasks import CURRENT_ATTEMPT
from hyphsite.server import startup
from hyphsite.server.startup import STATUS, Stage
from patterns.engine import warmup
from tests.hyphsite import tasks
from tests.installations import fetch_url, wait_until

HTML = {"Accept": "text/html"}
# It compiles one small kernel, and then blocks until the test creates the file GATE.
SUBSTITUTION_SCRIPT = """
import os, pathlib, time
from patterns.engine import kernels, warmup

def warm_up():
    kernels.to_codes(b"a")
    gate = pathlib.Path(os.environ["GATE"])
    gate.with_suffix(".pid").write_text(str(os.getpid()))
    while not gate.exists():
        time.sleep(0.02)

warmup.warm_up = warm_up
"""


def engine_view(request):
    return HttpResponse(f"The result is {numba.njit(lambda: 42)()}")


urlpatterns = [path("engine/", engine_view), *urls.urlpatterns]


@pytest.fixture
def compiling(settings, monkeypatch):
    """Put this process into the state of a server's child while the engine is compiled."""
    settings.ROOT_URLCONF = __name__
    monkeypatch.setitem(event._registered, "numba:compiler_lock", [])
    warmup.call_before_loading(startup.wait_for_engine)
    STATUS.stage, STATUS.percent = Stage.COMPILING, 40
    yield
    STATUS.stage = Stage.FINISHED


def finish_compiling(seconds=0):
    STATUS.stage = Stage.BUILDING_EXAMPLES


def test_a_page_that_needs_the_engine_says_so_and_reloads_when_it_is_compiled(admin_client, compiling):
    with event.install_recorder("numba:compile") as recorder:
        response = admin_client.get("/engine/", headers=HTML)
    assert (response.status_code, recorder.buffer) == (503, [])
    poll_url = "/startup/?reload_stage=BUILDING_EXAMPLES"
    assert "Waiting for the engine" in response.text and poll_url in response.text

    STATUS.percent = 70
    notice = admin_client.get(poll_url).text
    assert 'value="70"' in notice and poll_url in notice
    finish_compiling()
    assert admin_client.get(poll_url).headers["HX-Refresh"] == "true"
    assert admin_client.get("/engine/", headers=HTML).text == "The result is 42"


@pytest.mark.parametrize(("method", "headers"), [("post", HTML), ("get", {})], ids=["form", "script"])
def test_a_request_that_cannot_be_reloaded_blocks(admin_client, compiling, monkeypatch, method, headers):
    monkeypatch.setattr("time.sleep", finish_compiling)
    assert getattr(admin_client, method)("/engine/", headers=headers).text == "The result is 42"
    assert STATUS.stage == Stage.BUILDING_EXAMPLES


def test_only_the_list_of_projects_reloads_when_the_examples_are_built(admin_client, compiling):
    finish_compiling()
    assert '/startup/?reload_stage="' in admin_client.get("/account/").text
    page = admin_client.get("/").text
    assert "Building the example projects" in page and "/startup/?reload_stage=FINISHED" in page

    STATUS.stage = Stage.FINISHED
    assert "HX-Refresh" in admin_client.get("/startup/?reload_stage=FINISHED").headers
    for query in "", "reload_stage=invalid":
        response = admin_client.get(f"/startup/?{query}")
        assert not response.text.strip() and "HX-Refresh" not in response.headers
    assert "/startup/" not in admin_client.get("/").text


@pytest.mark.parametrize("is_cancelled", [False, True])
def test_a_job_reports_that_it_waits_and_can_be_cancelled(db, compiling, monkeypatch, is_cancelled):
    attempt = claim_job(jobs.enqueue(tasks.square, {"n": 2}, title="Test").pk)
    attempt.progress, reports = ("Reading", 0.1), []

    def sleep(seconds):
        reports.append(attempt.progress)
        attempt.must_stop = is_cancelled
        if not is_cancelled:
            finish_compiling()

    monkeypatch.setattr("time.sleep", sleep)
    token = CURRENT_ATTEMPT.set(attempt)
    with pytest.raises(jobs.Cancelled) if is_cancelled else nullcontext():
        assert numba.njit(lambda: 42)() == 42
        assert attempt.progress == ("Reading", 0.1)
    CURRENT_ATTEMPT.reset(token)
    assert reports == [("Waiting until the engine is compiled", 0.4)]


def test_two_startup_processes_do_not_compile_into_one_cache_at_once(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    second_lock = startup.lock_kernel_cache()
    with ThreadPoolExecutor() as pool:
        with startup.lock_kernel_cache():
            future = pool.submit(second_lock.__enter__)
            with pytest.raises(TimeoutError):
                future.result(0.05)
        future.result()
    second_lock.__exit__(None, None, None)


@pytest.mark.parametrize("is_killed", [False, True])
@pytest.mark.database_independent
def test_the_site_answers_while_the_engine_is_compiled(migrated_site, tmp_path, is_killed):
    site, gate = migrated_site(), tmp_path / "gate"
    site.environment |= {"NUMBA_CACHE_DIR": str(tmp_path / "cache"), "GATE": str(gate)}
    site.startup_code = SUBSTITUTION_SCRIPT
    server, pid_file = site.serve("--workers=0", "--web=1"), gate.with_suffix(".pid")
    pid = int(wait_until(lambda: pid_file.exists() and pid_file.read_text()))
    assert b"Compiling the hyphenation engine" in fetch_url(server.url).read()

    if is_killed:
        os.kill(pid, signal.SIGKILL)
    else:
        gate.touch()
    expected_line = "will be compiled on demand" if is_killed else "the engine is compiled"
    wait_until(lambda: expected_line in server.log.read_text())
    wait_until(lambda: b"Compiling" not in fetch_url(server.url).read())
    assert "starting it again" not in server.log.read_text()
