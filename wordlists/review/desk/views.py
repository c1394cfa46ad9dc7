"""The JSON endpoints of the desk's script. Every request is idempotent."""

from collections.abc import Callable, Sequence
from datetime import datetime
from functools import wraps
from typing import Annotated, Any, NamedTuple

import msgspec
from django.contrib.auth.models import User
from django.contrib.humanize.templatetags.humanize import intcomma
from django.http import HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST
from msgspec import Meta, Struct

from hyphsite.errors import InputError
from hyphsite.jobs import Json
from wordlists.core.text.breaks import extract_spelling
from wordlists.core.text.kinds import inherit_kinds
from wordlists.core.text.normalisation import parse_hyphenation, parse_marked_word, parse_word
from wordlists.core.text.spelling import compute_key, parse_breaks
from wordlists.models import Project, Queue, Role
from wordlists.projects.web import ProjectRequest, require_role
from wordlists.review import leases, submissions
from wordlists.review.decisions.recent import is_marked_as_loanword
from wordlists.review.decisions.threads import build_thread_url
from wordlists.review.decisions.verdicts import Decision, DecisionOutcome, format_keys
from wordlists.review.decisions.writer import save_decisions
from wordlists.review.desk import groups, policies
from wordlists.review.desk.cards import build_cards
from wordlists.review.desk.evidence import Evidence
from wordlists.review.views import find_filtered_items
from wordlists.review.withdrawal import undo_submission
from wordlists.store.words import find_or_build_words

BoundedText = Annotated[str, Meta(max_length=1000, pattern=r"^[^\x00]*$")]
KeyList = Annotated[list[BoundedText], Meta(max_length=5000)]


class DecideAction(Struct, tag="decide"):
    token: BoundedText
    decisions: list[Decision]


class ApplyPolicyAction(Struct, tag="policy"):
    token: BoundedText
    old: BoundedText
    new: BoundedText
    search: BoundedText
    keys: KeyList  # the ticked rows
    exceptions: KeyList  # the unticked rows


class CommentAction(Struct, tag="comment"):
    token: BoundedText
    word: BoundedText
    text: str


class AskAction(CommentAction, tag="ask"):
    pass


class ParseTypedAction(Struct, tag="read"):
    """Parses a typed hyphenation. Only the server knows the spelling changes that `Zuk-ker` may stand for."""

    word: BoundedText  # any marked text of the word
    typed: BoundedText


class UndoAction(Struct, tag="undo"):
    of: BoundedText


class SkipAction(Struct, tag="skip"):
    key: BoundedText


class UnskipAction(Struct, tag="unskip"):
    keys: KeyList | None = None  # None means all skipped words


class RenewLeasesAction(Struct, tag="renew"):
    keys: KeyList


class ReleaseLeasesAction(Struct, tag="release"):
    keys: KeyList
    leased_by: Annotated[datetime, Meta(tz=True)] | None = None  # server time, from a response's `now`


DeskAction = (
    DecideAction
    | ApplyPolicyAction
    | CommentAction
    | AskAction
    | ParseTypedAction
    | UndoAction
    | SkipAction
    | UnskipAction
    | RenewLeasesAction
    | ReleaseLeasesAction
)


class ActionResponse(NamedTuple):
    """The JSON response to an action. With no `message` or `warning`, the action succeeded as requested."""

    message: str = ""
    warning: str = ""  # something that the reviewer did not expect, and must see
    thread: str = ""  # the URL of the discussion that the warning refers to
    decided: int = 0  # the count of words on which the reviewer's decision now counts
    reading: str = ""  # the marked text that was typed
    stale: Sequence[str] = ()  # the keys that were not saved, because they had changed


def perform_action(project: Project, user: User, action: DeskAction) -> ActionResponse:
    """Perform `action` as `user`. Raise InputError if it is invalid."""
    match action:
        case DecideAction(token, decisions):
            return _build_decision_response(
                project, save_decisions(project, user, decisions, token=token, add=True)
            )
        case ApplyPolicyAction(token, old, new, search, keys, exceptions):
            count = policies.apply_policy(
                project, user, _parse_correction(project, old, new), search, keys, exceptions, token
            )
            return ActionResponse(_("Words resolved by the policy: %(count)s.") % {"count": intcomma(count)})
        case AskAction(token, word, text):
            submissions.ask_question(project, user, word, text, token)
        case CommentAction(token, word, text):
            submissions.add_comment(project, user, word, text, token)
        case ParseTypedAction(word, typed_text):
            return ActionResponse(reading=_parse_typed(project, word, typed_text))
        case UndoAction(token):
            return _perform_undo(project, user, token)
        case SkipAction(key):
            leases.skip_word(project, user, key)
        case UnskipAction(keys):
            leases.unskip_words(project, user, keys)
        case RenewLeasesAction(keys):
            leases.lease_words(project, user, keys)
        case ReleaseLeasesAction(keys, leased_by):
            leases.release_leases(project, user, keys, leased_by)
    return ActionResponse()


def _parse_typed(project: Project, word: str, typed_text: str) -> str:
    listed = parse_marked_word(word, project.language, joints=True)
    marked = parse_hyphenation(
        typed_text, extract_spelling(listed), project.language, joints=project.marks_kinds
    )
    return inherit_kinds(listed, marked)


def _build_decision_response(project: Project, outcome: DecisionOutcome) -> ActionResponse:
    response = ActionResponse(
        decided=len(outcome.saved + outcome.waiting + outcome.discussed), stale=outcome.stale
    )
    if outcome.discussed:
        return response._replace(
            warning=outcome.message, thread=build_thread_url(project, outcome.discussed[0])
        )
    if outcome.stale:
        return response._replace(warning=outcome.message)
    return response if outcome.is_all_written else response._replace(message=outcome.message)


def _perform_undo(project: Project, user: User, token: str) -> ActionResponse:
    keys, skipped_message = undo_submission(project, user, token)
    if skipped_message:
        return ActionResponse(warning=skipped_message)
    # Undoing the decision that closed a discussion is meant to reopen it, so that needs no warning.
    discussions = project.review_items.filter(reason=Queue.DISCUSSION, is_open=True, key__in=keys)
    if discussed_keys := list(discussions.exclude(closed_by__token=token).values_list("key", flat=True)):
        warning = _("Your part is withdrawn, but this stays in the discussion: %(words)s.")
        return ActionResponse(
            warning=warning % {"words": format_keys(discussed_keys)},
            thread=build_thread_url(project, discussed_keys[0]),
        )
    return ActionResponse()


class BatchRequest(Struct):
    """Requests more cards. The desk holds the keys `cards`, and has unsaved decisions on `unsaved`."""

    cards: KeyList
    unsaved: KeyList


class GroupRequest(Struct):
    """Requests the group of `key`, without the words in `unsaved`."""

    key: BoundedText
    unsaved: KeyList


class EvidenceRequest(Struct):
    """Requests the current evidence about `gaps` of the word that the hyphenation `word` spells."""

    word: BoundedText
    gaps: Annotated[list[Annotated[int, Meta(gt=0)]], Meta(max_length=100)]


class CorrectionRequest(Struct):
    """Requests the other words to which the correction from `old` to `new` applies."""

    old: BoundedText
    new: BoundedText
    is_correction: bool = True  # `old` was the listed hyphenation, not only a proposal
    lease: bool = False  # the rows are to be shown, not only counted


def json_view(body_type: Any) -> Callable[[Callable[..., Json]], Callable[..., Any]]:
    """Return a decorator for a linguist's POST view whose JSON body decodes as `body_type`.

    Invalid input gives status 400 with a message to show. A desk names its reviewer in `X-Reviewer`, because
    someone else may sign in in another tab while it is open; a mismatch gives status 409.
    """

    def wrap_view(view: Callable[..., Json]) -> Callable[..., Any]:
        @require_role(Role.LINGUIST)
        @require_POST
        @wraps(view)
        def wrapper(request: ProjectRequest, project: Project, **kwargs: str) -> HttpResponse:
            if request.headers.get("X-Reviewer") not in (None, str(request.user.pk)):
                return HttpResponse(status=409)
            try:
                payload = msgspec.json.decode(request.body, type=body_type)
                response_data = view(request, project, payload, **kwargs)
                return JsonResponse({**response_data, "now": timezone.now().isoformat()})
            except (InputError, msgspec.DecodeError, UnicodeDecodeError) as error:
                return JsonResponse({"refusal": str(error)}, status=400)

        return wrapper

    return wrap_view


@json_view(BatchRequest)
def assign_items(request: ProjectRequest, project: Project, batch: BatchRequest, queue: str) -> Json:
    """Renew the desk's leases, lease enough items of `queue` to fill its batch, and return their cards."""
    items, user = find_filtered_items(request, project, queue), request.user
    unavailable = leases.find_unavailable_keys(project, user)
    counts = leases.count_queue(items, unavailable)
    missing_count, held_keys = counts.batch_size - len(batch.cards), batch.cards + batch.unsaved
    lease_result = leases.lease_items(project, user, items, missing_count, held_keys, unavailable)
    cards = build_cards(
        project, user, lease_result.new_items, items.exclude(key__in=lease_result.unavailable.keys)
    )
    # Computed now and not when the page was opened, so that it never leads to an empty queue.
    next_queue = (
        None
        if cards or batch.cards
        else leases.find_next_queue(project, lease_result.unavailable, excluded_queue=queue)
    )
    return {
        "cards": [render_to_string("review/card.html", {"project": project, "card": card}) for card in cards],
        "onward": next_queue and _build_queue_link(project, next_queue),
        "lost": lease_result.lost_keys,
        "counts": {**counts._asdict(), "batch": counts.batch_size},
    }


def _build_queue_link(project: Project, queue: Queue) -> Json:
    return {"label": queue.label, "address": reverse("queue", args=[project.slug, queue])}


@json_view(DeskAction)
def desk_action(request: ProjectRequest, project: Project, action: DeskAction) -> Json:
    """Perform one of the desk's actions."""
    return perform_action(project, request.user, action)._asdict()


@json_view(GroupRequest)
def group_table(request: ProjectRequest, project: Project, payload: GroupRequest, queue: str) -> Json:
    """Lease the group of a word, and return it as a table."""
    items = find_filtered_items(request, project, queue).exclude(key__in=set(payload.unsaved) - {payload.key})
    rows = groups.lease_group(project, request.user, items, payload.key)
    return _render_table(project, rows, is_group=True)


@json_view(EvidenceRequest)
def card_evidence(request: ProjectRequest, project: Project, payload: EvidenceRequest) -> Json:
    """Render the evidence of a card again, because a similar word has been decided since its assignment."""
    text = parse_word(payload.word, project.language)
    key = compute_key(text, project.language)
    word = find_or_build_words(project, {key: text})[key]
    evidence = Evidence(project).collect_for_word(word, [gap for gap in payload.gaps if gap < len(key)])
    context = {"project": project, "evidence": evidence, "gaps": payload.gaps}
    return {"html": render_to_string("review/similar_words.html", context)}


@json_view(CorrectionRequest)
def same_correction(request: ProjectRequest, project: Project, payload: CorrectionRequest) -> Json:
    """Return the words that a policy would cover or, without one, that share the corrected letters."""
    old, new = _parse_correction(project, payload.old, payload.new)
    if parse_breaks(old) == parse_breaks(new):  # only a kind was changed
        return {"count": 0}
    if is_marked_as_loanword(project, compute_key(new, project.language)):
        return {"count": 0}
    if offer := policies.find_policy(project, request.user, old, new):
        table = _render_table(project, offer.rows, offer=offer, old=old, new=new) if payload.lease else {}
        return table | {"count": offer.count, "policy": str(offer.policy)}
    if not payload.is_correction:
        return {"count": 0}
    matches = groups.find_same_correction(project, request.user, old, new)
    rows = matches.rows
    if payload.lease:
        leased_keys = leases.lease_words(project, request.user, [row.key for row in rows])
        rows = [row for row in rows if row.key in leased_keys]
    return _render_table(project, rows, old=old, new=new, is_complete=matches.complete)


def _parse_correction(project: Project, old: str, new: str) -> tuple[str, str]:
    return parse_word(old, project.language), parse_word(new, project.language)


def _render_table(project: Project, rows: list[groups.GroupRow], **context: Any) -> Json:
    context |= {"project": project, "rows": rows, "is_full": len(rows) == groups.MAX_ROW_COUNT}
    context["has_frequencies"] = any(row.frequency for row in rows)
    return {"count": len(rows), "html": render_to_string("review/table.html", context)}
