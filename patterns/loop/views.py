"""Views for the project overview, Retrain, a round, starting a language and pinning a list."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from hyphsite.forms import catch_input_errors
from hyphsite.jobs import Json
from hyphsite.jobs.models import Job, JobState
from hyphsite.jobs.tasks import get_task_name
from patterns.formats.bundled import find_language, list_languages
from patterns.loop import tasks
from patterns.loop.progress import load_progress
from patterns.loop.status import build_trend, load_project_status
from patterns.models import Round
from patterns.training.base_file import get_base_file_set, has_training_data, list_changed_lines
from patterns.training.pattern_sets import delete_pin, get_pinned_set, query_pattern_sets
from wordlists.models import AnalysisTopic, Project, Queue, Role, Upload, WordList
from wordlists.projects.lists import build_list
from wordlists.projects.web import ProjectRequest, parse_int_or_404, require_role, start_job
from wordlists.review.desk.views import json_view
from wordlists.store import analyses

UNPINNED, KEEP_PREDICTIONS = "", "keep"

PLOTTED_ROUND_COUNT = 30


class StartLanguageForm(forms.Form):
    """Chooses the existing patterns and the word list from which to bootstrap a language."""

    language = forms.ChoiceField(
        label=gettext_lazy("Existing patterns"),
        required=False,
        help_text=gettext_lazy("A file that you have imported, or those that LibreOffice ships."),
    )
    name = forms.CharField(
        label=gettext_lazy("Name of the list"), max_length=100, initial=gettext_lazy("frequent words")
    )
    file = forms.FileField(
        label=gettext_lazy("Word list"),
        required=False,
        help_text=gettext_lazy(
            "Running text, bare words or a frequency list. "
            "Without one, the list gets the language’s 50,000 most frequent words."
        ),
    )
    encoding = forms.CharField(
        label=gettext_lazy("Encoding of your word list"), max_length=40, initial="utf-8", required=False
    )
    citation = forms.CharField(
        label=gettext_lazy("Source of your word list"), max_length=1000, required=False
    )
    licence = forms.CharField(label=gettext_lazy("Licence of your word list"), max_length=200, required=False)

    def __init__(self, project: Project, data: Any, files: Any) -> None:
        language = find_language(project.language) if project.language else None
        base_file = get_base_file_set(project)
        super().__init__(
            data, files, initial={"language": base_file.pk if base_file else language and language.tag}
        )
        self.project = project
        self.fields["language"].choices = [  # type: ignore[attr-defined]
            ("", _("None: learn them from my decisions")),
            *query_pattern_sets(project).filter(imported=True).values_list("pk", "name"),
            *list_languages(),
        ]

    def clean(self) -> None:
        if not (self.cleaned_data.get("language") or self.cleaned_data.get("file") or self.project.language):
            raise forms.ValidationError(
                _("Choose a word list, or give the project a language tag under Settings.")
            )

    def clean_name(self) -> str:
        name: str = self.cleaned_data["name"]
        with catch_input_errors(self, "name"):
            build_list(self.project, name)
        return name


class PinForm(forms.Form):
    """Chooses what hyphenates a list: a set's id, a language tag, UNPINNED or KEEP_PREDICTIONS."""

    patterns = forms.ChoiceField(
        label=gettext_lazy("Hyphenate its bare and predicted words with"), required=False
    )

    def __init__(self, project: Project, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.fields["patterns"].choices = [  # type: ignore[attr-defined]
            (UNPINNED, _("What each round learns (not pinned)")),
            (KEEP_PREDICTIONS, _("Nothing: keep the predictions that it has")),
            (_("This project's patterns"), list(query_pattern_sets(project).values_list("pk", "name"))),
            (_("Existing patterns, from LibreOffice"), list(list_languages())),
        ]


def _list_nonempty_queues(counts: dict[str, int]) -> list[tuple[Queue, int]]:
    return [(queue, counts[queue]) for queue in Queue if counts.get(queue)]


def _list_visible_jobs(project: Project, *, include_failed: bool) -> list[Job]:
    """Return the active jobs of `project` and, with `include_failed`, the latest job if it failed.

    That failure may have happened while nobody was watching the job's page.
    """
    jobs = Job.objects.filter(scope=project.scope).order_by("pk")
    latest_job = jobs.last() if include_failed else None
    return [*jobs.active(), *([latest_job] if latest_job and latest_job.state == JobState.FAILED else [])]


@require_role(Role.VIEWER)
def overview(request: ProjectRequest, project: Project) -> HttpResponse:
    """Show the project's status, queues, trends and active jobs."""
    status = load_project_status(project)
    rounds = list(project.rounds.values_list("number", "queues")[:PLOTTED_ROUND_COUNT])[::-1]
    scores = status.round.comparable if status.round else []
    bad_title = _("Bad breaks on today’s held-out words")
    missed_title = _("Missed breaks on today’s held-out words")
    if status.round and status.round.held_out and status.round.held_out.seen_by:
        bad_title = _("Bad breaks on today’s test words, not held out")
        missed_title = _("Missed breaks on today’s test words, not held out")
    trends = [
        build_trend(_("Open review items"), {number: sum(queues.values()) for number, queues in rounds}),
        build_trend(bad_title, {score.round_number: score.bad for score in scores}),
        build_trend(missed_title, {score.round_number: score.missed for score in scores}),
    ]
    context = {
        "status": status,
        "queues": _list_nonempty_queues(status.queue_counts),
        "lists": project.lists,
        "trends": [trend for trend in trends if len(trend.points) > 1],
        "jobs": _list_visible_jobs(project, include_failed=request.is_maintainer),
    }
    return render(request, "loop/overview.html", context)


@json_view(dict)
def refresh_desk_stream(request: ProjectRequest, project: Project, payload: Json) -> Json:
    """Refresh the stream. The desk requests this after each decision, and continues without waiting."""
    from patterns.loop.stream import refresh_for_desk

    return {**refresh_for_desk(project, request.user)._asdict(), "progress": load_progress(project).summary}


@require_role(Role.MAINTAINER)
@require_POST
def retrain(request: ProjectRequest, project: Project) -> HttpResponse:
    """Start a round, unless one is active, and redirect to its job."""
    job = tasks.start_round(project, request.user, from_scratch="from_scratch" in request.POST)
    return redirect("job", project.slug, job.pk)


@require_role(Role.VIEWER)
def round_page(request: ProjectRequest, project: Project, number: int) -> HttpResponse:
    """Show the round `number`, with the changed lines of its file if it is a patch round."""
    round_ = get_object_or_404(Round, project=project, number=number)
    context: dict[str, Any] = {
        "round": round_,
        "previous_round": project.rounds.filter(number__lt=number).first(),
        "exception_count": len(round_.pattern_set.exceptions.split()),
        "queues": _list_nonempty_queues(round_.queues),
    }
    if not round_.is_patch:
        return render(request, "loop/round.html", context)
    context |= {
        "analysis": analyses.find_analysis(project, AnalysisTopic.CORRECTION, number),
        "changed_lines": list_changed_lines(round_.pattern_set),
    }
    return render(request, "loop/patch_round.html", context)


@require_role(Role.MAINTAINER)
def start_language(request: ProjectRequest, project: Project) -> HttpResponse:
    """Show the form that bootstraps a language, and start its job."""
    if "upload" in request.GET:
        return _handle_format_question(request, project, parse_int_or_404(request.GET["upload"]))
    form = StartLanguageForm(project, request.POST or None, request.FILES or None)
    if not form.is_valid():
        base_file = get_base_file_set(project)
        context = {
            "form": form,
            "base_file": base_file,
            "has_training_data": has_training_data(project, base_file),
        }
        return render(request, "loop/start.html", context)
    file = form.cleaned_data.pop("file")
    params = {
        "project_id": project.pk,
        "author_id": request.user.pk,
        "upload_id": Upload.create_from_bytes(project, file.name, file.read()).pk if file else None,
        "answers": form.cleaned_data,
    }
    title = _("Starting “%(name)s”") % {"name": form.cleaned_data["name"]}
    return start_job(request, tasks.start_list, params, title)


def _handle_format_question(request: ProjectRequest, project: Project, upload_id: int) -> HttpResponse:
    """Ask the question of the last job that could not parse the upload `upload_id`.

    An answer restarts that job.
    """
    job = Job.objects.filter(
        scope=project.scope, task_name=get_task_name(tasks.start_list), params__upload_id=upload_id
    ).last()
    if not job:
        raise Http404
    if "question" not in job.result:  # It has been answered.
        return redirect("job", project.slug, job.pk)
    upload = get_object_or_404(Upload, pk=upload_id)
    if (answer := request.POST.get("answer")) not in dict(job.result["answers"]):
        return render(request, "loop/start_question.html", {"file": upload, **job.result})
    answers = job.params["answers"] | {job.result["option"]: answer}
    params = job.params | {"author_id": request.user.pk, "answers": answers}
    return start_job(request, tasks.start_list, params, job.title)


@require_role(Role.MAINTAINER)
def pin_list(request: ProjectRequest, project: Project, word_list: WordList) -> HttpResponse:
    """Show the form that pins or unpins `word_list`. Pinning starts a job."""
    pinned_set = get_pinned_set(word_list)
    initial_choice = pinned_set.pk if pinned_set else KEEP_PREDICTIONS if word_list.pinned else UNPINNED
    form = PinForm(project, request.POST or None, initial={"patterns": initial_choice})
    if not form.is_valid():
        return render(request, "loop/pin.html", {"form": form, "word_list": word_list})
    choice = form.cleaned_data["patterns"]
    if choice in (UNPINNED, KEEP_PREDICTIONS):
        delete_pin(word_list, keep_predictions=choice == KEEP_PREDICTIONS)
        messages.success(request, _("Saved. The next round uses these settings."))
        return redirect("list_settings", project.slug, word_list.slug)
    params = {"list_id": word_list.pk, "author_id": request.user.pk, "choice": choice}
    title = _("Hyphenating %(list)s") % {"list": word_list.name}
    return start_job(request, tasks.pin_list, params, title)
