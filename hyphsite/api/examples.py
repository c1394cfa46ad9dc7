"""Examples for the API reference. They use the reader's own project, so that they work as shown."""

from typing import Any

from django.contrib.auth.models import User

from hyphsite.jobs.models import Job
from wordlists import store
from wordlists.core.entries import HYPHENATED_STATUSES
from wordlists.models import Project


def build_examples(user: User) -> dict[str, object]:
    """Return examples for `user`, by path parameter or, for a request body, by the route's summary.

    A parameter for which the project has no value gets no example.
    """
    projects = Project.objects.exclude_deleted().filter_accessible(user)
    # A project that has had a round has a value for every parameter.
    project = projects.filter(rounds__isnull=False).first() or projects.first()
    if project is None:
        return {}
    examples: dict[str, object] = {"project": project.slug, "set_id": "latest"}
    for word_list in project.lists:
        examples.setdefault("word_list", word_list.slug)
        if entry := next(store.iter_entries(word_list, statuses=HYPHENATED_STATUSES), None):
            decision = {"word": entry.spelling, "readings": [entry.text]}
            examples |= {
                "word_list": word_list.slug,
                "word": entry.spelling,
                "Decide": {"decisions": [decision]},
            }
            break
    if round_ := project.rounds.first():
        examples["number"] = round_.number
    # A finished job, so that trying out "cancel" stops nothing.
    if job := Job.objects.filter(scope=project.scope).exclude(finished=None).last():
        examples["job_id"] = job.pk
    return examples


def add_examples(schema: dict[str, Any], user: User) -> dict[str, Any]:
    """Add the examples for `user` to the OpenAPI `schema`, in place, and return it."""
    examples = build_examples(user)
    for operations in schema["paths"].values():
        for operation in operations.values():
            for parameter in operation["parameters"]:
                if parameter["in"] == "path" and parameter["name"] in examples:
                    parameter["example"] = examples[parameter["name"]]
            if body := examples.get(operation["summary"]):
                operation["requestBody"]["content"]["application/json"]["example"] = body
    return schema
