"""Views that need no account: a project's releases, and trying the newest one to report a word."""

import time
from typing import Any

from axes.helpers import get_client_ip_address
from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.core.cache import cache
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_http_methods, require_safe

from hyphsite.errors import InputError
from hyphsite.forms import catch_input_errors
from patterns.lab.playground import typeset_text
from patterns.models import Release
from patterns.releases.views import build_release_context, get_release_or_404, serve_release_file
from wordlists.core.text.breaks import (
    Break,
    extract_spelling,
    format_marked_text,
    parse_marked_text,
    to_plain_text,
)
from wordlists.core.text.kinds import transfer_to_spelling
from wordlists.core.text.normalisation import MAX_WORD_LENGTH, parse_hyphenation, parse_spelling
from wordlists.core.text.printed_forms import format_printed_form
from wordlists.core.text.spelling import HYPHEN, compute_key, convert_marks, satisfies_minimums
from wordlists.core.text.spelling_changes import apply_spelling_changes
from wordlists.models import Project, Report
from wordlists.review.reports.intake import MAX_NOTE_LENGTH, ReportLimitError, hash_sender, receive_report

MAX_TEXT_LENGTH = 300  # characters; in any script, this fits in a URL
MAX_REQUESTS_PER_MINUTE = 120


def _get_public_project_or_404(slug: str) -> Project:
    return get_object_or_404(Project.objects.exclude_deleted(), slug=slug, publishes_releases=True)


@login_not_required
@require_safe
def public_releases(request: HttpRequest, project: str, slug: str = "") -> HttpResponse:
    """Show the release `slug`, by default the newest, with links to the others."""
    public_project = _get_public_project_or_404(project)
    release = get_release_or_404(public_project, slug) if slug else public_project.releases.first()
    context = {"project": public_project, "releases": public_project.releases.defer("plan", "facts")}
    return render(
        request, "releases/public.html", context | (build_release_context(release) if release else {})
    )


@login_not_required
@require_safe
@cache_control(no_cache=True)  # `latest` changes, and a project may stop publishing.
def public_download(request: HttpRequest, project: str, slug: str, format: str) -> HttpResponse:
    """Send the file in `format` of the release `slug`."""
    return serve_release_file(_get_public_project_or_404(project), slug, format)


class SampleTextForm(forms.Form):
    """Takes a short text to hyphenate with the newest release."""

    text = forms.CharField(
        label=_("A word or a sentence"),
        max_length=MAX_TEXT_LENGTH,
        widget=forms.TextInput({"dir": "auto", "spellcheck": "false", "autocapitalize": "none"}),
    )


class ReportForm(forms.Form):
    """A reader's report on one word, which `release` hyphenates as `actual_text`."""

    reading = forms.CharField(
        label=_("How it should break"),
        max_length=2 * MAX_WORD_LENGTH,
        help_text=_("Put a hyphen at every place where the word may break."),
        widget=forms.TextInput({"dir": "auto", "spellcheck": "false", "autocapitalize": "none"}),
    )
    note = forms.CharField(
        label=_("Why (optional)"),
        max_length=MAX_NOTE_LENGTH,
        required=False,
        help_text=_("A rule or a dictionary helps. Only the project’s members read this."),
        widget=forms.Textarea({"rows": 2, "dir": "auto"}),
    )

    def __init__(self, data: Any, release: Release, actual_text: str) -> None:
        super().__init__(
            data,
            initial={
                "reading": convert_marks(format_printed_form(actual_text, release.project.language), HYPHEN)
            },
        )
        self.release, self.actual_text, self.language = release, actual_text, release.project.language

    def clean_reading(self) -> str:
        """Return the typed hyphenation, which must differ from `actual_text` within the minimums."""
        spelling, pattern_set = extract_spelling(self.actual_text), self.release.pattern_set
        with catch_input_errors(self, "reading"):
            typed_text = transfer_to_spelling(
                parse_hyphenation(self.cleaned_data["reading"], spelling, self.language), spelling
            )
            # A reader gives only the positions of the breaks. Members decide their kinds.
            breaks = [
                Break(break_.gap, "-", break_.change)
                for break_ in parse_marked_text(typed_text)[1]
                if not break_.discouraged
            ]
            actual_printed_text = apply_spelling_changes(self.actual_text)
            if apply_spelling_changes(format_marked_text(spelling, breaks)) == actual_printed_text:
                raise InputError(gettext("The patterns already break it so. Move, add or remove a hyphen."))
            allowed_breaks = [
                break_
                for break_ in breaks
                if break_.change
                or satisfies_minimums(
                    spelling[: break_.gap], spelling[break_.gap :], pattern_set.left, pattern_set.right
                )
            ]
            if apply_spelling_changes(format_marked_text(spelling, allowed_breaks)) == actual_printed_text:
                message = gettext(
                    "That differs only near an end of the word. These patterns always leave at least "
                    "%(left)d letters before a break and %(right)d after it."
                )
                raise InputError(message % {"left": pattern_set.left, "right": pattern_set.right})
            return format_marked_text(spelling, breaks)
        return ""

    def build_report(self, ip_address: str) -> Report:
        """Return an unsaved Report from the valid form, sent from `ip_address`."""
        return Report(
            project=self.release.project,
            key=compute_key(to_plain_text(self.actual_text), self.language),
            released_text=self.actual_text,
            release=self.release.name,
            sender=hash_sender(ip_address),
            **self.cleaned_data,
        )


def _check_rate_limit(request: HttpRequest) -> bool:
    """Count `request`, and return whether its sender is within MAX_REQUESTS_PER_MINUTE.

    The count is in this process's memory, so that anonymous requests write nothing to the database.
    """
    key = f"request-count-{hash_sender(get_client_ip_address(request) or '')}-{int(time.time()) // 60}"
    cache.set(key, request_count := cache.get(key, 0) + 1, 60)
    return bool(request_count <= MAX_REQUESTS_PER_MINUTE)


@login_not_required
@require_http_methods(["GET", "HEAD", "POST"])
def report_word(request: HttpRequest, project: str) -> HttpResponse:
    """Hyphenate the query parameter `text` with the newest release, and accept a report on one of its words.

    The reported word is the query parameter `word`, or the text's only word.
    """
    public_project = get_object_or_404(Project.objects.exclude_deleted(), slug=project, takes_reports=True)
    text_form = SampleTextForm(request.GET if "text" in request.GET else None)
    release, status = public_project.releases.defer("plan", "facts").first(), 200
    context: dict[str, Any] = {"project": public_project, "release": release, "text_form": text_form}
    if release and text_form.is_valid() and not _check_rate_limit(request):
        message = gettext("One network address may try %(limit)d texts a minute. Please wait a moment.")
        text_form.add_error("text", message % {"limit": MAX_REQUESTS_PER_MINUTE})
        response = render(request, "releases/report.html", context, status=429)
        response["Retry-After"] = "60"
        return response
    if release and text_form.is_valid():
        words = typeset_text(text_form.cleaned_data["text"], [release.pattern_set])[0].words
        context["words"] = words = list({word.spelling: word for word in words}.values())
        selected_words = [
            word for word in words if len(words) == 1 or word.spelling == request.GET.get("word")
        ]
        with catch_input_errors(text_form, "text"):
            if not words:
                raise InputError(gettext("There is no word in this."))
            for word in selected_words:
                parse_spelling(word.spelling, public_project.language)  # Reject what a list cannot store.
                context["form"] = ReportForm(request.POST or None, release, word.marked)
    if (form := context.get("form")) and form.is_valid():
        try:
            receive_report(form.build_report(get_client_ip_address(request) or ""))
        except ReportLimitError as error:
            form.add_error(None, str(error))
            status = 429
        else:
            confirmation = gettext("Thank you. Your report of “%(word)s” has reached the project’s members.")
            messages.success(request, confirmation % {"word": extract_spelling(form.actual_text)})
            query = text_form.cleaned_data if len(context["words"]) > 1 else None
            return redirect(reverse("report_word", args=[project], query=query))
    return render(request, "releases/report.html", context, status=status)
