"""The discussion pages: a word's thread, the open discussions, and a reviewer's pending decisions."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from hyphsite.errors import InputError
from wordlists.core.entries import Status
from wordlists.core.text.spelling import compute_input_key, escape_hyphens
from wordlists.models import Project, Queue, Role
from wordlists.projects.web import (
    ProjectRequest,
    compute_form_token,
    flash_input_errors,
    parse_int_or_404,
    redirect_back,
    require_role,
)
from wordlists.review import submissions
from wordlists.review.decisions.threads import build_thread_url, load_threads
from wordlists.review.decisions.verdicts import Decision, Verdict, format_vote, parse_decision
from wordlists.review.decisions.writer import clean_note, save_decisions
from wordlists.review.desk.cards import collect_proposals, describe_origin
from wordlists.review.items.queries import find_open_items
from wordlists.review.views import PAGE_SIZE, build_queue_context
from wordlists.review.withdrawal import withdraw_vote
from wordlists.store.words import WordInLists, compute_stamp, find_or_build_words

THREADS_PER_PAGE = 30


class StaleDecisionError(InputError):
    """The word changed after its thread was shown. The page shows it again, with the typed fields."""


@require_role(Role.VIEWER)
@require_safe
@never_cache
def thread_list(request: ProjectRequest, project: Project) -> HttpResponse:
    """List the open discussions."""
    context = build_queue_context(request, project, Queue.DISCUSSION)
    page = Paginator(find_open_items(project, Queue.DISCUSSION), THREADS_PER_PAGE).get_page(
        request.GET.get("page")
    )
    threads = load_threads(project, [item.key for item in page], request.user)
    context |= {"page": page, "rows": [(item, threads[item.key]) for item in page]}
    return render(request, "review/discussion.html", context)


@require_role(Role.VIEWER, post_role=Role.LINGUIST)
@never_cache
def thread_detail(request: ProjectRequest, project: Project) -> HttpResponse:
    """Show the thread of the word `w`. A POST decides, asks, comments or withdraws."""
    word = _get_word_or_404(project, compute_input_key(request.GET.get("w", ""), project.language))
    key, shown_fields = word.entry.key, request.POST.dict()
    error: InputError | None = None
    if request.method == "POST":
        try:
            _handle_thread_post(request, word)
            return redirect_back(request, build_thread_url(project, key))
        except StaleDecisionError as stale_error:
            error, shown_fields = stale_error, {}
        except InputError as input_error:
            error = input_error
    other_items = find_open_items(project, Queue.DISCUSSION).exclude(key=key)
    entry, thread = word.entry, load_threads(project, [key], request.user)[key]
    sources = project.sources.in_bulk(entry.sources)
    context = {
        "project": project,
        "word": word,
        "thread": thread,
        "listed_hyphenation": None if entry.status == Status.BARE else format_vote(entry),
        "origin": describe_origin(entry, thread, sources),
        "proposals": collect_proposals(entry, thread, sources),
        "seen_stamp": shown_fields.get("seen") or compute_stamp(entry),
        "shown_text": shown_fields.get("shown") or entry.marked_text,
        "error": error,
        "other_discussion_count": other_items.count(),
    }
    return render(request, "review/thread.html", context)


def _get_word_or_404(project: Project, key: str) -> WordInLists:
    """Return the word `key`, even if no list or only a lexicon has it.

    Raise Http404 if `key` is not a valid word.
    """
    queued_text = project.review_items.filter(key=key).values_list("text", flat=True).first()
    try:
        return find_or_build_words(project, {key: queued_text or escape_hyphens(key)})[key]
    except InputError as error:
        raise Http404 from error


def _handle_thread_post(request: ProjectRequest, word: WordInLists) -> None:
    project, user, data, token = request.project, request.user, request.POST, compute_form_token(request)
    if "withdraw" in data:
        _handle_withdrawal(request)
    elif "ask" in data:
        submissions.ask_question(project, user, word.entry.marked_text, data.get("comment", ""), token)
        messages.success(request, _("The word is in the discussion, for a maintainer to resolve."))
    elif "comment" in data and "seen" not in data:
        submissions.add_comment(project, user, word.entry.text, data["comment"], token)
    else:
        decision = _parse_decision_form(request, word.entry.spelling)
        comment = clean_note(data.get("comment", ""))
        outcome = save_decisions(project, user, [decision], token=token, note=data.get("note", ""), add=True)
        if outcome.stale:
            raise StaleDecisionError(outcome.message)
        if comment:
            submissions.add_comment(
                project, user, word.entry.text, comment, token and f"comment:{token[:32]}"
            )
        messages.success(request, outcome.message)


def _parse_decision_form(request: ProjectRequest, word: str) -> Decision:
    # An empty stamp would disable the check for a stale decision.
    seen_stamp = request.POST.get("seen") or "unknown"
    selected_text, typed_text = request.POST.get("reading", ""), request.POST.get("text", "").strip()
    if bool(selected_text) == bool(typed_text):
        raise InputError(
            _("Either choose one of the hyphenations, or choose “another hyphenation” and type it.")
        )
    if selected_text == "(listed)":
        return Decision(word, Verdict.KEEP, (request.POST.get("shown", ""),), seen_stamp, kinds=True)
    if selected_text == "(none)":
        return Decision(word, Verdict.NOT_A_WORD, seen=seen_stamp)
    return parse_decision(word, selected_text or typed_text, seen_stamp, kinds=bool(selected_text))


def _handle_withdrawal(request: ProjectRequest) -> None:
    with flash_input_errors(request):
        key = withdraw_vote(request.project, request.user, parse_int_or_404(request.POST["withdraw"]))
        messages.success(request, _("Your decision on %(word)s is withdrawn.") % {"word": key})


@require_role(Role.LINGUIST)
@never_cache
def pending_votes(request: ProjectRequest, project: Project) -> HttpResponse:
    """List the reviewer's own decisions that are not yet written to the lists. A POST withdraws one."""
    if "withdraw" in request.POST:
        _handle_withdrawal(request)
        return redirect(request.get_full_path())
    discussed_keys = find_open_items(project, Queue.DISCUSSION).values_list("key", flat=True)
    votes = project.votes.pending().filter(submission__author=request.user).order_by("-pk")
    listed_votes = votes.select_related("submission").defer("submission__results")
    page = Paginator(listed_votes, PAGE_SIZE).get_page(request.GET.get("page"))
    return render(
        request,
        "review/waiting.html",
        {"project": project, "page": page, "discussed_keys": set(discussed_keys)},
    )
