"""The loop's background jobs. They import the engine lazily, so that pages do not load it."""

from typing import Any

from django.contrib.auth.models import User
from django.urls import reverse
from django.utils.translation import gettext as _
from msgspec import convert

from hyphsite import jobs
from hyphsite.jobs.models import Job
from hyphsite.jobs.tasks import get_task_name
from patterns.engine.recipe import build_profile
from patterns.training.freshness import StaleReason, assess_freshness
from patterns.training.pattern_sets import import_bundled_patterns
from wordlists.formats.options import AmbiguousInputError, ReadOptions
from wordlists.importing.parsed_file import read_file
from wordlists.importing.settings import ImportSettings
from wordlists.models import Project, Upload, WordList
from wordlists.projects.lists import build_list


def start_round(project: Project, user: User, *, from_scratch: bool = False) -> Job:
    """Return the active retraining job of `project`, or enqueue one for `user`, with `from_scratch`."""
    active_job = (
        Job.objects.active().filter(scope=project.scope, task_name=get_task_name(retrain_project)).first()
    )
    params = {"project_id": project.pk, "author_id": user.pk, "from_scratch": from_scratch}
    return active_job or jobs.enqueue(
        retrain_project, params, title=_("Retraining"), scope=project.scope, user=user
    )


@jobs.task("loop.retrain_project", queue_name="long", repeatable=True)
def retrain_project(
    project_id: int, author_id: int | None, profile: list[Any] | None = None, from_scratch: bool = False
) -> dict[str, Any]:
    """Run a round. `profile`, a name and its levels, overrides the project's recipe. See `run_round`.

    `start_round` returns this job while it is active, so it runs another round if the manual edits or the
    base file have changed meanwhile.
    """
    from patterns.loop.rounds import build_job_result, run_round

    project, author = Project.objects.get(pk=project_id), User.objects.filter(pk=author_id or 0).first()
    named_profile = (profile[0], build_profile(profile[1])) if profile else None
    while True:
        round_ = run_round(project, author, named_profile, from_scratch=from_scratch)
        reasons = set(assess_freshness(round_.pattern_set).reasons)
        if profile or not reasons & {StaleReason.BASE_FILE, StaleReason.EDITS}:
            return build_job_result(round_)


@jobs.task("loop.pin_list", queue_name="long", repeatable=True)
def pin_list(list_id: int, author_id: int, choice: str) -> dict[str, Any]:
    """Pin the list `list_id` to `choice`: the id of a pattern set, or the tag of a bundled language."""
    from patterns.loop.prediction import pin_word_list

    word_list = WordList.objects.get(pk=list_id)
    project = word_list.project
    pattern_set = (
        project.pattern_sets.get(pk=choice)
        if choice.isdigit()
        else import_bundled_patterns(project, choice)[0]
    )
    pin_word_list(word_list, pattern_set, User.objects.get(pk=author_id))
    return {
        "url": word_list.get_absolute_url(),
        "message": _("Pinned to “%(name)s”.") % {"name": pattern_set},
    }


@jobs.task("loop.start_list", queue_name="long", repeatable=True)
def start_list(
    project_id: int, author_id: int, upload_id: int | None, answers: dict[str, str]
) -> dict[str, Any]:
    """Create a list from the upload `upload_id` or the language's frequent words, and run a round.

    `answers` has the form's fields, and the read options from answered questions about the file. If the file
    raises another question, nothing changes and the result describes the question.
    """
    from patterns.loop.bootstrap import bootstrap_language, load_frequent_words

    project, tag = Project.objects.get(pk=project_id), answers["language"]
    patterns = project.pattern_sets.get(pk=tag) if tag.isdigit() else tag
    tag = tag if isinstance(patterns, str) else ""
    if upload_id:
        upload = Upload.objects.get(pk=upload_id)
        read_options = answers | {"language": project.language or tag}
        try:
            file = read_file(upload.data, upload.name, convert(read_options, ReadOptions, strict=False))
        except AmbiguousInputError as question:
            return {
                "url": reverse("start", args=[project.slug], query={"upload": upload_id}),
                "message": _("Nothing has changed yet. There is a question about this file."),
                "question": str(question),
                "option": question.option,
                "answers": list(question.choices.items()),
                "needs_file": bool(question.file_option),
            }
        settings = ImportSettings(citation=answers["citation"], licence=answers["licence"])
    else:
        file, settings = load_frequent_words(tag or project.language)
    # An interrupted attempt may have completed the import. Repeating it changes nothing.
    existing_list = project.lists.filter(name=answers["name"], changes__source__sha256=file.sha256).first()
    word_list = existing_list or build_list(project, answers["name"])
    bootstrap_language(word_list, patterns, file, settings, User.objects.get(pk=author_id))
    Upload.objects.filter(pk=upload_id or 0).delete()
    return {"url": project.get_absolute_url()}
