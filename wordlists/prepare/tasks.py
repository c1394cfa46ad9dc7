"""The background jobs of the Prepare pages."""

from functools import partial

import msgspec
from django.contrib.auth.models import User
from django.db import transaction
from django.urls import reverse
from django.utils.translation import gettext as _

from hyphsite import jobs
from hyphsite.errors import InputError
from hyphsite.jobs import Json
from wordlists import store
from wordlists.models import Analysis, AnalysisTopic, Preparation, WordList
from wordlists.prepare import runner
from wordlists.prepare.comparison import compare_lists
from wordlists.prepare.context import PreparationReport
from wordlists.prepare.health import compute_health_report
from wordlists.store import analyses


@jobs.task("prepare.run_preparation", queue_name="short")
def run_preparation(
    preparation_id: int, author_id: int, publish: bool, seen_revision: int | None = None, note: str = ""
) -> Json:
    """Apply the preparation `preparation_id` if `publish` is true, and otherwise preview it with `note`.

    `seen_revision` is the revision of the preview that the author read. If the lists have changed in bulk
    since, a new preview is made instead. An InputError is stored in the report, so that the user can change
    the answers without uploading the file again.
    """
    preparation = Preparation.objects.get(pk=preparation_id)
    result = {"url": preparation.get_absolute_url()}
    if preparation.done:
        return result
    save_result = partial(jobs.confirm_commit, result)
    try:
        if not publish:
            runner.preview_preparation(preparation, note, on_save=save_result)
        elif runner.is_outdated(preparation, seen_revision):
            note = _("Nothing was applied: the lists have changed. This is a new preview.")
            runner.preview_preparation(preparation, note, on_save=save_result)
        else:
            runner.apply_preparation(preparation, User.objects.get(pk=author_id), on_publish=save_result)
    except InputError as error:
        report = msgspec.to_builtins(PreparationReport(error=str(error)))
        Preparation.objects.filter(pk=preparation_id, done=False).update(report=report)
    return result


@jobs.task("prepare.analyse_list", queue_name="short", repeatable=True)
def analyse_list(list_id: int, other_id: int | None) -> Json:
    """Save a comparison of the lists `list_id` and `other_id`, or a health report if `other_id` is None."""
    word_list = WordList.objects.get(pk=list_id)
    other_list = WordList.objects.filter(pk=other_id or 0).first()
    project = word_list.project
    revision = store.get_latest_revision(project)
    list_ids = [word_list.pk, other_list.pk] if other_list else [word_list.pk]
    analysis = Analysis(
        project=project, subject=analyses.format_subject(*list_ids), revision=revision, lists=list_ids
    )
    if other_list:
        analysis.topic = AnalysisTopic.LISTS
        analysis.result = msgspec.to_builtins(compare_lists(word_list, other_list, revision))
        url = reverse("compare_lists", args=[project.slug, word_list.slug, other_list.slug])
    else:
        analysis.topic = AnalysisTopic.HEALTH
        analysis.result = msgspec.to_builtins(compute_health_report(word_list, revision))
        url = reverse("health", args=[project.slug, word_list.slug])
    result = {"url": url}
    with transaction.atomic():
        analyses.save_analysis(analysis)
        jobs.confirm_commit(result)
    return result
