"""Real worker processes, and real `kill -9`."""

import json
import os
import signal

import pytest

from tests.installations import wait_until

ADD_TASKS_SCRIPT = 'from hyphsite import settings; settings.TASK_MODULES.append("tests.hyphsite.tasks")'


def enqueue_job(site, name, **params):
    imports = "from hyphsite import jobs; from tests.hyphsite import tasks"
    return site.run_python(f"{imports}; print(jobs.enqueue(tasks.{name}, {params!r}, title='Test').pk)")


def wait_for_job(site, job_id):
    code = f"""
import json, time
for _ in range(1200):
    if Job.objects.filter(pk={job_id}, finished__isnull=False).exists(): break
    time.sleep(0.05)
print(json.dumps(Job.objects.values("state", "attempt", "result", "error").get(pk={job_id})))"""
    return json.loads(site.run_python(code))


def list_waiting_pids(gate):
    return {int(path.suffix[1:]) for path in gate.parent.glob(f"{gate.name}.*")}


def start_site_with_worker(migrated_site):
    site = migrated_site()
    site.startup_code = ADD_TASKS_SCRIPT
    worker = site.start("worker")
    wait_until(lambda: "Waiting for jobs" in worker.log.read_text(), 600)
    return site


@pytest.mark.smoke
def test_a_killed_job_is_applied_exactly_once(migrated_site, tmp_path):
    site, before, after = start_site_with_worker(migrated_site), tmp_path / "before", tmp_path / "after"
    job_id = enqueue_job(site, "publish_change", before=str(before), after=str(after))
    os.kill(*wait_until(lambda: list_waiting_pids(before)), signal.SIGKILL)
    wait_until(lambda: len(list_waiting_pids(before)) == 2)
    before.touch()
    os.kill(*wait_until(lambda: list_waiting_pids(after)), signal.SIGKILL)

    outcome = wait_for_job(site, job_id)
    assert (outcome["state"], outcome["attempt"]) == ("failed", 2)
    assert site.run_python("print(Group.objects.count())") == "1"


def test_parts_spread_over_the_long_workers_and_leave_short_jobs_free(migrated_site, tmp_path):
    site, gate = start_site_with_worker(migrated_site), tmp_path / "gate"
    job_id = enqueue_job(site, "run_gated_parts", gate=str(gate))
    wait_until(lambda: len(list_waiting_pids(gate)) == 2)
    assert wait_for_job(site, enqueue_job(site, "square", n=5))["result"] == {"square": 25}
    assert all(os.getpriority(os.PRIO_PROCESS, pid) >= 10 for pid in list_waiting_pids(gate))
    gate.touch()
    assert set(wait_for_job(site, job_id)["result"]["pids"]) == list_waiting_pids(gate)

    # Cancelling the parent job frees both workers for the next job.
    second, third = tmp_path / "second", tmp_path / "third"
    job_id = enqueue_job(site, "run_gated_parts", gate=str(second))
    wait_until(lambda: len(list_waiting_pids(second)) == 2)
    site.run_python(f"from hyphsite import jobs; jobs.cancel(Job.objects.get(pk={job_id}))")
    assert wait_for_job(site, job_id)["state"] == "cancelled"
    enqueue_job(site, "run_gated_parts", gate=str(third))
    assert wait_until(lambda: list_waiting_pids(third) == list_waiting_pids(gate))
