"""Writing, previewing, applying and saving rules.

The URL contains the rule, and the POST data its exceptions.
"""

from functools import partial
from typing import Any

import msgspec
from django import forms
from django.contrib import messages
from django.core.exceptions import BadRequest
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST, require_safe

from hyphsite.errors import InputError
from hyphsite.forms import catch_input_errors, render_confirmation
from wordlists import store
from wordlists.browse.query import apply_replacement
from wordlists.browse.search import read_page
from wordlists.browse.views import render_match_count
from wordlists.core.blocks import Block
from wordlists.core.entries import Entry
from wordlists.core.text import expressions
from wordlists.history.views import MAX_ID
from wordlists.models import Project, Role, Rule, WordList
from wordlists.projects.web import ProjectRequest, redirect_if_edited, require_role, start_job
from wordlists.rules import application
from wordlists.rules.application import RuleRequest
from wordlists.rules.saved import find_saved_rule, save_rule

_EXPRESSION_ATTRS = {"class": "expression", "spellcheck": "false", "autocapitalize": "off"}


class RuleForm(forms.Form):
    """A rule, and the list to which it applies."""

    search = forms.CharField(label=_("Search for"), max_length=300, widget=forms.TextInput(_EXPRESSION_ATTRS))
    replacement = forms.CharField(
        label=_("Replace with"), required=False, max_length=100, widget=forms.TextInput(_EXPRESSION_ATTRS)
    )
    list = forms.ModelChoiceField(
        WordList.objects.none(), label=_("In the list"), empty_label=None, to_field_name="slug"
    )
    reviewed_too = forms.BooleanField(label=_("reviewed words too"), required=False)

    def __init__(
        self, project: Project, data: QueryDict | None, initial: dict[str, Any] | None = None
    ) -> None:
        super().__init__(data, initial=initial)
        self.project = project
        fields: dict[str, Any] = self.fields
        fields["list"].queryset = project.lists

    def clean(self) -> None:
        data = self.cleaned_data
        if not self.errors:
            with catch_input_errors(self):
                expressions.Replacement(data["search"], data["replacement"], self.project.language)


class RulePreviewForm(forms.Form):
    """The state that a preview carries between its pages. Words are space-separated keys."""

    seen = forms.IntegerField(min_value=0, max_value=MAX_ID)
    exceptions = forms.CharField(required=False)
    shown = forms.CharField(required=False)
    ticked = forms.Field(required=False, widget=forms.MultipleHiddenInput)
    note = forms.CharField(required=False, max_length=200)
    # The saved rule's values when the preview was opened.
    saved_exceptions = forms.CharField(required=False)
    saved_note = forms.CharField(required=False)

    @property
    def unchecked_keys(self) -> frozenset[str]:
        """The keys that are unchecked on this page or on earlier ones. The form must be valid."""
        data = self.cleaned_data
        return frozenset({*data["exceptions"].split(), *data["shown"].split()} - set(data["ticked"]))


def _build_rule_request(
    form: RuleForm, exceptions: frozenset[str] = frozenset()
) -> tuple[WordList, RuleRequest]:
    if not form.is_valid():
        raise BadRequest
    data = form.cleaned_data
    return data["list"], RuleRequest(data["search"], data["replacement"], data["reviewed_too"], exceptions)


def _parse_preview_post(request: ProjectRequest) -> tuple[WordList, RuleRequest, dict[str, Any]]:
    preview = RulePreviewForm(request.POST)
    if not preview.is_valid():
        raise BadRequest
    form = RuleForm(request.project, request.GET)
    word_list, rule_request = _build_rule_request(form, preview.unchecked_keys)
    return word_list, rule_request, preview.cleaned_data


def _merge_exceptions(saved_rule: Rule, exceptions: frozenset[str], base_exceptions: str) -> frozenset[str]:
    """Return `exceptions` with the changes made to `saved_rule` since it had `base_exceptions`."""
    base_keys, current_keys = set(base_exceptions.split()), set(saved_rule.active_exceptions)
    return (exceptions | (current_keys - base_keys)) - (base_keys - current_keys)


def _build_preview_context(
    word_list: WordList, rule_request: RuleRequest, page_name: str = "", resume: str = ""
) -> dict[str, Any]:
    context: dict[str, Any] = {"word_list": word_list, "exceptions": sorted(rule_request.exceptions)}
    try:
        page = read_page(word_list, rule_request.query, page_name, resume)
        rule = expressions.Replacement(
            rule_request.search, rule_request.replacement, word_list.project.language
        )
        indices, new_entries = apply_replacement(rule, Block.from_items(page.entries, Entry))
    except InputError as error:
        return context | {"error": error}
    rows = [
        (page.entries[i], new, new.key not in rule_request.exceptions)
        for i, new in zip(indices, new_entries, strict=True)
    ]
    return context | {"page": page, "rows": rows}


@require_role(Role.VIEWER)
@require_safe
def rule_list(request: ProjectRequest, project: Project) -> HttpResponse:
    """List the saved rules, and preview the rule in the URL."""
    return _render_rules_page(request, project)


def _render_rules_page(
    request: ProjectRequest, project: Project, exceptions: frozenset[str] | None = None
) -> HttpResponse:
    form = RuleForm(project, request.GET if "search" in request.GET else None, initial=request.GET.dict())
    context: dict[str, Any] = {
        "form": form,
        "saved_rules": project.rules.active().select_related("author"),
        "first_list": project.lists.first(),
    }
    if form.is_valid():
        saved_rule = find_saved_rule(project, form.cleaned_data["search"], form.cleaned_data["replacement"])
        if exceptions is None:
            exceptions = frozenset(saved_rule.active_exceptions if saved_rule else ())
        context |= {"seen_revision": store.get_latest_revision(project), "saved_rule": saved_rule}
        context |= _build_preview_context(*_build_rule_request(form, exceptions))
    return render(request, "rules/rules.html", context)


@require_role(Role.VIEWER)
@require_POST
def preview_page(request: ProjectRequest, project: Project) -> HttpResponse:
    """Render another page of the preview, keeping the exceptions."""
    word_list, rule_request, _data = _parse_preview_post(request)
    context = _build_preview_context(
        word_list, rule_request, request.POST.get("page", ""), request.POST.get("resume", "")
    )
    return render(request, "rules/changes.html", context)


@require_role(Role.VIEWER)
@require_safe
def count_changes(request: ProjectRequest, project: Project) -> HttpResponse:
    """Count the words that the rule would change."""
    word_list, rule_request = _build_rule_request(RuleForm(project, request.GET))
    return render_match_count(request, word_list, rule_request.query)


@require_role(Role.MAINTAINER)
@require_POST
def apply(request: ProjectRequest, project: Project) -> HttpResponse:
    """Apply or save the previewed rule. If the rule was edited meanwhile, show a new preview instead."""
    if new_preview := redirect_if_edited(
        request, reverse("rules", args=[project.slug]), partial(RuleForm, project)
    ):
        return new_preview
    word_list, rule_request, data = _parse_preview_post(request)
    saved_rule = find_saved_rule(project, rule_request.search, rule_request.replacement)
    exceptions = rule_request.exceptions
    if saved_rule:
        exceptions = _merge_exceptions(saved_rule, exceptions, data["saved_exceptions"])
        data["note"] = saved_rule.note if data["note"] == data["saved_note"] else data["note"]
    was_removed = not saved_rule and "saved_note" in request.POST
    if was_removed or exceptions != rule_request.exceptions:
        message = gettext(
            "Nothing was applied or saved: someone has changed or removed the saved rule. "
            "This preview has their exceptions and yours."
        )
        messages.warning(request, message)
        return _render_rules_page(request, project, exceptions)
    if "only_save" in request.POST:
        save_rule(
            project,
            rule_request.search,
            rule_request.replacement,
            rule_request.exceptions,
            data["note"],
            request.user,
        )
        messages.success(request, gettext("The rule is saved. It will be applied after each prediction."))
        return redirect("rules", project.slug)
    params = {
        "list_id": word_list.pk,
        "author_id": request.user.pk,
        "rule_request": msgspec.to_builtins(rule_request, order="deterministic"),
        "seen": data["seen"],
        "note": data["note"],
        "save": "save" in request.POST,
    }
    return start_job(request, application.apply_rule_job, params, gettext("Applying a rule"))


@require_role(Role.MAINTAINER)
@require_POST
def remove(request: ProjectRequest, project: Project, rule_id: int) -> HttpResponse:
    """Delete a saved rule, after confirmation."""
    rules_url = reverse("rules", args=[project.slug])
    if not (rule := project.rules.filter(pk=rule_id).first()):
        messages.info(request, gettext("That rule had already been removed."))
    elif "confirmed" in request.POST:
        rule.delete()
        messages.success(request, gettext("The rule %(rule)s is removed.") % {"rule": rule})
    else:
        heading = gettext("Remove the rule %(rule)s?") % {"rule": rule}
        effect = gettext("Its exceptions go with it. Words keep their breaks until they are predicted again.")
        return render_confirmation(request, heading, effect, gettext("Remove"), rules_url)
    return redirect(rules_url)
