"""Views for the base file: manual edits, its diff, and switching between patching and training."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from hyphsite.errors import InputError
from hyphsite.forms import catch_input_errors
from patterns.lab import tasks
from patterns.loop.tasks import start_round
from patterns.training import base_file
from patterns.training.freshness import assess_freshness
from patterns.training.recipes import load_setup
from wordlists.models import AnalysisTopic, Project, Role
from wordlists.projects.web import (
    ProjectRequest,
    build_download_response,
    flash_input_errors,
    require_role,
    start_job,
)
from wordlists.store import analyses

MAX_EDIT_LENGTH = 5000


def _build_textarea_field(label: Any, help_text: Any) -> forms.CharField:
    widget = forms.Textarea({"rows": 2, "spellcheck": "false", "autocapitalize": "off", "dir": "auto"})
    return forms.CharField(
        label=label, help_text=help_text, required=False, max_length=MAX_EDIT_LENGTH, widget=widget
    )


class PatternEditForm(forms.Form):
    """A manual edit of the base file: the patterns or exceptions to write and to remove."""

    write = _build_textarea_field(
        gettext_lazy("Add or change"),
        gettext_lazy(
            "Patterns such as .sub3l, or hyphenated words. Each replaces one with the same letters."
        ),
    )
    remove = _build_textarea_field(
        gettext_lazy("Remove"), gettext_lazy("Patterns or exceptions that the file has.")
    )
    note = forms.CharField(label=gettext_lazy("Why"), required=False, max_length=1000)


@require_role(Role.VIEWER, post_role=Role.MAINTAINER)
@require_http_methods(["GET", "POST"])
def base_file_page(request: ProjectRequest, project: Project) -> HttpResponse:
    """Show the base file and its edits. A POST saves an edit and starts a round."""
    base_set = base_file.get_base_file_set(project)
    if not base_set:
        return render(request, "lab/base_file.html")
    form = PatternEditForm(request.POST or None)
    if form.is_valid():
        with catch_input_errors(form):
            values = form.cleaned_data
            base_file.save_edit(project, request.user, values["write"], values["remove"], values["note"])
            return redirect("job", project.slug, start_round(project, request.user).pk)
    round_ = base_file.get_last_patch_round(base_set)
    current_set = round_.pattern_set if round_ else base_set
    context = {
        "base_set": base_set,
        "file": base_file.load_set_file(base_set),
        "round": round_,
        "current_set": current_set,
        "freshness": assess_freshness(current_set),
        "edits": base_file.load_active_edits(base_set)[::-1],
        "form": form,
    }
    return render(request, "lab/base_file.html", context)


@require_role(Role.VIEWER)
@require_POST
def preview_edit(request: ProjectRequest, project: Project) -> HttpResponse:
    """Render the effect of the posted edit. Nothing is saved, so any member may call this."""
    from patterns.lab.edit_preview import compute_edit_preview

    form, context = PatternEditForm(request.POST), dict[str, object]()
    try:
        if not form.is_valid():
            raise InputError(_("That is too long for one edit."))
        base_set = base_file.require_base_file_set(project)
        file = base_file.load_current_file(base_set)
        edit = base_file.parse_manual_edit(file, form.cleaned_data["write"], form.cleaned_data["remove"])
        context = {
            "summary": base_file.summarise_edit(file, edit),
            "preview": compute_edit_preview(base_set, file, edit),
        }
    except InputError as error:
        context = {"error": error}
    return render(request, "lab/edit_preview.html", context)


@require_role(Role.VIEWER)
@require_safe
def download_patch(request: ProjectRequest, project: Project, set_id: int) -> HttpResponse:
    """Send the diff from the base file to the file of the set `set_id`."""
    pattern_set = get_object_or_404(project.pattern_sets, pk=set_id)
    with flash_input_errors(request):
        return build_download_response(*base_file.export_diff(pattern_set))
    return redirect(pattern_set)


@require_role(Role.MAINTAINER)
@require_POST
def choose_base_file(request: ProjectRequest, project: Project, set_id: int) -> HttpResponse:
    """Make the imported set `set_id` the project's base file."""
    pattern_set = get_object_or_404(project.pattern_sets, pk=set_id, imported=True)
    with flash_input_errors(request):
        notes = base_file.set_base_file(pattern_set)
        messages.success(request, _("From now on, Retrain corrects “%(name)s”.") % {"name": pattern_set})
        for note in notes:
            messages.info(request, note)
    return redirect("kept_file", project.slug)


@require_role(Role.MAINTAINER)
@require_http_methods(["GET", "POST"])
def switch_to_training(request: ProjectRequest, project: Project) -> HttpResponse:
    """Compare the base file with newly trained patterns. On confirmation, stop patching and retrain."""
    current_set = base_file.get_current_set(project)
    if not base_file.get_base_file_set(project) or not current_set:
        return redirect("recipe", project.slug)
    analysis = analyses.find_analysis(project, AnalysisTopic.COMPARISON, tasks.RETRAIN_SUBJECT)
    if "confirm" in request.POST and analysis:
        base_file.clear_base_file(project)
        return redirect("job", project.slug, start_round(project, request.user).pk)
    if request.method == "POST":
        params = {"set_id": current_set.pk, "url": request.path}
        return start_job(
            request, tasks.compare_with_retrained, params, _("Learning patterns, to compare them")
        )
    context = {"analysis": analysis, "current_set": current_set, "setup": load_setup(project)}
    return render(request, "lab/switch_to_training.html", context)
