"""Views for the Prepare pages: operations, the health report, and the comparison of two lists."""

import msgspec
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from hyphsite.forms import catch_input_errors
from hyphsite.jobs import Json
from wordlists.models import AnalysisTopic, Preparation, Project, Queue, Role, Upload, WordList
from wordlists.prepare.comparison import ListComparison, send_differences
from wordlists.prepare.context import PreparationReport
from wordlists.prepare.forms import TableUploadForm
from wordlists.prepare.health import LONG_WORD_LENGTH, HealthReport
from wordlists.prepare.operations import COMBINE_GROUP, OPERATIONS
from wordlists.prepare.runner import create_preparation
from wordlists.prepare.tasks import analyse_list, run_preparation
from wordlists.projects.web import (
    SETTINGS_EDITED_MESSAGE,
    ProjectRequest,
    flash_input_errors,
    parse_int_or_404,
    require_role,
    start_job,
)
from wordlists.review.views import add_sent_message
from wordlists.store import analyses

PAGE_SIZE = 100


@require_role(Role.MAINTAINER)
def index(request: ProjectRequest, project: Project, word_list: WordList) -> HttpResponse:
    """List the operations, and the latest preparations applied to `word_list`."""
    applied_preparations = (
        word_list.preparations.exclude(change=None).select_related("change").defer("report")
    )
    context = {
        "word_list": word_list,
        "operations": [{"name": name, **operation._asdict()} for name, operation in OPERATIONS.items()],
        "combine_group": COMBINE_GROUP,
        "other_lists": project.lists.exclude(pk=word_list.pk),
        "changes": [preparation.change for preparation in applied_preparations.order_by("-change")[:10]],
    }
    return render(request, "prepare/index.html", context)


@require_role(Role.MAINTAINER)
def new_preparation(
    request: ProjectRequest, project: Project, word_list: WordList, name: str
) -> HttpResponse:
    """Show the form of the operation `name`. A valid POST starts its preview."""
    if not (operation := OPERATIONS.get(name)):
        raise Http404
    data = request.POST if request.method == "POST" else None
    form = operation.form_class(word_list, data)
    upload_form = TableUploadForm(data, request.FILES or None) if operation.needs_file else None
    if form.is_valid() and (not upload_form or upload_form.is_valid()):
        file = upload_form.cleaned_data["file"] if upload_form else None
        upload = Upload.create_from_bytes(project, file.name, file.read()) if file else None
        return _start_preparation(
            request, create_preparation(word_list, name, form.get_answers(), upload), publish=False
        )
    context = {"word_list": word_list, "operation": operation, "form": form, "upload_form": upload_form}
    return render(request, "prepare/preparation.html", context)


@require_role(Role.MAINTAINER)
def preparation_detail(
    request: ProjectRequest, project: Project, word_list: WordList, number: int
) -> HttpResponse:
    """Show the preparation `number`. A POST applies it, or previews it again with the posted answers."""
    preparation = get_object_or_404(word_list.preparations, pk=number)
    operation = OPERATIONS[preparation.operation]
    if request.method != "POST":
        form = operation.form_class(word_list, initial=preparation.answers)
    elif preparation.done:
        return redirect(preparation)
    elif (form := operation.form_class(word_list, request.POST)).is_valid():
        is_unchanged = _drop_empty_answers(form.get_answers()) == _drop_empty_answers(preparation.answers)
        if "apply" in request.POST and is_unchanged:
            return _start_preparation(
                request, preparation, publish=True, seen_revision=parse_int_or_404(request.POST["apply"])
            )
        # Changed answers create a new preparation, so that only what was previewed is ever applied.
        with catch_input_errors(form):
            revised_preparation = create_preparation(
                word_list, preparation.operation, form.get_answers(), preparation.upload
            )
            note = str(SETTINGS_EDITED_MESSAGE) if "apply" in request.POST else ""
            return _start_preparation(request, revised_preparation, publish=False, note=note)
    context = {"word_list": word_list, "operation": operation, "form": form, "preparation": preparation}
    if preparation.report:
        context["report"] = msgspec.convert(preparation.report, PreparationReport)
    return render(request, "prepare/preparation.html", context)


def _drop_empty_answers(answers: Json) -> Json:
    return {name: value for name, value in answers.items() if value}


def _start_preparation(
    request: ProjectRequest, preparation: Preparation, *, publish: bool, **extra_params: object
) -> HttpResponse:
    """Start the job that applies `preparation` if `publish` is true, and otherwise previews it."""
    title = _("%(operation)s: %(list)s") if publish else _("Preview of “%(operation)s”: %(list)s")
    title %= {"operation": OPERATIONS[preparation.operation].label, "list": preparation.word_list}
    params = {
        "preparation_id": preparation.pk,
        "author_id": request.user.pk,
        "publish": publish,
        **extra_params,
    }
    return start_job(request, run_preparation, params, title)


@require_role(Role.VIEWER, post_role=Role.LINGUIST)
def health_page(request: ProjectRequest, project: Project, word_list: WordList) -> HttpResponse:
    """Show the health report of `word_list`. A POST starts the job that computes it."""
    if request.method == "POST":
        return _start_analysis(request, word_list, None, _("Checking %(list)s") % {"list": word_list})
    analysis = analyses.find_analysis(project, AnalysisTopic.HEALTH, word_list.pk)
    context: dict[str, object] = {
        "word_list": word_list,
        "analysis": analysis,
        "long_word_length": LONG_WORD_LENGTH,
    }
    if analysis:
        context["health"] = msgspec.convert(analysis.result, HealthReport)
    return render(request, "prepare/health.html", context)


@require_role(Role.VIEWER, post_role=Role.LINGUIST)
def comparison_page(
    request: ProjectRequest, project: Project, word_list: WordList, slug: str
) -> HttpResponse:
    """Show the comparison of `word_list` with the list `slug`. A POST starts the job that computes it."""
    other_list = get_object_or_404(project.lists.exclude(pk=word_list.pk), slug=slug)
    if request.method == "POST":
        title = _("Comparing %(list)s with %(other)s") % {"list": word_list, "other": other_list}
        return _start_analysis(request, word_list, other_list, title)
    analysis = analyses.find_analysis(project, AnalysisTopic.LISTS, word_list.pk, other_list.pk)
    context: dict[str, object] = {"word_list": word_list, "other_list": other_list, "analysis": analysis}
    if analysis:
        result = msgspec.convert(analysis.result, ListComparison)
        context |= {
            "comparison": result,
            "page": Paginator(result.differences, PAGE_SIZE).get_page(request.GET.get("page")),
        }
    return render(request, "prepare/compare.html", context)


@require_role(Role.LINGUIST)
@require_POST
def send_to_review(request: ProjectRequest, project: Project, word_list: WordList, slug: str) -> HttpResponse:
    """Send the selected differences between `word_list` and the list `slug` to review."""
    other_list = get_object_or_404(project.word_lists, slug=slug)
    if not (analysis := analyses.find_analysis(project, AnalysisTopic.LISTS, word_list.pk, other_list.pk)):
        raise Http404
    differences = msgspec.convert(analysis.result, ListComparison).differences
    if "all" not in request.POST:
        selected_keys = set(request.POST.getlist("key"))
        differences = [difference for difference in differences if difference.key in selected_keys]
    note = _("“%(list)s” and “%(other)s” differ.") % {"list": word_list, "other": other_list}
    with flash_input_errors(request):
        if sent_count := send_differences(word_list, request.user, differences, note):
            add_sent_message(request, sent_count)
            return redirect("queue", project.slug, Queue.SENT)
        messages.warning(request, _("Nothing was sent. Tick some words that nobody has decided yet."))
    return redirect("compare_lists", project.slug, word_list.slug, slug)


def _start_analysis(
    request: ProjectRequest, word_list: WordList, other_list: WordList | None, title: str
) -> HttpResponse:
    """Start the job that compares `word_list` with `other_list`, or checks its health if that is None."""
    params = {"list_id": word_list.pk, "other_id": other_list.pk if other_list else None}
    return start_job(request, analyse_list, params, title)
