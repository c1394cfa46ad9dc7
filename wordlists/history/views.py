"""The activity page, a change set's page, and undoing."""

from datetime import timedelta
from functools import partial
from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db.models import Count, Max, QuerySet, Sum
from django.http import HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, render
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from wordlists.core.text.spelling import compute_input_key
from wordlists.history.changes import (
    filter_by_author_and_period,
    find_authors,
    find_coauthored_ids,
    find_newest_change_ids,
    find_undo_ids,
    load_word_changes,
    load_word_previews,
    undoable,
)
from wordlists.history.undo import MAX_INTERACTIVE_SIZE, has_pattern_edit, undo, undo_change, undo_changes
from wordlists.models import ChangeSet, ChangeSetKind, Project, Reversal, Role, WordList
from wordlists.projects.web import ProjectRequest, redirect_back, redirect_if_edited, require_role, start_job

KIND_CHOICES = [("", _("any")), *ChangeSetKind.choices]
MAX_ID = 2**62

CHANGES_PER_PAGE = 30
WORDS_PER_PAGE = 100
PREVIEW_WORD_COUNT = 3


class ActivityForm(forms.Form):
    """The filters of the activity page."""

    kind = forms.ChoiceField(label=_("Kind"), required=False, choices=KIND_CHOICES)
    list = forms.ModelChoiceField(
        WordList.objects.none(), label=_("List"), required=False, empty_label=_("any"), to_field_name="slug"
    )
    person = forms.ModelChoiceField(
        User.objects.none(), label=_("Person"), required=False, empty_label=_("anyone")
    )
    before = forms.IntegerField(required=False, min_value=0, max_value=MAX_ID)

    def __init__(self, project: Project, data: QueryDict) -> None:
        super().__init__(data)
        self.project = project
        fields: dict[str, Any] = self.fields
        fields["list"].queryset = project.lists
        fields["person"].queryset = find_authors(project.changes.all())

    def find_newest_changes(self, limit: int) -> QuerySet[ChangeSet]:
        """Return the newest `limit` change sets that match the filters; none if the form is invalid."""
        if not self.is_valid():
            return ChangeSet.objects.none()
        kind, word_list, author, before = map(self.cleaned_data.get, ("kind", "list", "person", "before"))
        ids = find_newest_change_ids(
            self.project, limit, kind=kind, word_list=word_list, author=author, before=before
        )
        return ChangeSet.objects.filter(pk__in=ids).order_by("-pk")


def _build_datetime_field(label: Any) -> forms.DateTimeField:
    widget = forms.DateTimeInput({"type": "datetime-local"}, "%Y-%m-%dT%H:%M")
    return forms.DateTimeField(label=label, widget=widget)


class PeriodForm(forms.Form):
    """Selects one person's change sets in a period, among those that the user may undo."""

    person = forms.ModelChoiceField(User.objects.none(), label=_("Person"), empty_label=None)
    kind = forms.ChoiceField(label=_("Kind"), required=False, choices=KIND_CHOICES)
    since = _build_datetime_field(_("From"))
    until = _build_datetime_field(_("To"))

    def __init__(
        self, undoable_changes: QuerySet[ChangeSet], data: QueryDict | None, initial: dict[str, Any]
    ) -> None:
        super().__init__(data, initial=initial)
        self.undoable_changes = undoable_changes
        fields: dict[str, Any] = self.fields
        fields["person"].queryset = find_authors(undoable_changes)

    def clean(self) -> None:
        if self.errors:
            return
        if not 1970 < self.cleaned_data["since"].year <= self.cleaned_data["until"].year < 9999:
            self.add_error("until", gettext("Give a period that ends after it begins, with years in full."))
        elif self.cleaned_data["until"] < self.cleaned_data["since"]:
            self.add_error("until", gettext("The period ends before it begins."))

    def find_changes(self) -> QuerySet[ChangeSet]:
        """Return the selected change sets. The form must be valid. The period includes its last minute."""
        data = self.cleaned_data
        changes = self.undoable_changes.filter(kind=data["kind"]) if data["kind"] else self.undoable_changes
        return filter_by_author_and_period(
            changes, data["person"], data["since"], data["until"] + timedelta(minutes=1)
        )


@require_role(Role.VIEWER)
@require_safe
def activity(request: ProjectRequest, project: Project) -> HttpResponse:
    """List the project's change sets, newest first."""
    form = ActivityForm(project, request.GET)
    queryset = form.find_newest_changes(CHANGES_PER_PAGE + 1).select_related("author", "submission")
    changes = list(queryset.defer("submission__results").prefetch_related("word_lists"))
    page_changes = changes[:CHANGES_PER_PAGE]
    undo_by_change = find_undo_ids([change.pk for change in page_changes])
    previews = load_word_previews(page_changes, PREVIEW_WORD_COUNT)
    coauthored_ids = find_coauthored_ids(page_changes)
    rows = [
        (change, previews.get(change.pk), undo_by_change.get(change.pk), change.pk in coauthored_ids)
        for change in page_changes
    ]
    next_cursor = changes[-2].pk if len(changes) > CHANGES_PER_PAGE else None
    return render(request, "history/activity.html", {"form": form, "rows": rows, "next_cursor": next_cursor})


@require_role(Role.VIEWER)
@require_safe
def change_detail(request: ProjectRequest, project: Project, change_id: int) -> HttpResponse:
    """Show the words that a change set changed in one of its lists."""
    change = get_object_or_404(project.changes, pk=change_id)
    word_lists = list(change.word_lists.all())
    selected_list = next(
        (word_list for word_list in word_lists if word_list.slug == request.GET.get("list")), None
    )
    selected_list = selected_list or next(iter(word_lists), None)  # An edit of the pattern file has no list.
    start = compute_input_key(request.GET.get("from", ""), project.language)
    changed_words = (
        load_word_changes(change, selected_list, WORDS_PER_PAGE + 1, start) if selected_list else []
    )
    context: dict[str, Any] = {
        "change": change,
        "word_lists": word_lists,
        "word_list": selected_list,
        "start": start,
        "word_changes": changed_words[:WORDS_PER_PAGE],
        "next_key": changed_words[-1].key if len(changed_words) > WORDS_PER_PAGE else "",
        "undone_by": find_undo_ids([change.pk]).get(change.pk),
        "has_pattern_edit": not word_lists and has_pattern_edit(change),
        "may_undo": undoable(project, request.user).filter(pk=change.pk).exists(),
    }
    if reversal := Reversal.objects.filter(change=change).first():
        lists = project.word_lists.in_bulk()
        context["reversal"] = reversal
        lists_by_key = {key: lists[word_list] for word_list, key in reversal.examples}
        context["skipped_words"] = [(example_list, key) for key, example_list in lists_by_key.items()]
    return render(request, "history/change.html", context)


@require_role(Role.LINGUIST)
@require_POST
def undo_change_set(request: ProjectRequest, project: Project, change_id: int) -> HttpResponse:
    """Undo one change set, in a job if it is large."""
    change = get_object_or_404(project.changes, pk=change_id)
    if not undoable(project, request.user).filter(pk=change.pk).exists():
        raise PermissionDenied(
            gettext("Linguists can undo their own decisions. Ask a maintainer to undo this.")
        )
    if change.size > MAX_INTERACTIVE_SIZE:
        params = {"change_id": change.pk, "author_id": request.user.pk}
        return start_job(request, undo_change, params, gettext("Undoing %(change)s") % {"change": change})
    result = undo(change, request.user)
    level = (
        messages.SUCCESS
        if (result.change or result.is_repeat) and not result.left_alone
        else messages.WARNING
    )
    messages.add_message(request, level, result.summary)
    return redirect_back(request, "change", project.slug, (result.change or change).pk)


@require_role(Role.LINGUIST)
@require_http_methods(["GET", "HEAD", "POST"])
def undo_period(request: ProjectRequest, project: Project) -> HttpResponse:
    """Undo a person's work in the period that the URL gives.

    GET previews it, and POST undoes what was previewed.
    """
    now = timezone.localtime()
    initial = {"person": request.user.pk, "since": now - timedelta(hours=1), "until": now}
    form = PeriodForm(undoable(project, request.user), request.GET or None, initial=initial)
    if new_preview := redirect_if_edited(
        request, request.path, partial(PeriodForm, form.undoable_changes, initial=initial)
    ):
        return new_preview
    context: dict[str, Any] = {
        "form": form,
        "has_undoable_changes": find_authors(form.undoable_changes).exists(),
    }
    if form.is_valid():
        changes = form.find_changes()
        last_id = request.POST.get("last", "")[:18]
        if last_id.isdecimal() and (
            change_ids := list(changes.filter(pk__lte=int(last_id)).values_list("pk", flat=True))
        ):
            period = {name: f"{form.cleaned_data[name]:%Y-%m-%d %H:%M}" for name in ("since", "until")}
            message_params = {"person": form.cleaned_data["person"], **period}
            note = gettext("Undid the work of %(person)s from %(since)s to %(until)s") % message_params
            title = gettext("Undoing the work of %(person)s") % message_params
            params = {"change_ids": change_ids, "author_id": request.user.pk, "note": note}
            return start_job(request, undo_changes, params, title)
        totals = list(
            changes.values_list("kind").annotate(Count("pk"), Sum("word_count"), Max("pk")).order_by("kind")
        )
        context["totals"] = [
            (ChangeSetKind(kind).label, change_count, word_count)
            for kind, change_count, word_count, _last_id in totals
        ]
        context["last_change_id"] = max((row[-1] for row in totals), default=0)
    return render(request, "history/period.html", context)
