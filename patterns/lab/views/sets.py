"""Views for the Patterns tab, and for showing, importing and downloading pattern sets."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from hyphsite.forms import catch_input_errors
from patterns.engine.pattern_table import split_pattern
from patterns.formats.writer import FORMATS
from patterns.lab import tasks
from patterns.lab.forms import ExistingPatternsForm, PatternFileForm
from patterns.models import PatternSet
from patterns.training import base_file, pattern_sets
from patterns.training.pattern_sets import collect_set_credits
from patterns.training.recipes import load_setup
from wordlists.models import AnalysisTopic, Project, Role
from wordlists.projects.web import (
    ProjectRequest,
    build_download_response,
    flash_input_errors,
    parse_int_or_404,
    require_role,
    start_job,
)
from wordlists.store import analyses

ROUNDS_PER_PAGE = 20
PATTERNS_PER_PAGE = 600

ROW_TEMPLATE_BY_GROUP = {
    "fixed": "differences",
    "broken": "differences",
    "wrong": "wrong_words",
    "lost": "wrong_words",
    "changed": "changed",
    "unlisted": "changed",
    "libreoffice": "changed",
    "mended": "changed",
    "respelt": "respellings",
    "decisions": "decisions",
    "added": "patterns",
    "dropped": "patterns",
}


@require_role(Role.VIEWER)
@require_safe
def lab_index(request: ProjectRequest, project: Project) -> HttpResponse:
    """Show the Patterns tab: the rounds and the other pattern sets."""
    deferred_fields = ("pattern_set__patterns", "pattern_set__exceptions")
    rounds = project.rounds.select_related("pattern_set").defer(*deferred_fields)
    context = {
        "setup": load_setup(project),
        "rounds": Paginator(rounds, ROUNDS_PER_PAGE).get_page(request.GET.get("page")),
        "other_sets": pattern_sets.query_pattern_sets(project).filter(
            round=None, libhyphen_of=None, better_of=None
        ),
        "can_compare": pattern_sets.query_pattern_sets(project).count() > 1,
    }
    return render(request, "lab/index.html", context)


@require_role(Role.VIEWER)
@require_safe
def set_detail(request: ProjectRequest, project: Project, set_id: int) -> HttpResponse:
    """Show the patterns, exceptions and rules of the set `set_id`, filtered by the query parameters."""
    pattern_set = get_object_or_404(project.pattern_sets, pk=set_id)
    query, level = request.GET.get("q", ""), request.GET.get("level", "")
    patterns = Paginator(pattern_sets.search_patterns(pattern_set, query, level), PATTERNS_PER_PAGE).get_page(
        request.GET.get("page")
    )
    exceptions = pattern_sets.search_exceptions(pattern_set, query)
    context = {
        "pattern_set": pattern_set,
        "query": query,
        "level": level,
        "levels": [str(digit) for digit in range(1, pattern_sets.find_highest_level(pattern_set) + 1)],
        "patterns": patterns,
        "exceptions": exceptions[:PATTERNS_PER_PAGE],
        "rule_groups": [
            (title, len(lines), lines[:PATTERNS_PER_PAGE])
            for title, lines in pattern_sets.search_rules(pattern_set, query, level).items()
        ],
        "exception_count": len(exceptions),
        "credits": collect_set_credits(pattern_set),
    }
    return render(request, "lab/set.html", context)


@require_role(Role.VIEWER)
@require_safe
def download_patterns(request: ProjectRequest, project: Project, set_id: int, format: str) -> HttpResponse:
    """Send the set `set_id` as a file in `format`, which is an export format or "pattmp"."""
    pattern_set = get_object_or_404(project.pattern_sets, pk=set_id)
    if format == "pattmp":
        if analysis := analyses.find_analysis(project, AnalysisTopic.PATTMP, pattern_set.pk):
            name = f"pattmp.{pattern_sets.find_highest_level(pattern_set)}"
            return build_download_response(name, "".join(analyses.load_rows(analysis, "text")).encode())
        return redirect("pattmp", project.slug, pattern_set.pk)
    if format not in FORMATS:
        raise Http404
    with flash_input_errors(request):
        return build_download_response(*pattern_sets.export_set(pattern_set, format))
    return redirect(pattern_set)


@require_role(Role.VIEWER)
@require_http_methods(["GET", "POST"])
def pattmp_page(request: ProjectRequest, project: Project, set_id: int) -> HttpResponse:
    """Show the `pattmp` of the set `set_id`. A POST starts the job that builds it."""
    pattern_set = get_object_or_404(pattern_sets.query_pattern_sets(project), pk=set_id)
    if request.method == "POST":
        params = {"set_id": pattern_set.pk, "url": reverse("pattmp", args=[project.slug, pattern_set.pk])}
        return start_job(request, tasks.build_pattmp, params, _("Marking the words"))
    context = {
        "pattern_set": pattern_set,
        "analysis": analyses.find_analysis(project, AnalysisTopic.PATTMP, pattern_set.pk),
    }
    return render(request, "lab/pattmp.html", context)


@require_role(Role.MAINTAINER)
@require_http_methods(["GET", "POST"])
def import_patterns(request: ProjectRequest, project: Project) -> HttpResponse:
    """Import an uploaded pattern file or a language's existing patterns, optionally as the base file."""
    is_upload = request.method == "POST" and "tag" not in request.POST
    existing_form = ExistingPatternsForm(project, None if is_upload else request.POST or None)
    upload_form = PatternFileForm(project, *((request.POST, request.FILES) if is_upload else ()))
    form = upload_form if is_upload else existing_form
    if form.is_valid():
        with catch_input_errors(form):
            pattern_set, notes = form.save(project)
            if use_as_base_file := form.cleaned_data["keep"]:
                notes = (*base_file.format_base_file_notes(notes), *base_file.set_base_file(pattern_set))
            for note in notes:
                messages.warning(request, note)
            return redirect("kept_file", project.slug) if use_as_base_file else redirect(pattern_set)
    return render(request, "lab/import.html", {"existing_form": existing_form, "upload_form": upload_form})


@require_role(Role.VIEWER)
@require_http_methods(["GET", "POST"])
def pattern_detail(request: ProjectRequest, project: Project, set_id: int) -> HttpResponse:
    """Show the pattern in the query parameter `p`. A POST starts the analysis of its effect."""
    pattern_set = get_object_or_404(project.pattern_sets, pk=set_id)
    pattern = request.GET.get("p", "")
    if pattern not in pattern_set.patterns.split():
        raise Http404
    if request.method == "POST":
        params = {"set_id": pattern_set.pk, "pattern": pattern, "url": request.get_full_path()}
        return start_job(
            request,
            tasks.analyse_pattern_effect,
            params,
            _("Trying the words without %(pattern)s") % {"pattern": pattern},
        )
    letters, digits = split_pattern(pattern)
    context = {
        "pattern_set": pattern_set,
        "pattern": pattern,
        "effects": [(letters[:gap], letters[gap:], digit) for gap, digit in enumerate(digits) if digit],
        "analysis": analyses.find_analysis(project, AnalysisTopic.PATTERN, pattern_set.pk, pattern),
    }
    return render(request, "lab/pattern.html", context)


@require_role(Role.LINGUIST)
@require_POST
def queue_broken_words(request: ProjectRequest, project: Project, analysis_id: int) -> HttpResponse:
    """Start the job that sends the broken words of the analysis `analysis_id` to review."""
    analysis = get_object_or_404(project.analyses, pk=analysis_id, counts__has_key="broken")
    params = {"analysis_id": analysis.pk, "user_id": request.user.pk}
    return start_job(request, tasks.queue_broken_words, params, _("Sending words to review"))


@require_role(Role.VIEWER)
@require_safe
def analysis_rows(request: ProjectRequest, project: Project, analysis_id: int, group: str) -> HttpResponse:
    """Render one chunk of the rows of `group`, followed by the button that fetches the next chunk."""
    analysis = get_object_or_404(project.analyses.defer("result"), pk=analysis_id)
    if group not in analysis.counts or group not in ROW_TEMPLATE_BY_GROUP:
        raise Http404
    chunk_index = parse_int_or_404(request.GET.get("sheet", "0"))
    remaining_count = analysis.counts[group] - (chunk_index + 1) * analyses.ROWS_PER_CHUNK
    context = {
        "analysis": analysis,
        "group": group,
        "rows": analyses.load_chunk(analysis, group, chunk_index),
        "next_chunk_index": chunk_index + 1 if remaining_count > 0 else None,
        "remaining_count": remaining_count,
        "set_id": parse_int_or_404(request.GET["set"]) if request.GET.get("set") else "",
    }
    return render(request, f"lab/rows/{ROW_TEMPLATE_BY_GROUP[group]}.html", context)


def get_set_or_404(project: Project, set_id: str | None) -> PatternSet:
    """Return the set of `project` whose id is the string `set_id`, or raise Http404."""
    return get_object_or_404(project.pattern_sets, pk=parse_int_or_404(set_id))
