"""The pages of review: the list of queues, the desk, and a queue as a table or a file."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import msgspec
from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from hyphsite.errors import InputError
from hyphsite.forms import catch_input_errors, require_valid
from wordlists.core.text.expressions import build_regex_search
from wordlists.models import NAMED_QUEUES, ListUse, Project, Queue, QueueState, ReviewItem, Role
from wordlists.projects.web import (
    ProjectRequest,
    build_download_response,
    compute_form_token,
    flash_input_errors,
    redirect_back,
    require_role,
    start_job,
)
from wordlists.review import leases, spreadsheets, submissions
from wordlists.review.decisions.verdicts import DecisionResult
from wordlists.review.items.lifecycle import MAX_QUEUE_SIZE
from wordlists.review.items.queries import (
    QUEUE_DESCRIPTIONS,
    QueueFilter,
    count_agreements,
    count_open_items,
    count_undecided,
    find_open_items,
)
from wordlists.review.spreadsheets import save_sheet_decisions

PAGE_SIZE = 100
DOWNLOAD_FORMATS: dict[str, tuple[Callable[[Iterable[ReviewItem]], str | bytes], str]] = {
    "xlsx": (spreadsheets.render_xlsx, "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"),
    "csv": (spreadsheets.render_csv, "text/csv; charset=utf-8"),
    "wlh": (spreadsheets.render_word_list, "text/plain; charset=utf-8"),
}
# A heading and an explanation for each result of a sheet's row. Those that need attention come first.
RESULT_DESCRIPTIONS = {
    DecisionResult.STALE: (
        gettext_lazy("Not saved"),
        gettext_lazy("These words have changed since the download. Open each one and decide it again."),
    ),
    DecisionResult.DISCUSSED: (
        gettext_lazy("In the discussion"),
        gettext_lazy("A colleague disagrees or has asked. The hyphenation is shown in each word’s thread."),
    ),
    DecisionResult.WAITING: (gettext_lazy("Waiting for a second person"), ""),
    DecisionResult.SAVED: (gettext_lazy("Saved"), ""),
    DecisionResult.ALREADY: (gettext_lazy("Already decided the same way"), ""),
    DecisionResult.REPEATED: (
        gettext_lazy("The same as in an earlier upload"),
        gettext_lazy("These rows were not counted again."),
    ),
}


class QueueFilterForm(forms.Form):
    """The filters of a queue's pages."""

    expression = forms.CharField(label=gettext_lazy("Letters or expression"), required=False, max_length=200)
    frequency = forms.IntegerField(
        label=gettext_lazy("Frequency at least"), required=False, min_value=0, max_value=10**15
    )

    def __init__(self, project: Project, data: Any) -> None:
        super().__init__(data)
        self.language = project.language
        for name, label, choices in (
            ("word_list", _("List"), project.lists.exclude(use=ListUse.LEXICON)),
            ("source", _("Source"), project.sources.order_by("pk")),
        ):
            self.fields[name] = forms.ModelChoiceField(
                choices, label=label, required=False, empty_label=_("any")
            )

    def clean_expression(self) -> str:
        expression: str = self.cleaned_data["expression"]
        with catch_input_errors(self, "expression"):
            build_regex_search(expression, self.language)
        return expression

    @property
    def queue_filter(self) -> QueueFilter:
        require_valid(self)
        return QueueFilter(**self.cleaned_data)


class QueueSummary(NamedTuple):
    """A queue's name and counts, for display."""

    name: str
    label: str
    description: str
    open_count: int
    candidate_count: int  # found by the last round, if more than MAX_QUEUE_SIZE; otherwise 0


def summarise_queues(project: Project) -> list[QueueSummary]:
    """Return a summary of each named queue."""
    counts = count_open_items(project)
    candidate_counts = QueueState.objects.get(project=project).candidate_counts or {}
    overflow_counts = {name: count for name, count in candidate_counts.items() if count > MAX_QUEUE_SIZE}
    return [_build_summary(queue, counts[queue], overflow_counts.get(queue, 0)) for queue in NAMED_QUEUES]


def _build_summary(queue: Queue, open_count: int = 0, candidate_count: int = 0) -> QueueSummary:
    return QueueSummary(
        queue.value, str(queue.label), str(QUEUE_DESCRIPTIONS[queue]), open_count, candidate_count
    )


def get_queue_or_404(queue: str) -> str:
    if queue not in Queue.values:
        raise Http404
    return queue


def find_filtered_items(request: ProjectRequest, project: Project, queue: str) -> QuerySet[ReviewItem]:
    """Return the open items of `queue` that match the request's filters.

    Raise InputError if the filters are invalid.
    """
    return find_open_items(
        project, get_queue_or_404(queue), QueueFilterForm(project, request.GET).queue_filter
    )


def build_queue_context(request: ProjectRequest, project: Project, queue: str) -> dict[str, Any]:
    """Return the template context that all pages of `queue` share."""
    queues = [_build_summary(Queue.NEXT), *summarise_queues(project)]
    form = QueueFilterForm(project, request.GET)
    query = request.GET.copy()
    query.pop("page", None)
    return {
        "project": project,
        "queues": queues,
        "queue": next(summary for summary in queues if summary.name == get_queue_or_404(queue)),
        "max_queue_size": MAX_QUEUE_SIZE,
        "form": form,
        "query": f"?{query.urlencode()}" if form.has_changed() else "",
    }


@require_role(Role.VIEWER)
@never_cache
def desk(request: ProjectRequest, project: Project, queue: str) -> HttpResponse:
    """Show the desk, or redirect to the queue's table if the user may not decide its words."""
    context = build_queue_context(request, project, queue)
    if not (request.is_maintainer if queue == Queue.DISCUSSION else request.is_linguist):
        return redirect("queue_words", project.slug, queue)
    return render(request, "review/desk.html", context)


@require_role(Role.VIEWER, post_role=Role.LINGUIST)
@never_cache
def queue_list(request: ProjectRequest, project: Project) -> HttpResponse:
    """List the queues. A POST makes the reviewer's skipped words available again."""
    if request.method == "POST":
        leases.unskip_words(project, request.user)
        return redirect("queues", project.slug)
    is_enabled_by_queue = {
        Queue.EDGES.value: project.whole_syllables,
        Queue.REPORTED.value: project.takes_reports,
        Queue.CHANGED.value: False,
    }
    visible_queues = [
        summary
        for summary in summarise_queues(project)
        if summary.open_count or is_enabled_by_queue.get(summary.name, True)
    ]
    agreed_count, compared_count = count_agreements(project)
    unavailable = leases.find_unavailable_keys(project, request.user)
    has_undecided = count_undecided(project) > len(unavailable.keys)
    open_keys = project.review_items.filter(is_open=True).values("key").distinct()
    context = {
        "project": project,
        "queues": visible_queues,
        "start_queue": Queue.NEXT if has_undecided else leases.find_next_queue(project, unavailable),
        "has_open_items": any(queue.open_count for queue in visible_queues),
        "has_round": QueueState.objects.filter(project=project, candidate_counts__isnull=False).exists(),
        "max_queue_size": MAX_QUEUE_SIZE,
        "held_count": open_keys.filter(key__in=unavailable.held).count(),
        "skipped_count": open_keys.filter(key__in=unavailable.skipped).count(),
        "own_pending_count": project.votes.pending().filter(submission__author=request.user).count(),
        "pending_count": project.votes.pending().values("key").distinct().count(),
        "compared_count": compared_count,
        "agreement": agreed_count / max(compared_count, 1),
    }
    return render(request, "review/queues.html", context)


@require_role(Role.VIEWER)
@never_cache
def queue_words(request: ProjectRequest, project: Project, queue: str) -> HttpResponse:
    """Show a queue as a table."""
    context = build_queue_context(request, project, queue)
    try:
        items = find_filtered_items(request, project, queue)
        context["page"] = Paginator(items, PAGE_SIZE).get_page(request.GET.get("page"))
    except InputError as error:
        context["filter_error"] = str(error)
    return render(request, "review/words.html", context)


@require_role(Role.VIEWER)
def download(request: ProjectRequest, project: Project, queue: str, extension: str) -> HttpResponse:
    """Send a queue as a file in the format `extension`."""
    if extension not in DOWNLOAD_FORMATS:
        raise Http404
    render_file, media_type = DOWNLOAD_FORMATS[extension]
    with flash_input_errors(request):
        data = render_file(find_filtered_items(request, project, queue))
        return build_download_response(f"{project.slug}-{queue}.{extension}", data, media_type)
    return redirect("queue_words", project.slug, queue)


@require_role(Role.LINGUIST)
@require_POST
def upload(request: ProjectRequest, project: Project, queue: str) -> HttpResponse:
    """Validate an uploaded spreadsheet, and start the job that saves its decisions."""
    try:
        if not (file := request.FILES.get("file")):
            raise InputError(_("Choose a file."))
        data, encoding = file.read(spreadsheets.MAX_FILE_BYTES + 1), request.POST.get("encoding", "").strip()
        decisions = spreadsheets.read_decisions(
            project, get_queue_or_404(queue), data, encoding, all_checked="all_checked" in request.POST
        )
    except InputError as error:
        messages.error(request, _("Nothing was saved. %(error)s") % {"error": error})
        return redirect("queue_words", project.slug, get_queue_or_404(queue))
    title = _("Decisions from %(file)s") % {"file": str(file.name)[-100:]}
    params = {
        "project_id": project.pk,
        "author_id": request.user.pk,
        "decisions": msgspec.to_builtins(decisions),
        "note": title,
        "queue": queue,
        "token": compute_form_token(request, data),
    }
    return start_job(request, save_sheet_decisions, params, title)


@require_role(Role.VIEWER)
@require_safe
def sheet_result(request: ProjectRequest, project: Project, submission_id: int) -> HttpResponse:
    """Show the result of each row of an uploaded spreadsheet."""
    sheet = get_object_or_404(project.submissions.exclude(sheet=""), pk=submission_id)
    keys_by_result = {
        result: [key for key, key_result in sheet.results.items() if key_result == result]
        for result in RESULT_DESCRIPTIONS
    }
    results = [
        (*RESULT_DESCRIPTIONS[result], sorted(keys)) for result, keys in keys_by_result.items() if keys
    ]
    context = {"project": project, "sheet": sheet, "results": results, "queue": Queue(sheet.sheet)}
    return render(request, "review/sheet_result.html", context)


@require_role(Role.LINGUIST)
@require_POST
def send_words(request: ProjectRequest, project: Project) -> HttpResponse:
    """Send the posted words for review."""
    with flash_input_errors(request):
        words, note = request.POST.getlist("word"), request.POST.get("note", "")
        add_sent_message(request, submissions.send_for_review(project, request.user, words, note))
    return redirect_back(request, "queue", project.slug, Queue.SENT)


def add_sent_message(request: ProjectRequest, count: int) -> None:
    """Tell the user that `count` words were sent for review."""
    template = ngettext("%(count)s word was sent for review.", "%(count)s words were sent for review.", count)
    messages.success(request, template % {"count": f"{count:,}"})
