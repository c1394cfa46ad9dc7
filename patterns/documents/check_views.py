"""The pages that check a document: the form, and the findings."""

from typing import Any, NamedTuple

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from patterns.documents import project_check
from patterns.documents.findings import Finding, Severity
from patterns.formats.bundled import find_language, list_languages
from patterns.training.pattern_sets import import_bundled_patterns, query_pattern_sets
from wordlists.core.text.spelling import compute_key
from wordlists.importing.sentences import Quotation, load_quotations
from wordlists.models import Analysis, AnalysisTopic, Project, Queue, Role, Upload, WordList
from wordlists.projects.web import ProjectRequest, require_role, start_job
from wordlists.review.items.findings import describe_finding
from wordlists.store import analyses

# The label and the description of each group of findings.
GROUP_TEXTS = {
    Severity.BAD.value: (_("Bad breaks"), _("A trusted list contradicts a break, or it is probably wrong.")),
    Severity.POSSIBLE.value: (_("Possible"), _("A break is 10% to 50% likely to be wrong.")),
    Severity.UNLIKELY.value: (_("Slight doubts"), _("A break is 2% to 10% likely to be wrong.")),
    Severity.MISSED.value: (_("Missed breaks"), _("The patterns lack a break. That only loosens a line.")),
    project_check.RESOLVED: (
        _("Already resolved"),
        _("The house style or an earlier decision corrects these words. They are in the exceptions."),
    ),
}


class CheckForm(forms.Form):
    """Takes a document, and the patterns to check it with."""

    file = forms.FileField(
        label=_("Document"),
        help_text=_("A .docx, .odt, .epub, HTML, Markdown, LaTeX, USFM or text file, or a zip of them."),
    )
    patterns = forms.ChoiceField(label=_("Patterns that your program uses"))
    list_name = forms.CharField(
        label=_("List for its words"),
        max_length=100,
        required=False,
        help_text=_("By default it is named after the file."),
    )
    encoding = forms.CharField(
        label=_("Encoding"), max_length=40, required=False, help_text=_("For a text file that is not UTF-8.")
    )

    def __init__(self, project: Project, data: Any, files: Any) -> None:
        sets = query_pattern_sets(project)
        default_set = sets.filter(imported=True).first() or sets.first()
        language = find_language(project.language) if project.language else None
        initial_choice = default_set.pk if default_set else language and language.tag
        super().__init__(data, files, initial={"patterns": initial_choice})
        self.fields["patterns"].choices = [  # type: ignore[attr-defined]
            ("", ""),
            (_("This project's patterns"), list(sets.values_list("pk", "name"))),
            (_("Existing patterns, from LibreOffice"), list(list_languages())),
        ]


class FindingRow(NamedTuple):
    """A row of the table of findings."""

    finding: Finding
    reason: str
    quotations: list[Quotation]
    is_decided: bool


@require_role(Role.VIEWER, post_role=Role.MAINTAINER)
def documents_page(request: ProjectRequest, project: Project) -> HttpResponse:
    """Show the form and the earlier checks. A valid POST starts a check."""
    form = CheckForm(project, request.POST or None, request.FILES or None)
    if request.method != "POST" or not form.is_valid():
        list_ids = set(project.lists.values_list("pk", flat=True))
        checks = project.analyses.filter(topic=AnalysisTopic.DOCUMENT)
        context = {"form": form, "checks": [check for check in checks if check.lists[0] in list_ids]}
        return render(request, "documents/check.html", context)
    file, choice = form.cleaned_data["file"], form.cleaned_data["patterns"]
    params = {
        "upload_id": Upload.create_from_bytes(project, file.name, file.read()).pk,
        "set_id": int(choice) if choice.isdigit() else import_bundled_patterns(project, choice)[0].pk,
        "list_name": form.cleaned_data["list_name"],
        "author_id": request.user.pk,
        "encoding": form.cleaned_data["encoding"],
    }
    title = gettext("Checking %(name)s") % {"name": file.name}
    return start_job(request, project_check.check_upload, params, title)


@require_role(Role.VIEWER, post_role=Role.LINGUIST)
def findings_page(request: ProjectRequest, project: Project, analysis_id: int) -> HttpResponse:
    """Show a page of the findings in the query's `group`. A POST sends that group to the desk."""
    analysis = get_object_or_404(project.analyses, pk=analysis_id, topic=AnalysisTopic.DOCUMENT)
    word_list = get_object_or_404(project.lists, pk=analysis.lists[0])
    first_group = next((group for group in GROUP_TEXTS if analysis.counts[group]), Severity.BAD.value)
    if (group := request.GET.get("group", first_group)) not in GROUP_TEXTS:
        raise Http404
    if request.method == "POST" and group != project_check.RESOLVED:
        if project_check.send_findings(analysis, Severity(group), request.user):
            query = {"word_list": word_list.pk}
            return redirect(reverse("queue", args=[project.slug, Queue.SENT.value], query=query))
        messages.success(request, gettext("All these words are decided."))
        return redirect(request.get_full_path())
    page = Paginator(range(analysis.counts[group]), analyses.ROWS_PER_CHUNK).get_page(request.GET.get("page"))
    context = {
        "analysis": analysis,
        "word_list": word_list,
        "groups": [(name, label, analysis.counts[name]) for name, (label, _text) in GROUP_TEXTS.items()],
        "group": group,
        "description": GROUP_TEXTS[group][1],
        "page": page,
        "rows": _build_rows(analysis, word_list, group, page.number - 1),
    }
    return render(request, "documents/findings.html", context)


def _build_rows(analysis: Analysis, word_list: WordList, group: str, chunk_index: int) -> list[FindingRow]:
    """Return the rows for one chunk of `group`, with the sentences that `word_list` has now."""
    project = word_list.project
    findings = project_check.parse_findings(analyses.load_chunk(analysis, group, chunk_index))
    keys = [compute_key(finding.text, project.language) for finding in findings]
    quotations = load_quotations(project, keys, word_list)
    decided_keys = project_check.find_decided_keys(project, findings)
    return [
        FindingRow(
            finding,
            describe_finding(finding.reason, finding.probability),
            quotations[key][:1],
            key in decided_keys,
        )
        for key, finding in zip(keys, findings, strict=True)
    ]
