"""Views of releases for a project's members, and of the patgen kit."""

from typing import Any

from django import forms
from django.db.models import Q
from django.http import Http404, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_http_methods, require_POST, require_safe
from msgspec import convert

from hyphsite.forms import catch_input_errors
from hyphsite.jobs.models import Job
from hyphsite.jobs.tasks import get_task_name
from patterns.lab.forms import build_minimum_field
from patterns.models import Release
from patterns.releases import tasks
from patterns.releases.plans import (
    LATEST_SLUG,
    ReleaseMetadata,
    ReleasePlan,
    serialise_struct,
    validate_new_plan,
)
from patterns.training import pattern_sets
from patterns.training.base_file import get_current_set
from patterns.training.freshness import assess_freshness, describe_reasons
from wordlists.models import AnalysisTopic, ListUse, Project, Role, Upload, WordList
from wordlists.projects.web import (
    ProjectRequest,
    build_download_response,
    parse_int_or_404,
    require_role,
    start_job,
)

INHERITED_PLAN_FIELDS = ("left", "right", "lossless", "licence", "copyright", "authors")


class ReleasePlanForm(forms.Form):
    """Takes a release plan, which is available as `plan` after validation."""

    name = forms.CharField(label=_("Name"), max_length=60, help_text=_("Such as 1.0 or 2027-01."))
    origin: "forms.ModelChoiceField[Any]" = forms.ModelChoiceField(
        None, label=_("Patterns"), empty_label=None
    )
    left = build_minimum_field(_("Letters before a break, in typesetting"))
    right = build_minimum_field(_("Letters after a break, in typesetting"))
    with_validation = forms.BooleanField(
        label=_("Add the validation words"),
        required=False,
        help_text=_("Trains once more, on everything. The release then says that no words were held out."),
    )
    lossless = forms.BooleanField(
        label=_("Lossless"),
        required=False,
        help_text=_("Reproduces every sourced word too, through further levels and exceptions."),
    )
    licence = forms.CharField(label=_("Licence"), max_length=200, required=False)
    copyright = forms.CharField(label=_("Copyright"), max_length=200, required=False)
    authors = forms.CharField(
        label=_("Authors"),
        max_length=2000,
        required=False,
        widget=forms.Textarea({"rows": 2}),
        help_text=_("One a line, each with any e-mail address or URL in angle brackets."),
    )
    notes = forms.CharField(
        label=_("What is new"), max_length=5000, required=False, widget=forms.Textarea({"rows": 3})
    )

    def __init__(
        self, project: Project, data: QueryDict | None, draft_plan: dict[str, Any] | None = None
    ) -> None:
        """Take the initial values from `draft_plan`, or else the last release's INHERITED_PLAN_FIELDS."""
        choices = pattern_sets.query_pattern_sets(project).filter(Q(imported=True) | Q(round__isnull=False))
        origin = get_current_set(project) or choices.first()
        initial: dict[str, Any] = (
            {"origin": origin, "left": origin.left, "right": origin.right} if origin else {}
        )
        if last_release := project.releases.first():
            initial |= {name: last_release.plan[name] for name in INHERITED_PLAN_FIELDS}
            if origin:
                initial |= {side: max(initial[side], getattr(origin, side)) for side in ("left", "right")}
        initial |= draft_plan or {}
        super().__init__(data, initial=initial | {"authors": "\n".join(initial.get("authors", ()))})
        self.project = project
        fields: dict[str, Any] = self.fields
        fields["origin"].queryset = choices
        if not project.word_lists.filter(use=ListUse.VALIDATION).exists():
            del self.fields["with_validation"]

    def clean(self) -> None:
        if self.errors:
            return
        values = dict(self.cleaned_data)
        authors = tuple(filter(None, map(str.strip, values.pop("authors").splitlines())))
        self.plan = ReleasePlan(origin=values.pop("origin").pk, authors=authors, **values)
        with catch_input_errors(self):
            validate_new_plan(self.project, self.plan)


def build_release_context(release: Release) -> dict[str, Any]:
    """Return the template context that describes `release`."""
    files = release.files.defer("data")
    return {
        "release": release,
        "plan": release.plan,
        "metadata": convert(release.facts, ReleaseMetadata),
        "files": files,
    }


def get_release_or_404(project: Project, slug: str) -> Release:
    """Return the release of `project` with `slug`, or raise Http404.

    LATEST_SLUG means the newest, unless a release got that slug before it was reserved.
    """
    release = project.releases.filter(slug=slug).first() or (slug == LATEST_SLUG and project.releases.first())
    if not release:
        raise Http404
    return release


def serve_release_file(project: Project, slug: str, format: str) -> HttpResponse:
    """Return the file in `format` of the release `slug` as an attachment, or raise Http404."""
    file = get_object_or_404(get_release_or_404(project, slug).files, format=format)
    return build_download_response(file.name, bytes(file.data))


@require_role(Role.VIEWER)
@require_safe
def release_index(request: ProjectRequest, project: Project) -> HttpResponse:
    """List the project's releases and drafts."""
    context = {
        "releases": project.releases.all(),
        "drafts": project.analyses.filter(topic=AnalysisTopic.RELEASE),
        "has_patterns": project.pattern_sets.exists(),
    }
    return render(request, "releases/index.html", context)


@require_role(Role.MAINTAINER)
@require_http_methods(["GET", "POST"])
def new_release(request: ProjectRequest, project: Project) -> HttpResponse:
    """Show the release plan form. A valid POST starts the job that creates a draft."""
    drafts = project.analyses.filter(topic=AnalysisTopic.RELEASE)
    draft = (
        drafts.filter(pk=parse_int_or_404(request.GET["draft"])).first() if "draft" in request.GET else None
    )
    form = ReleasePlanForm(project, request.POST or None, draft.result["plan"] if draft else None)
    if form.is_valid():
        params = {"project_id": project.pk, "plan": serialise_struct(form.plan)}
        return start_job(
            request,
            tasks.create_draft,
            params,
            gettext("Checking release %(name)s") % {"name": form.plan.name},
        )
    return render(request, "releases/new.html", {"form": form})


@require_role(Role.VIEWER, post_role=Role.MAINTAINER)
@require_http_methods(["GET", "POST"])
def release_draft(request: ProjectRequest, project: Project, analysis_id: int) -> HttpResponse:
    """Show the draft `analysis_id`. A POST deletes it or starts the job that publishes it."""
    draft = get_object_or_404(project.analyses, pk=analysis_id, topic=AnalysisTopic.RELEASE)
    plan, metadata = draft.result["plan"], convert(draft.result["facts"], ReleaseMetadata)
    if "drop" in request.POST:
        draft.delete()
        return redirect("releases", project.slug)
    if request.method == "POST":
        params = {"draft_id": draft.pk, "author_id": request.user.pk}
        return start_job(
            request, tasks.publish_draft, params, gettext("Making release %(name)s") % {"name": plan["name"]}
        )
    flagged_credits = [credit for credit in metadata.credits if credit.licence_warning]
    context = {"analysis": draft, "plan": plan, "metadata": metadata, "flagged_credits": flagged_credits}
    origin = pattern_sets.query_pattern_sets(project).get(pk=plan["origin"])
    context |= {
        "origin": origin,
        "stale_description": describe_reasons(assess_freshness(origin).release_reasons),
    }
    return render(request, "releases/draft.html", context)


@require_role(Role.VIEWER)
@require_safe
def release_detail(request: ProjectRequest, project: Project, slug: str) -> HttpResponse:
    """Show the release `slug`."""
    release = get_release_or_404(project, slug)
    previous_release = project.releases.filter(pk__lt=release.pk).first()
    return render(
        request,
        "releases/release.html",
        {**build_release_context(release), "previous_release": previous_release},
    )


@require_role(Role.VIEWER)
@require_safe
def download_release(request: ProjectRequest, project: Project, slug: str, format: str) -> HttpResponse:
    return serve_release_file(project, slug, format)


@require_role(Role.LINGUIST)
@require_POST
def start_kit(request: ProjectRequest, project: Project, word_list: WordList) -> HttpResponse:
    """Start the job that builds a patgen kit, of `word_list` alone or of all training lists."""
    round_numbers = {str(number): number for number in project.rounds.values_list("number", flat=True)}
    params = {
        "project_id": project.pk,
        "list_id": word_list.pk if "alone" in request.POST else None,
        "round_number": round_numbers.get(request.POST.get("run", "")),
    }
    return start_job(request, tasks.build_kit, params, gettext("Making a kit for patgen"))


def _load_stored_kit(project: Project, upload_id: int) -> tuple[Upload, list[str]]:
    """Return the kit stored as the Upload `upload_id`, and its notes.

    Raise Http404 unless a kit job created that upload: other stored files are maintainers' uploads.
    """
    file = get_object_or_404(Upload, pk=upload_id, project=project)
    job = get_object_or_404(
        Job, scope=project.scope, task_name=get_task_name(tasks.build_kit), result__kit=upload_id
    )
    return file, job.result["notes"]


@require_role(Role.VIEWER)
def kit_detail(request: ProjectRequest, project: Project, number: int) -> HttpResponse:
    """Show the notes and the download link of the kit `number`."""
    file, notes = _load_stored_kit(project, number)
    return render(request, "exporting/kit.html", {"file": file, "notes": notes})


@require_role(Role.VIEWER)
def download_kit(request: ProjectRequest, project: Project, number: int) -> HttpResponse:
    file, _notes = _load_stored_kit(project, number)
    return build_download_response(file.name, file.data, "application/zip")
