"""Jobs and queue messages are stored by name, so another process or release must find their functions."""

import ast
import json
from collections import Counter

import pytest
from django.conf import settings
from huey.registry import Message

from hyphsite import jobs
from hyphsite.jobs.broker import get_huey_task
from hyphsite.jobs.queue import build_job
from hyphsite.jobs.tasks import get_task_name, load_task
from tests.hyphsite import tasks
from tests.installations import ROOT

LOAD_TASKS_SCRIPT = """
import json
from hyphsite.jobs.tasks import load_task
functions = [load_task(name).function for name in {names!r}]
print(json.dumps([[function.__module__, function.__name__] for function in functions]))"""


def iter_declared_tasks():
    """Yield the task name, module name and function name of each `task` decorator in the source."""
    for package in "hyphsite", "wordlists", "patterns":
        for path in (ROOT / package).rglob("*.py"):
            module_name = ".".join(path.relative_to(ROOT).with_suffix("").parts)
            for node in ast.walk(ast.parse(path.read_bytes())):
                for decorator in getattr(node, "decorator_list", ()):
                    if (
                        isinstance(decorator, ast.Call)
                        and ast.unparse(decorator.func).split(".")[-1] == "task"
                    ):
                        yield decorator.args[0].value, module_name, node.name


@pytest.fixture(scope="module")
def declared_tasks():
    declarations = list(iter_declared_tasks())
    assert declarations
    return declarations


@pytest.mark.slow
def test_task_names_are_unique(declared_tasks):
    name_counts = Counter(name for name, _module, _function in declared_tasks)
    assert [name for name, count in name_counts.items() if count > 1] == []


def test_the_setting_lists_exactly_the_modules_that_have_tasks(declared_tasks):
    assert {module for _name, module, _function in declared_tasks} == set(settings.TASK_MODULES)


@pytest.mark.database_independent
def test_a_fresh_process_loads_every_task_by_its_name(declared_tasks, new_site):
    script = LOAD_TASKS_SCRIPT.format(names=[name for name, _module, _function in declared_tasks])
    expected = [[module, function] for _name, module, function in declared_tasks]
    assert json.loads(new_site().run_python(script)) == expected


def test_a_duplicate_name_is_rejected():
    with pytest.raises(ValueError, match="already registered"):
        jobs.task("tests.square", queue_name="short")(dict)
    assert load_task("tests.square").function is tasks.square


def test_an_unknown_task_raises_a_lookup_error():
    with pytest.raises(LookupError, match=r"tests\.missing"):
        load_task("tests.missing")
    with pytest.raises(LookupError, match="not registered"):
        get_task_name(tasks.create_group)


def test_a_message_queued_by_an_earlier_release_runs_its_job(transactional_db):
    job = build_job(tasks.square, {"n": 3})
    job.save()
    queue = get_huey_task(job.queue_name).huey
    message = Message("message-id", "hyphsite.jobs.broker.work_on", args=(job.pk,), kwargs={})
    queue.deserialize_task(queue.serializer.serialize(message)).execute()
    job.refresh_from_db()
    assert job.result == {"square": 9}
