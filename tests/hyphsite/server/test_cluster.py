"""Two web servers and two workers that have only PostgreSQL, and perhaps Redis, in common."""

import json
import os
import re
import signal
from contextlib import ExitStack
from http.cookiejar import CookieJar
from urllib.parse import urlencode, urlsplit
from urllib.request import HTTPCookieProcessor, ProxyHandler, Request, build_opener

import psycopg
import pytest
from psycopg.rows import namedtuple_row

from benchmarks import servers
from tests.installations import POSTGRESQL, wait_until
from tests.patterns.lab.helpers import generate_word_text

PASSWORD = "long-enough-to-pass"
IMPORT_FIELDS = {"use": "training", "left": 2, "right": 2, "encoding": "utf-8", "orthography": "reformed"}

# On so few words a job would finish all its parts before another worker polls. This trigger blocks it.
WAIT_FOR_OTHER_WORKER_SQL = """
CREATE FUNCTION wait_for_help() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    WHILE NEW.host = (SELECT host FROM jobs_job WHERE id = NEW.parent_id) AND NOT EXISTS (
        SELECT FROM jobs_job WHERE parent_id = NEW.parent_id AND host <> NEW.host AND state = 'done'
    ) LOOP PERFORM pg_sleep(0.05); END LOOP;
    RETURN NEW;
END $$;
CREATE TRIGGER wait_for_help BEFORE UPDATE OF host ON jobs_job FOR EACH ROW EXECUTE FUNCTION wait_for_help()
"""


class HttpSession:
    """An HTTP client with one session for both servers, as behind a load balancer: cookies ignore ports."""

    def __init__(self):
        self.opener = build_opener(ProxyHandler({}), HTTPCookieProcessor(CookieJar()))

    def open_url(self, url, body=None):
        with self.opener.open(Request(url, body), timeout=60) as response:
            self.path = urlsplit(response.url).path
            return response.read().decode()

    def submit_form(self, url, **fields):
        token = re.search(r'name="csrfmiddlewaretoken" value="(.*?)"', self.open_url(url))[1]
        return self.open_url(url, urlencode({**fields, "csrfmiddlewaretoken": token}, doseq=True).encode())

    def wait_for_job(self, server):
        """Poll `server` until the job whose page is open redirects to its result."""

        def has_left_job_page():
            self.open_url(server.url + self.path)
            return "/jobs/" not in self.path

        wait_until(has_left_job_page)

    def import_words(self, first_server, second_server, name, words):
        fields = {**IMPORT_FIELDS, "name": name}
        self.submit_form(f"{first_server.url}/p/czech/import/", pasted="\n".join(words), **fields)
        self.wait_for_job(second_server)
        self.submit_form(second_server.url + self.path, **fields, **{"import": ""})
        self.wait_for_job(first_server)


@pytest.fixture
def postgresql():
    with ExitStack() as stack:
        yield POSTGRESQL or stack.enter_context(servers.start_postgresql())


def test_four_machines_share_the_work(postgresql, new_site):
    primary_site = new_site(postgresql=postgresql)
    other_sites = [new_site(**primary_site.get_shared_options(), HYPHSITE_LOG="debug") for _ in range(3)]
    workers = [site.start("worker", "--workers=1") for site in other_sites[1:]]
    first, second = (site.serve("--web=1", "--workers=0") for site in (primary_site, other_sites[0]))
    wait_until(
        lambda: all(worker.poll() or "Waiting for jobs" in worker.log.read_text() for worker in workers)
    )
    assert not any(worker.poll() for worker in workers)

    def run_query(statement, *values):
        with psycopg.connect(
            primary_site.environment["DATABASE_URL"], row_factory=namedtuple_row
        ) as connection:
            return connection.execute(statement, values).fetchall()

    def check_worker_logs(task):
        return [bool(re.search(rf"started.*{task}", worker.log.read_text())) for worker in workers]

    # A session is valid on the other server.
    browser, words = HttpSession(), generate_word_text(200).split()
    link = re.search(r"http\S+/welcome/\S+", first.log.read_text())[0]
    browser.submit_form(link, username="maintainer", password1=PASSWORD, password2=PASSWORD)
    browser.submit_form(f"{second.url}/new/", name="Czech", language="cs", left=2, right=2)
    assert browser.path == "/p/czech/"

    browser.import_words(first, second, "main", words)
    assert any(check_worker_logs("Importing"))
    page = browser.open_url(f"{second.url}/p/czech/lists/main/?q={words[0].replace('-', '')}")
    assert words[0].replace("-", "") in re.sub(r"<.*?>|[-·]", "", page)
    exported = browser.submit_form(f"{second.url}/p/czech/lists/main/export/", format="wlh")
    assert sorted(exported.split()) == sorted(words)

    with psycopg.connect(primary_site.environment["DATABASE_URL"]) as connection:
        connection.execute(WAIT_FOR_OTHER_WORKER_SQL)
    (main_list,) = run_query("SELECT id FROM wordlists_wordlist")
    names = ["correctopt", "sizeopt", "base", "wortliste"]
    browser.submit_form(
        f"{first.url}/p/czech/patterns/scores/", lists=main_list.id, names=names, left=2, right=2
    )
    browser.wait_for_job(second)
    assert all(check_worker_logs("score_folds"))

    # The tuning process is suspended once it has distributed trials, so that the test does not race with it.
    browser.submit_form(f"{second.url}/p/czech/patterns/tune/", seconds=120, goal="accurate")
    trials_sql = "SELECT * FROM jobs_job WHERE task_name = 'lab.run_trial' AND state = 'done' AND host <> %s"
    (tuning,) = wait_until(
        lambda: run_query("SELECT * FROM jobs_job WHERE title = 'Tuning' AND state = 'running'")
    )
    remote_trial = wait_until(lambda: run_query(trials_sql, tuning.host))[0]
    os.kill(tuning.pid, signal.SIGSTOP)
    tuning_page = browser.path
    browser.import_words(second, first, "more", ["ko-lo"])
    assert run_query("SELECT state FROM jobs_job WHERE id = %s", tuning.id)[0].state == "running"
    os.kill(tuning.pid, signal.SIGCONT)
    browser.path = tuning_page
    browser.wait_for_job(first)
    (analysis,) = run_query("SELECT result FROM wordlists_analysis WHERE result ? 'trials'")
    assert remote_trial.result in analysis.result["trials"]
    wait_until(lambda: not run_query("SELECT id FROM jobs_job WHERE parent_id IS NOT NULL"))
    assert json.loads(browser.open_url(f"{second.url}/health/"))["ok"]
    assert not any("Traceback" in process.log.read_text() for process in (first, second, *workers))
