"""A list's page with its search, a word's page, and editing words in place."""

from typing import Any

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import trigger_client_event

from hyphsite.errors import InputError
from wordlists import store
from wordlists.browse.forms import ListingForm, SearchForm
from wordlists.browse.query import Query, count_matches
from wordlists.browse.search import REQUEST_TIMEOUT, read_page
from wordlists.browse.words import AmbiguousSpellingError, add_words, edit_word, exclude_word, load_provenance
from wordlists.core.entries import Entry
from wordlists.core.text.spelling import compute_input_key
from wordlists.history.changes import find_undo_ids, is_single_word_change, undoable
from wordlists.models import STATUS_LABELS, Project, Role, WordList
from wordlists.projects.web import ProjectRequest, compute_form_token, require_role
from wordlists.review.decisions.threads import load_threads
from wordlists.review.decisions.verdicts import DecisionOutcome
from wordlists.review.items.sync import sync_queues
from wordlists.store.words import compute_stamp, find_disagreeing_lists


def build_entry_rows(project: Project, entries: list[Entry]) -> list[tuple[Entry, str]]:
    """Return each of `entries` with the name of its source."""
    sources = project.sources.filter(pk__in={entry.source for entry in entries})
    source_names = dict(sources.values_list("pk", "name"))
    return [(entry, source_names.get(entry.source, "")) for entry in entries]


@require_role(Role.VIEWER)
def list_detail(request: ProjectRequest, project: Project, word_list: WordList) -> HttpResponse:
    """Show a list's search results. A timed-out search resumes by POST, as its state may not fit in a URL."""
    form = ListingForm(word_list, request.GET)
    context: dict[str, Any] = {"word_list": word_list, "form": form}
    if form.is_valid():
        try:
            name, resume = request.GET.get("page", ""), request.POST.get("resume", "")
            page = read_page(word_list, form.query, name, resume, by_ending=form.by_ending)
            context |= {
                "page": page,
                "rows": build_entry_rows(project, page.entries),
                "has_filters": form.query.has_filters,
            }
        except InputError as error:
            context["error"] = error
    if request.htmx:
        return render(request, "browse/results.html", context)
    return render(request, "browse/list.html", context | build_counts_context(word_list))


def build_counts_context(word_list: WordList) -> dict[str, Any]:
    """Return the template context for the word counts of `word_list`."""
    counts = word_list.counts
    statuses = [(status.name.lower(), label) for status, label in STATUS_LABELS.items()]
    return {"counts": counts, "statuses": [(name, label, counts[name]) for name, label in statuses]}


def render_match_count(request: ProjectRequest, word_list: WordList, query: Query) -> HttpResponse:
    """Render the count of matches of `query`. An incomplete count requests its own continuation."""
    previous_count = request.GET.get("counted", "")[:12]
    try:
        match_count, start = count_matches(
            word_list, query, start=request.GET.get("from", ""), timeout=REQUEST_TIMEOUT
        )
    except InputError as error:
        return render(request, "browse/count.html", {"error": error})
    total = match_count + (int(previous_count) if previous_count.isdecimal() else 0)
    return render(request, "browse/count.html", {"total": total, "start": start})


@require_role(Role.VIEWER)
@require_safe
def count_words(request: ProjectRequest, project: Project, word_list: WordList) -> HttpResponse:
    """Count the matches of a search."""
    form = SearchForm(word_list, request.GET)
    if not form.is_valid():
        return render(request, "browse/count.html", {"error": form.errors.as_text()})
    return render_match_count(request, word_list, form.query)


def _get_requested_key(request: ProjectRequest) -> str:
    return compute_input_key(request.GET.get("w", ""), request.project.language)


def _save_edit(request: ProjectRequest, word_list: WordList) -> DecisionOutcome:
    # An empty stamp would disable the check for a stale edit.
    seen_stamp, note = request.POST.get("seen") or "unknown", request.POST.get("note", "")
    key, token = _get_requested_key(request), compute_form_token(request)
    if "exclude" in request.POST:
        return exclude_word(word_list, request.user, key, seen_stamp, note, token)
    text = request.POST.get("text", "")
    loanword = request.POST["loanword"] == "yes" if "loanword" in request.POST else None
    return edit_word(word_list, request.user, key, text, seen_stamp, note, token, loanword=loanword)


def _build_editor_context(request: ProjectRequest, entry: Entry, error: InputError | None) -> dict[str, Any]:
    """Return the editor's context. After an `error` it keeps the typed text and the stamp that was shown."""
    if error:
        return {
            "typed_text": request.POST.get("text", ""),
            "seen_stamp": request.POST.get("seen", ""),
            "error": error,
        }
    return {"typed_text": " ".join(entry.variants) or entry.marked_text, "seen_stamp": compute_stamp(entry)}


@require_role(Role.VIEWER, post_role=Role.LINGUIST)
@never_cache
def word_detail(request: ProjectRequest, project: Project, word_list: WordList) -> HttpResponse:
    """Show a word's provenance, history and thread. A POST edits it."""
    key, error = _get_requested_key(request), None
    if request.method == "POST":
        try:
            outcome = _save_edit(request, word_list)
            messages.add_message(
                request, messages.SUCCESS if outcome.saved else messages.WARNING, outcome.message
            )
            return redirect(request.get_full_path())
        except InputError as input_error:
            error = input_error
    provenance = load_provenance(word_list, key)
    if not provenance.history and not provenance.other_entries:
        raise Http404
    change_ids = [change.pk for change, _word_change in provenance.history]
    undo_by_change = find_undo_ids(change_ids)
    # Undoing from here must not affect other words, so larger change sets are undone on their own page.
    undoable_changes = (
        undoable(project, request.user)
        .filter(pk__in=change_ids, interactive=True)
        .exclude(pk__in=undo_by_change)
    )
    single_word_ids = {
        change.pk
        for change in undoable_changes.prefetch_related("word_lists")
        if is_single_word_change(change, key)
    }
    sync_queues(project)
    thread = load_threads(project, [key], request.user)[key]
    entries_by_list = dict(provenance.other_entries) | (
        {word_list: provenance.entry} if provenance.entry else {}
    )
    context = {
        "word_list": word_list,
        "key": key,
        "provenance": provenance,
        "history": [
            (change, word_change, undo_by_change.get(change.pk), change.pk in single_word_ids)
            for change, word_change in provenance.history
        ],
        "review_items": project.review_items.filter(key=key, is_open=True),
        "thread": thread,
        "reviewer_names": thread.format_reviewers(provenance.entry) if provenance.entry else "",
        "disagreeing_lists": find_disagreeing_lists(entries_by_list),
        **(_build_editor_context(request, provenance.entry, error) if provenance.entry else {"error": error}),
    }
    return render(request, "browse/word.html", context)


@require_role(Role.LINGUIST)
def edit_row(request: ProjectRequest, project: Project, word_list: WordList) -> HttpResponse:
    """Render one row of the list page: as an editor or, once saved or cancelled, with its current entry."""
    context: dict[str, Any] = {"word_list": word_list}
    error = None
    if request.method == "POST":
        try:
            context["outcome"] = _save_edit(request, word_list)
        except InputError as input_error:
            error = input_error
    if not (entry := store.get_entry(word_list, _get_requested_key(request))):
        return render(request, "error.html", {"message": _("The list no longer has this word.")}, status=404)
    if "outcome" in context or "cancel" in request.GET:
        context |= {
            "rows": build_entry_rows(project, [entry]),
            "just_edited": True,
            **build_counts_context(word_list),
        }
        return render(request, "browse/edited.html", context)
    return render(
        request,
        "browse/editor.html",
        context | {"entry": entry, **_build_editor_context(request, entry, error)},
    )


@require_role(Role.LINGUIST)
@require_POST
def add_to_list(request: ProjectRequest, project: Project, word_list: WordList) -> HttpResponse:
    """Add the typed words to the list."""
    text, unbroken = request.POST.get("words", ""), "unbroken" in request.POST
    as_typed = "as_typed" in request.POST
    context: dict[str, Any] = {
        "word_list": word_list,
        "typed_text": text,
        "unbroken": unbroken,
        "as_typed": as_typed,
    }
    try:
        outcome, existing_keys = add_words(
            word_list, request.user, text, unbroken=unbroken, as_typed=as_typed
        )
    except InputError as error:
        context |= {"error": error, "asks_spelling": isinstance(error, AmbiguousSpellingError)}
        return render(request, "browse/add.html", context)
    context = {
        "word_list": word_list,
        "outcome": outcome,
        "existing_keys": existing_keys,
        **build_counts_context(word_list),
    }
    response = render(request, "browse/add.html", context)
    return trigger_client_event(response, "added")
