"""Recognising an imported file as an edited export.

A line that is unchanged from the best-matching export carries no new information about its word.
"""

from typing import NamedTuple

from django.db.models import Max, Q
from django.utils.translation import gettext as _
from msgspec.structs import replace

from hyphsite import jobs
from wordlists import store
from wordlists.core.blocks import has_status
from wordlists.core.entries import HYPHENATED_STATUSES, Entry, Status
from wordlists.core.text.breaks import extract_spelling, to_plain_text
from wordlists.core.text.kinds import compute_signature
from wordlists.formats.batches import ParsedWord
from wordlists.formats.options import AmbiguousInputError
from wordlists.importing.parsed_file import ParsedFile
from wordlists.importing.settings import ImportSettings
from wordlists.models import ExportedRevision, WordList

KEY_SAMPLE_SIZE = 16  # words of a file that are looked up in each exported list


class PastExport(NamedTuple):
    """A list at a revision that was exported."""

    word_list: WordList
    revision: int


def record_export(word_list: WordList, revision: int) -> None:
    """Record that `word_list` was exported at `revision`."""
    # Use the list's own last change set, because changes to other lists do not affect its export.
    if list_revision := word_list.changes.filter(pk__lte=revision).aggregate(max_id=Max("pk"))["max_id"]:
        ExportedRevision.objects.get_or_create(word_list=word_list, revision=list_revision)


def matches_export(exported: Entry, text: str) -> bool:
    """Return whether an export of the entry `exported` has the breaks of the marked text `text`.

    The plain text also matches, because not every format has break kinds.
    """
    exported_text = exported.agreed_text if exported.conflicting_hyphenations else exported.text
    if exported_text == text or exported.status <= Status.BARE:
        return exported.status > Status.BARE
    candidates = [exported_text]
    if exported.marked or exported.variants:
        same_spelling_variants = [
            variant
            for variant in exported.case_variants
            if extract_spelling(variant) == extract_spelling(text)
        ]
        candidates += [
            exported.agreed_marked,
            *same_spelling_variants,
            *map(to_plain_text, same_spelling_variants),
        ]
    return compute_signature(text) in map(compute_signature, candidates)


def is_unedited_line(word: ParsedWord, incoming: Entry, exported: Entry) -> bool:
    """Return whether `word` is unchanged from `exported`.

    In a CSV export, raising the status is also an edit.
    """
    return (
        word.hyphenated
        and matches_export(exported, word.marked_text)
        and not (word.origin and incoming.status > exported.status)
    )


def supersedes_export(stored: Entry, exported: Entry) -> bool:
    """Return whether `stored` still has all the information that `exported` had. After an undo it may not."""
    return stored.status > Status.BARE and (
        exported.status == Status.PREDICTED or exported.sources <= stored.sources
    )


def apply_edited_numbers(entry: Entry, incoming: Entry, exported: Entry) -> Entry:
    """Return `entry` with the frequency and weights that were edited in a line whose breaks are unchanged."""
    if incoming.frequency > entry.frequency:
        entry = replace(entry, frequency=incoming.frequency)
    if incoming.weight not in (1, exported.weight):
        entry = replace(entry, weight=incoming.weight)
    if incoming.gap_weights not in ((), exported.gap_weights):
        entry = replace(entry, gap_weights=incoming.gap_weights)
    return entry


def find_matching_export(
    word_list: WordList, file: ParsedFile, settings: ImportSettings
) -> PastExport | None:
    """Return the site's past export that `file` matches best, or None if it is not treated as an export.

    An export of the same project that matches most lines has priority.
    Ties go to an export of `word_list` itself, and then to the later revision.
    """
    if settings.edited_export is False or settings.predicted or not file.has_breaks:
        return None
    project_id = word_list.project.pk or 0
    exported_list_ids = ExportedRevision.objects.values("word_list")
    lists = WordList.objects.filter(Q(project=project_id) | Q(pk__in=exported_list_ids))
    candidates: dict[WordList, set[int]] = {}
    declared_lists = set()  # those that `edited_export` refers to, however few lines match
    for candidate_list in lists.select_related("project"):
        revisions = set(candidate_list.exported_revisions.values_list("revision", flat=True))
        if settings.edited_export and candidate_list.project_id == project_id:
            declared_lists.add(candidate_list)
            # It may have been exported without a record, as in a patgen kit.
            revisions.add(store.get_latest_revision(candidate_list.project))
        if revisions and (
            candidate_list == word_list
            or (
                not file.provenance.origins  # a CSV export states which rows are predictions
                and (
                    candidate_list in declared_lists
                    or candidate_list.project.language == file.options.language
                    or _has_sampled_words(candidate_list, revisions, file)
                )
                and _has_predicted_words(candidate_list, revisions, file)
            )
        ):
            candidates[candidate_list] = revisions
    if list(candidates) == [word_list] and len(candidates[word_list]) == 1:
        return PastExport(word_list, *candidates[word_list])
    scores = {}
    for candidate_list, revisions in candidates.items():
        jobs.report_progress(_("Comparing with earlier exports"))
        blocks = (
            {word.key: word.marked_text for word in words} for words in file.words.iter_key_aligned_chunks()
        )
        match_counts = store.count_matches(candidate_list, revisions, blocks, matches_export)
        match_count, revision = max((count, revision) for revision, count in match_counts.items())
        # Any two lists share some lines, so another list must match, or overlap with, most of the file.
        is_majority, is_own = 2 * match_count > file.word_count, candidate_list == word_list
        if is_own or (
            (
                is_majority
                or candidate_list in declared_lists
                or _has_major_overlap(candidate_list, revision, file)
            )
            and _has_predicted_words(candidate_list, {revision}, file)
        ):
            is_preferred = is_majority and candidate_list.project_id == project_id
            scores[PastExport(candidate_list, revision)] = is_preferred, match_count, is_own, revision
    return max(scores, key=scores.__getitem__, default=None)


def _has_sampled_words(word_list: WordList, revisions: set[int], file: ParsedFile) -> bool:
    """Return whether `word_list` had, at one of `revisions`, any word of a small sample of `file`."""
    keys = file.words.key[:: file.word_count // KEY_SAMPLE_SIZE + 1].tolist()
    return any(store.lookup(word_list, keys, revision=revision) for revision in revisions)


def _has_predicted_words(word_list: WordList, revisions: set[int], file: ParsedFile) -> bool:
    """Return whether `word_list` had, at one of `revisions`, a prediction for a word of `file`."""
    keys = file.words.key
    return any(
        (keys.search_sorted(entries.key) < keys.search_sorted(entries.key, "right")).any()
        for revision in revisions
        for entries in store.iter_blocks(word_list, revision=revision, statuses=[Status.PREDICTED])
    )


def _has_major_overlap(word_list: WordList, revision: int, file: ParsedFile) -> bool:
    """Return whether `file` may be `word_list` at `revision`, with many lines edited or added.

    Then the list has most words of `file`, or `file` has most of its predicted words, with any breaks.
    """
    keys, shared_count, predicted_balance = file.words.key, 0, 0
    for entries in store.iter_blocks(word_list, revision=revision):
        is_shared = keys.search_sorted(entries.key) < keys.search_sorted(entries.key, "right")
        shared_count += int((is_shared & has_status(entries, HYPHENATED_STATUSES)).sum())
        is_predicted = has_status(entries, [Status.PREDICTED])
        predicted_balance += int((is_predicted & is_shared).sum() - (is_predicted & ~is_shared).sum())
    return 2 * shared_count > file.word_count or predicted_balance > 0


def resolve_stated_predictions(
    word_list: WordList, file: ParsedFile, settings: ImportSettings
) -> ImportSettings:
    """Return `settings` for a `file` whose credits may state that it has predictions.

    If no export of this site identifies them, `edited_export` makes every line a prediction. Raise
    `AmbiguousInputError` if that option is not set.
    """
    if not file.provenance.has_predictions or settings.predicted or settings.edited_export is False:
        return settings
    export = find_matching_export(word_list, file, settings)
    if export and _has_predicted_words(export.word_list, {export.revision}, file):
        return settings
    if settings.edited_export:
        return replace(settings, predicted=True)
    message = _("Its credits say that some lines are predictions, and only a CSV export says which")
    choices = {
        "true": _("Import every line as a prediction"),
        "false": _("People gave or checked every line"),
    }
    raise AmbiguousInputError(message, "edited_export", choices)


def validate_prediction_origin(export: PastExport, word_list: WordList, settings: ImportSettings) -> None:
    """Raise `AmbiguousInputError` unless a line that repeats a prediction in `export` is known to be a copy.

    It is known if `export` is of `word_list` itself, or if `settings.edited_export` is set.
    """
    if export.word_list == word_list or settings.edited_export:
        return
    if export.word_list.project == word_list.project:
        message = _("Lines of the file repeat an export of “%(list)s”, and some of those were predictions")
        message %= {"list": export.word_list.name}
    else:  # the user may have no access to that project, so it is not named
        message = _(
            "Lines of the file repeat an export of another project on this site, "
            "and some of those were predictions"
        )
    choices = {"true": _("It was made from that export"), "false": _("People gave or checked every line")}
    raise AmbiguousInputError(message, "edited_export", choices)
