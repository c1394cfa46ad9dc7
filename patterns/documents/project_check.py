"""Checking a document in a project: importing its words, judging them, and sending them to the desk."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath
from typing import TYPE_CHECKING

import msgspec
from django.contrib.auth.models import User
from django.urls import reverse
from django.utils.translation import gettext as _

from hyphsite import jobs
from hyphsite.errors import InputError
from hyphsite.jobs import Json
from patterns.documents.findings import Finding, Reason, Severity
from patterns.models import PatternSet
from wordlists import store
from wordlists.core.entries import VERIFIED_STATUSES, Entry, Status
from wordlists.core.text.spelling import compute_key, insert_breaks, parse_breaks
from wordlists.formats.documents.detection import is_document
from wordlists.formats.documents.reading import read_prose
from wordlists.formats.documents.words import count_words
from wordlists.formats.options import ReadOptions
from wordlists.formats.readers import prefix_errors
from wordlists.importing.imports import import_file
from wordlists.importing.parsed_file import read_file
from wordlists.importing.settings import ImportSettings
from wordlists.models import Analysis, AnalysisTopic, ListUse, Project, Upload, WordList
from wordlists.projects.lists import find_or_build_list
from wordlists.review.items.lifecycle import MAX_QUEUE_SIZE
from wordlists.review.submissions import CheckedWord, send_checked_words
from wordlists.store import analyses
from wordlists.store.words import find_reviewable_lists, find_words

if TYPE_CHECKING:
    from patterns.documents.trusted_words import TrustedWords
    from patterns.engine.hyphenator import Hyphenator

RESOLVED = "resolved"  # the group of the findings that the house style or an earlier decision answers
MAX_DECISION_COUNT = 5000  # that the pattern checker learns from directly; the others are in its baseline


@jobs.task("documents.check_upload", queue_name="long", repeatable=True)
def check_upload(upload_id: int, set_id: int, list_name: str, author_id: int, encoding: str = "") -> Json:
    """Run `check_document` on the upload `upload_id`, and delete that even if it is invalid."""
    upload, author = Upload.objects.get(pk=upload_id), User.objects.get(pk=author_id)
    project = upload.project
    try:
        word_list = find_or_build_list(
            project.slug, list_name or PurePath(upload.name).stem, ListUse.TRAINING
        )
        pattern_set = project.pattern_sets.get(pk=set_id)
        analysis = check_document(word_list, pattern_set, upload.data, upload.name, author, encoding)
    except InputError:
        upload.delete()
        raise
    upload.delete()
    return {"url": reverse("document_check", args=[project.slug, analysis.pk])}


def check_document(
    word_list: WordList, pattern_set: PatternSet, data: bytes, name: str, author: User, encoding: str = ""
) -> Analysis:
    """Import the document `data` into `word_list`, which may be new, and save the check of `pattern_set`.

    `name` is the file's name. The analysis has a group of findings for each `Severity`, and RESOLVED.
    """
    from patterns.documents.checking import check_units
    from patterns.training.config import TrainingConfig

    project, hyphenator = word_list.project, pattern_set.get_hyphenator()
    counts = _import_units(word_list, hyphenator, data, name, author, encoding)
    revision = store.get_latest_revision(project)
    trusted = _load_trusted_words(project, revision)
    jobs.report_progress(_("Checking the words"))
    priors = TrainingConfig.from_project(project).priors
    findings = check_units(counts, hyphenator, trusted, project.house_style, priors)
    decided_keys = find_decided_keys(project, findings)
    groups: dict[str, list[Finding]] = {group: [] for group in (*map(str, Severity), RESOLVED)}
    for finding in findings:
        is_decided = compute_key(finding.text, project.language) in decided_keys
        if finding.reason in (Reason.HOUSE_WORD, Reason.NAME) or (
            is_decided and finding.reason == Reason.LISTED
        ):
            groups[RESOLVED].append(finding)
        elif not is_decided:
            groups[finding.severity].append(finding)
    result = {
        "name": name,
        "set": pattern_set.pk,
        "set_name": pattern_set.name,
        "minimums": [hyphenator.left, hyphenator.right],
        "word_count": len(counts),
        "trusted_count": trusted.corpus.line_count,
    }
    analysis = Analysis(
        project=project,
        topic=AnalysisTopic.DOCUMENT,
        subject=analyses.format_subject(word_list.pk, name),
        revision=revision,
        lists=[word_list.pk],
        result=result,
    )
    return analyses.save_analysis(analysis, groups)


def _import_units(
    word_list: WordList, hyphenator: "Hyphenator", data: bytes, name: str, author: User, encoding: str
) -> dict[str, int]:
    """Import the result of `count_units` for the document `data`, with its sentences, and return it.

    The list gets units and not whole words, so that it has every word that the check sends to the desk.
    """
    from patterns.documents.checking import count_units

    language = word_list.project.language
    jobs.report_progress(_("Reading the document"))
    with prefix_errors(name):
        paragraphs = read_prose(data, name, language, encoding)
        if not (counts := count_units(count_words(paragraphs), hyphenator)):
            raise InputError(_("it has no word that is long enough to break"))
    lines = "".join(f"{spelling}\t{count}\n" for spelling, count in counts.items())
    file = replace(
        read_file(lines.encode(), name, ReadOptions("frequency", language)),
        format="document" if is_document(data, name) else "text",
        sha256=hashlib.sha256(data).hexdigest(),
        paragraphs=paragraphs,
    )
    import_file(word_list, file, ImportSettings(), author)
    keys = set(file.words.key)  # A list rejects a few spellings.
    return {spelling: count for spelling, count in counts.items() if compute_key(spelling, language) in keys}


def _load_trusted_words(project: Project, revision: int) -> "TrustedWords":
    """Return the verified words of the training and validation lists at `revision`."""
    from patterns.documents.trusted_words import TrustedWords
    from patterns.training.training_set import FrequencySampler, load_merged_words

    words = load_merged_words(find_reviewable_lists(project), revision, VERIFIED_STATUSES)
    is_native = ~words.loanword_mask
    is_reviewed = is_native & (words.columns["status"] == Status.REVIEWED)
    decision_mask = FrequencySampler(words, 0).sample(is_reviewed, MAX_DECISION_COUNT)
    return TrustedWords(words.corpus, is_native & ~decision_mask, decision_mask)


def find_decided_keys(project: Project, findings: Sequence[Finding]) -> set[str]:
    """Return the keys of those `findings` whose words are reviewed or excluded now."""
    words = find_words(project, [compute_key(finding.text, project.language) for finding in findings])
    return {key for key, word in words.items() if word.entry.status >= Status.REVIEWED}


def parse_findings(rows: list[object]) -> list[Finding]:
    """Return the findings that an analysis stores as `rows`."""
    return msgspec.convert(rows, list[Finding])


def send_findings(analysis: Analysis, severity: Severity, author: User) -> int:
    """Send the first MAX_QUEUE_SIZE undecided findings of `severity` to the desk, and return their count."""
    project, findings = analysis.project, parse_findings(analyses.load_rows(analysis, severity))
    keys = [compute_key(finding.text, project.language) for finding in findings]
    entries = {key: word.entry for key, word in find_words(project, keys).items()}
    words = [
        _build_checked_word(finding, entries[key], *analysis.result["minimums"])
        for key, finding in zip(keys, findings, strict=True)
        if key in entries and entries[key].status < Status.REVIEWED
    ][:MAX_QUEUE_SIZE]
    note = _("From the check of %(name)s.") % {"name": analysis.result["name"]}
    return send_checked_words(project, author, words, note) if words else 0


def _build_checked_word(finding: Finding, entry: Entry, left: int, right: int) -> CheckedWord:
    """Return `finding` for the desk. Outside the minimums `left` and `right`, `entry` keeps its breaks."""
    spelling = entry.spelling
    outer_breaks = {gap for gap in entry.breaks if not left <= gap <= len(spelling) - right}
    text, proposal = (
        insert_breaks(spelling, outer_breaks.union(parse_breaks(text)))
        for text in (finding.text, finding.proposal)
    )
    return CheckedWord(text, proposal, finding.reason.value, finding.probability)
