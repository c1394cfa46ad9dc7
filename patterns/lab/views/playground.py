"""Views for trying patterns on a text, and for explaining a word's breaks."""

from django.contrib.auth.models import User
from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from hyphsite.errors import InputError
from patterns.lab.forms import PlaygroundForm
from patterns.lab.playground import typeset_text
from patterns.lab.stack import PatternStack
from patterns.lab.views.sets import get_set_or_404
from patterns.models import PatternSet
from wordlists.core.text.breaks import extract_spelling
from wordlists.core.text.normalisation import parse_hyphenation, parse_spelling
from wordlists.core.text.printed_forms import format_printed_form
from wordlists.models import Project, Role
from wordlists.projects.web import ProjectRequest, require_role
from wordlists.review.submissions import send_for_review


@require_role(Role.VIEWER)
@require_http_methods(["GET", "POST"])
def playground(request: ProjectRequest, project: Project) -> HttpResponse:
    """Show the posted text as one or two pattern sets hyphenate it."""
    form = PlaygroundForm(project, request.POST or None)
    form.initial.update({name: request.GET[name] for name in ("first", "second") if name in request.GET})
    columns = typeset_text(form.cleaned_data["text"], form.get_pattern_sets()) if form.is_valid() else []
    context = {"form": form, "columns": columns, "has_patterns": project.pattern_sets.exists()}
    return render(request, "lab/playground.html", context)


@require_role(Role.VIEWER)
@require_safe
def explanation_fragment(request: ProjectRequest, project: Project) -> HttpResponse:
    """Render a word's explanation as an HTML fragment. The default set is the latest round's."""
    return render(request, "lab/explanation.html", _build_explanation_context(request, project))


@require_role(Role.VIEWER)
@require_safe
def explanation_page(request: ProjectRequest, project: Project) -> HttpResponse:
    """Show a word's explanation: as a panel for htmx requests, otherwise as a page."""
    context = _build_explanation_context(request, project)
    return render(
        request, "lab/explanation_panel.html" if request.htmx else "lab/explanation_page.html", context
    )


@require_role(Role.LINGUIST)
@require_POST
def dispute_word(request: ProjectRequest, project: Project) -> HttpResponse:
    """Send a word from the playground to review, with the hyphenation that the user typed."""
    context = {}
    try:
        send_disputed_word(project, request.user, request.POST.get("found", ""), request.POST.get("text", ""))
    except InputError as error:
        context["error"] = str(error)
    return render(request, "lab/dispute_result.html", context)


def _build_explanation_context(request: ProjectRequest, project: Project) -> dict[str, object]:
    """Return the template context for the query parameters `w` and `set`.

    It is empty if `project` has no sets.
    """
    set_id = request.GET.get("set")
    pattern_set = get_set_or_404(project, set_id) if set_id else _find_default_set(project)
    if not pattern_set:
        return {}
    try:
        spelling = parse_spelling(request.GET.get("w", ""), project.language)
    except InputError as error:
        return {"pattern_set": pattern_set, "error": str(error)}
    pattern_set, explanation = pattern_set.explain(spelling)
    hyphenation = format_printed_form(explanation.text, project.language)
    return {"pattern_set": pattern_set, "stack": PatternStack(explanation), "hyphenation": hyphenation}


def _find_default_set(project: Project) -> PatternSet | None:
    """Return the latest round's set, otherwise the newest set, or None if `project` has none."""
    return project.pattern_sets.exclude(round=None).first() or project.pattern_sets.first()


def send_disputed_word(project: Project, author: User, actual_text: str, typed_text: str) -> None:
    """Queue the word that the patterns hyphenate as `actual_text`, with `typed_text` as the proposal.

    Raise InputError if `typed_text` is not a hyphenation of that word.
    """
    hyphenation = parse_hyphenation(
        typed_text, extract_spelling(actual_text), project.language, joints=project.marks_kinds
    )
    send_for_review(project, author, [hyphenation], _("Sent for review from the playground."))
