"""A project's lists and sources, and a list's settings."""

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from hyphsite.forms import ConcurrentEditForm, catch_input_errors
from wordlists.models import Project, Role, Source, WordList
from wordlists.projects.lists import USE_DESCRIPTIONS, restore_deleted, save_list
from wordlists.projects.views.projects import NamedForm, delete_if_confirmed
from wordlists.projects.web import ProjectRequest, require_role


class ListForm(NamedForm):
    """A list's settings."""

    use = forms.ChoiceField(label=_("Use"), choices=USE_DESCRIPTIONS)

    class Meta:
        model = WordList
        fields = ["name", "use", "weight"]
        help_texts = {"weight": _("How many times each of its words counts in training.")}


class CreditForm(ConcurrentEditForm):
    """A source's citation and licence."""

    class Meta:
        model = Source
        fields = ["citation", "licence"]


@require_role(Role.VIEWER)
def index(request: ProjectRequest, project: Project) -> HttpResponse:
    """List the project's word lists and sources."""
    context = {
        "lists": project.lists,
        "deleted_lists": project.word_lists.exclude(deleted_at=None),
        "sources": project.sources.exclude(changes=None, citing_changes=None)
        .select_related("author")
        .order_by("-pk"),
    }
    return render(request, "wordlists/lists.html", context)


@require_role(Role.MAINTAINER)
def settings(request: ProjectRequest, project: Project, word_list: WordList) -> HttpResponse:
    """Edit a list's settings."""
    form = ListForm(request.POST or None, instance=project.lists.get(pk=word_list.pk))
    if form.is_valid():
        with catch_input_errors(form):
            save_list(form.instance, form.changed_data)
            messages.success(request, gettext("Saved. The next round uses these settings."))
            return redirect("list_settings", project.slug, word_list.slug)
    return render(request, "wordlists/list_settings.html", {"form": form, "word_list": word_list})


@require_role(Role.MAINTAINER)
@require_POST
def remove(request: ProjectRequest, project: Project, word_list: WordList) -> HttpResponse:
    """Soft-delete a list, if its name was typed as confirmation."""
    if delete_if_confirmed(request, word_list):
        return redirect("lists", project.slug)
    return redirect("list_settings", project.slug, word_list.slug)


@require_role(Role.MAINTAINER)
@require_POST
def restore(request: ProjectRequest, project: Project, slug: str) -> HttpResponse:
    """Restore a deleted list."""
    word_list = get_object_or_404(project.word_lists, slug=slug)
    restore_deleted(word_list)
    return redirect(word_list)


@require_role(Role.MAINTAINER)
def credit(request: ProjectRequest, project: Project, source_id: int) -> HttpResponse:
    """Edit a source's citation and licence."""
    source = get_object_or_404(project.sources, pk=source_id)
    form = CreditForm(request.POST or None, instance=source)
    if not form.is_valid():
        return render(request, "wordlists/credit.html", {"form": form, "source": source})
    source.save(update_fields=form.changed_data)
    messages.success(request, gettext("Saved."))
    return redirect("lists", project.slug)
