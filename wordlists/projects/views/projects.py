"""Creating and deleting a project, its settings, and its jobs."""

from urllib.parse import urlsplit

from django import forms
from django.conf import settings as site_settings
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.encoding import iri_to_uri
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import HttpResponseClientRedirect, HttpResponseClientRefresh

from hyphsite import jobs
from hyphsite.directories import is_disk_nearly_full
from hyphsite.forms import ConcurrentEditForm, catch_input_errors
from hyphsite.jobs.models import Job, JobState
from wordlists.core.text.normalisation import parse_spelling
from wordlists.models import Project, Role, WordList
from wordlists.projects.lists import (
    change_language,
    create_project,
    restore_deleted,
    soft_delete,
    validate_language_change,
    validate_no_kinds,
)
from wordlists.projects.names import validate_name
from wordlists.projects.web import (
    ProjectRequest,
    can_access_url,
    check_role,
    flash_input_errors,
    require_role,
    start_job,
)


class NamedForm(ConcurrentEditForm):
    """The base form for a project or a list, which checks that a changed name is available."""

    def clean_name(self) -> str:
        name: str = self.cleaned_data["name"]
        if "name" in self.changed_data:
            with catch_input_errors(self, "name"):
                validate_name(self.instance, name)
        return name


class ProjectForm(forms.ModelForm):  # type: ignore[type-arg]
    """The fields of a new project."""

    class Meta:
        model = Project
        fields = ["name", "language", "left", "right"]
        help_texts = {
            "language": gettext_lazy(
                "Such as cs or de-1996. It sets the alphabetical order and names the exports."
            ),
            "right": gettext_lazy("The hyphen minimums: the patterns never break closer to a word's ends."),
        }


class ProjectSettingsForm(NamedForm):
    """A project's settings."""

    class Meta(ProjectForm.Meta):
        fields = [
            *ProjectForm.Meta.fields,
            "whole_syllables",
            "marks_kinds",
            "double_review",
            "unbroken_words",
            "unbroken_names",
            "publishes_releases",
            "takes_reports",
        ]
        widgets = {"unbroken_words": forms.Textarea({"rows": 3, "dir": "auto"})}
        help_texts = ProjectForm.Meta.help_texts | {
            "unbroken_words": gettext_lazy(
                "The house style, for checks of documents, soft hyphens and exported exceptions. "
                "Separate the words with spaces, commas or line ends."
            ),
            "unbroken_names": gettext_lazy(
                "A name is a word that a document or a list always writes with a capital. "
                "In German, that is every noun."
            ),
            "whole_syllables": gettext_lazy(
                "Adds a queue of breaks beside the first and last letter: o·me·le·ta."
            ),
            "marks_kinds": gettext_lazy(
                "Prefixes, suffixes, compound joints and changes of spelling. "
                "It comes on with the first word that has any."
            ),
            "publishes_releases": gettext_lazy(
                "Anyone may download releases without signing in. Nothing else."
            ),
            "takes_reports": gettext_lazy(
                "Anyone may try the newest release and suggest a hyphenation, which waits for a member."
            ),
        }

    def clean_unbroken_words(self) -> str:
        words = self.cleaned_data["unbroken_words"].replace(",", " ").split()
        with catch_input_errors(self, "unbroken_words"):
            words = [parse_spelling(word, self.instance.language) for word in words]
        return " ".join(dict.fromkeys(words))

    def clean_marks_kinds(self) -> bool:
        marks_kinds: bool = self.cleaned_data["marks_kinds"]
        if self.instance.marks_kinds and not marks_kinds:
            with catch_input_errors(self, "marks_kinds"):
                validate_no_kinds(self.instance)
        return marks_kinds

    def clean_language(self) -> str:
        language: str = self.cleaned_data["language"]
        with catch_input_errors(self, "language"):
            validate_language_change(self.instance, language)
        return language


def new(request: ProjectRequest) -> HttpResponse:
    """Create a project. Only a superuser may."""
    if not request.user.is_superuser:
        raise PermissionDenied(_("Only site maintainers create projects."))
    form = ProjectForm(request.POST or None)
    if form.is_valid():
        with catch_input_errors(form, "name"):
            return redirect(create_project(form.instance, request.user))
    return render(request, "wordlists/new_project.html", {"form": form})


@require_role(Role.MAINTAINER)
def settings(request: ProjectRequest, project: Project) -> HttpResponse:
    """Edit a project's settings. A change of language starts a job that sorts the lists."""
    form = ProjectSettingsForm(request.POST or None, instance=Project.objects.get(pk=project.pk))
    if not form.is_valid():
        return render(request, "wordlists/settings.html", {"form": form})
    form.instance.save(update_fields=[name for name in form.changed_data if name != "language"])
    if "language" not in form.changed_data:
        messages.success(request, _("Saved."))
        return redirect("settings", project.slug)
    if len(form.changed_data) > 1:
        messages.success(request, _("Saved. The language changes once the lists are sorted."))
    params = {"project_id": project.pk, "language": form.cleaned_data["language"]}
    return start_job(request, change_language, params, _("Sorting the lists for the new language"))


@require_role(Role.MAINTAINER)
@require_POST
def remove(request: ProjectRequest, project: Project) -> HttpResponse:
    """Soft-delete a project, if its name was typed as confirmation."""
    return (
        redirect("projects") if delete_if_confirmed(request, project) else redirect("settings", project.slug)
    )


def delete_if_confirmed(request: ProjectRequest, instance: Project | WordList) -> bool:
    """Soft-delete `instance` if the posted `name` is its name, and return whether it is deleted."""
    with flash_input_errors(request):
        soft_delete(instance, request.POST.get("name", ""))
        messages.success(
            request, _("“%(name)s” is deleted. You can bring it back below.") % {"name": instance}
        )
    return instance.deleted_at is not None


@require_POST
def restore(request: ProjectRequest, project: str) -> HttpResponse:
    """Restore a deleted project."""
    target_project = get_object_or_404(Project, slug=project)
    check_role(target_project.get_role(request.user), Role.MAINTAINER)
    restore_deleted(target_project)
    return redirect(target_project)


@require_role(Role.VIEWER)
@require_safe
@never_cache
def job_detail(request: ProjectRequest, project: Project, job_id: int) -> HttpResponse:
    """Show a job's progress.

    A page that only waits for the job redirects to its result; others get a link to it.
    """
    job = get_object_or_404(Job, pk=job_id, scope=project.scope)
    url = job.result.get("url") if job.state == JobState.DONE else None
    result_url = url if url and can_access_url(request, url) else None
    follow = not request.htmx or "follow" in request.GET
    if result_url and follow:
        if not request.htmx:
            return redirect(result_url)
        # Reloading the job's own page replaces it in the history, so that Back does not bounce forward.
        is_on_job_page = urlsplit(request.htmx.current_url or "").path == iri_to_uri(request.path)
        return HttpResponseClientRefresh() if is_on_job_page else HttpResponseClientRedirect(result_url)
    context = {"project": project, "job": job, "follow": follow, "result_url": result_url}
    # On a full disk a job cannot even record that it has failed.
    context["low_disk"] = is_disk_nearly_full(site_settings.DATA_DIR)
    return render(request, "jobs/progress.html" if request.htmx else "jobs/job.html", context)


@require_role(Role.LINGUIST)
@require_POST
def job_cancel(request: ProjectRequest, project: Project, job_id: int) -> HttpResponse:
    """Cancel a job. Only a maintainer may cancel another user's job."""
    job = get_object_or_404(Job, pk=job_id, scope=project.scope)
    if job.user_id != request.user.pk:
        check_role(request.role, Role.MAINTAINER)
    jobs.cancel(job)
    if not job.cancel_requested and job.state != JobState.FAILED:
        messages.warning(request, _("It was too late to cancel “%(job)s”.") % {"job": job})
    return redirect("job", project.slug, job.pk)
