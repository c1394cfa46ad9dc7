"""The page Compare, its blind sample and its download."""

from django import forms
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from hyphsite.forms import require_valid
from patterns.lab import tasks
from patterns.lab.comparison import report
from patterns.lab.comparison import tasks as comparison_tasks
from patterns.lab.comparison.blind import DEFAULT_SAMPLE_SIZE, MAX_SAMPLE_SIZE
from patterns.lab.views.sets import get_set_or_404
from patterns.models import PatternSet
from patterns.training import pattern_sets
from wordlists.models import AnalysisTopic, Project, Role
from wordlists.projects.web import (
    ProjectRequest,
    build_download_response,
    flash_input_errors,
    require_role,
    start_job,
)
from wordlists.store import analyses


class BlindSampleForm(forms.Form):
    size = forms.IntegerField(
        label=gettext_lazy("Words"), min_value=1, max_value=MAX_SAMPLE_SIZE, initial=DEFAULT_SAMPLE_SIZE
    )


@require_role(Role.VIEWER)
@require_http_methods(["GET", "POST"])
def compare_sets(request: ProjectRequest, project: Project) -> HttpResponse:
    """Show the comparison of the sets in the query parameters `a` and `b`. A POST starts its job."""
    choices = list(pattern_sets.query_pattern_sets(project))
    if len(choices) < 2:
        return render(request, "lab/compare.html")
    new_set = get_set_or_404(project, request.GET.get("b") or str(choices[0].pk))
    if not request.GET.get("a") or not request.GET.get("b"):
        # Default to a set of the same kind: compare a round's TeX set with an earlier one, not with its
        # derived sets.
        same_kind_sets = pattern_sets.query_pattern_sets(project).filter(
            libhyphen_of__isnull=not hasattr(new_set, "libhyphen_of"),
            better_of__isnull=not hasattr(new_set, "better_of"),
        )
        candidate_ids = [pattern_set.pk for pattern_set in same_kind_sets if pattern_set != new_set] or [
            pattern_set.pk for pattern_set in choices if pattern_set != new_set
        ]
        old_set_id = request.GET.get("a") or next(
            (pk for pk in candidate_ids if pk < new_set.pk), candidate_ids[-1]
        )
        return redirect(reverse("compare", args=[project.slug], query={"a": old_set_id, "b": new_set.pk}))
    old_set = get_set_or_404(project, request.GET["a"])
    if request.method == "POST":
        params = {"old_set_id": old_set.pk, "new_set_id": new_set.pk, "url": request.get_full_path()}
        return start_job(
            request,
            tasks.compare_sets,
            params,
            _("Comparing %(old)s with %(new)s") % {"old": old_set, "new": new_set},
        )
    analysis = analyses.find_analysis(project, AnalysisTopic.COMPARISON, old_set.pk, new_set.pk)
    context = {"choices": choices, "old_set": old_set, "new_set": new_set, "sample_form": BlindSampleForm()}
    shown = report.build_context(old_set, new_set, analysis) if analysis else {}
    return render(request, "lab/compare.html", context | shown)


@require_role(Role.LINGUIST)
@require_POST
def send_blind_sample(request: ProjectRequest, project: Project) -> HttpResponse:
    """Start the job that sends a sample of the words in which the sets `a` and `b` differ to review."""
    old_set, new_set = (get_set_or_404(project, request.GET.get(name)) for name in "ab")
    url, form = _build_comparison_url(old_set, new_set), BlindSampleForm(request.POST)
    with flash_input_errors(request):
        require_valid(form)
        params = {"old_set_id": old_set.pk, "new_set_id": new_set.pk, "user_id": request.user.pk, "url": url}
        return start_job(
            request,
            comparison_tasks.send_blind_sample,
            params | form.cleaned_data,
            _("Sending words to review"),
        )
    return redirect(url)


@require_role(Role.VIEWER)
@require_safe
def download_report(request: ProjectRequest, project: Project) -> HttpResponse:
    """Send the comparison of the sets `a` and `b` as one page, or redirect to the page that computes it."""
    old_set, new_set = (get_set_or_404(project, request.GET.get(name)) for name in "ab")
    if analysis := analyses.find_analysis(project, AnalysisTopic.COMPARISON, old_set.pk, new_set.pk):
        html = report.render_report(old_set, new_set, analysis)
        return build_download_response(f"{project.slug}-comparison.html", html, "text/html; charset=utf-8")
    return redirect(_build_comparison_url(old_set, new_set))


def _build_comparison_url(old_set: PatternSet, new_set: PatternSet) -> str:
    return reverse("compare", args=[old_set.project.slug], query={"a": old_set.pk, "b": new_set.pk})
