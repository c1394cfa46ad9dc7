"""Applying a rule to a list, as one change set."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import msgspec
import numpy as np
from django.contrib.auth.models import User
from django.urls import reverse
from django.utils.translation import gettext as _
from msgspec import Struct

from hyphsite import jobs
from hyphsite.jobs import Json
from hyphsite.threads import map_parallel
from wordlists import store
from wordlists.browse.query import Query, apply_replacement
from wordlists.core.blocks import Entries
from wordlists.core.entries import HYPHENATED_STATUSES, Entry, Status, clear_conflicts, detach_source
from wordlists.core.row_groups import RowGroups
from wordlists.core.text import expressions
from wordlists.core.text.strings import Strings, sanitise_search_text
from wordlists.models import ChangeSet, ChangeSetKind, WordList
from wordlists.review.decisions.propagation import Propagation
from wordlists.review.items.sync import sync_queues
from wordlists.rules.saved import save_rule


class RuleRequest(Struct, frozen=True):
    """A rule, and the words to which it applies. Jobs store its field names."""

    search: str
    replacement: str
    reviewed_too: bool = False
    exceptions: frozenset[str] = frozenset()  # keys

    @property
    def query(self) -> Query:
        """The query for the words that the rule would change, including the exceptions."""
        statuses = HYPHENATED_STATUSES if self.reviewed_too else (Status.PREDICTED, Status.SOURCED)
        return Query(statuses=statuses, rule=(self.search, self.replacement))


@dataclass
class RuleResult:
    """The result of `apply_rule`. `change` is None if no word changed."""

    change: ChangeSet | None = None
    skipped_count: int = 0  # words that were skipped because they changed since the preview


def apply_rule(
    word_list: WordList,
    rule_request: RuleRequest,
    author: User | None,
    *,
    seen_revision: int | None = None,
    note: str = "",
    save: bool = False,
    on_publish: Callable[[RuleResult], object] = lambda result: None,
) -> RuleResult:
    """Apply `rule_request` to `word_list`, skipping words changed since the preview at `seen_revision`.

    `author` becomes the reviewer of each reviewed word that changes. With `save`, the rule is also saved, to
    be applied after each prediction. `on_publish` runs in the publishing transaction.
    """
    project = word_list.project
    change = ChangeSet(project=project, kind=ChangeSetKind.RULE, author=author)
    result = RuleResult()

    def compute_edits(revision: int) -> store.Edits:
        result.skipped_count = 0
        propagation = Propagation(word_list, revision)
        new_entries = iter_new_entries(revision, propagation)
        return propagation.build_edits(new_entries) if rule_request.reviewed_too else {word_list: new_entries}

    def iter_new_entries(revision: int, propagation: Propagation) -> Iterator[Entries]:
        changed_since_preview = (
            seen_revision is not None and word_list.changes.filter(pk__gt=seen_revision).exists()
        )
        for old, new in iter_rule_changes(word_list, rule_request, revision):
            stale_mask = np.zeros(len(old), bool)
            if seen_revision is not None and changed_since_preview:
                stale_mask = old.differs(
                    store.lookup_block(word_list, old.key, seen_revision), ("text", "marked", "status")
                )
            result.skipped_count += int(stale_mask.sum())
            decided_mask = ~stale_mask & old.has_value("reviewer")
            if decided_mask.any():
                reviewer_id = author.pk if author else 0
                new = new.replace(reviewer=np.where(decided_mask, reviewer_id, new.get_numbers("reviewer")))
            for before, after in zip(old[decided_mask], new[decided_mask], strict=True):
                propagation.record_change(before, after)
            yield new[~stale_mask]
        change.note = _format_note(rule_request, note, result.skipped_count)

    def record_result() -> None:
        if save:
            save_rule(
                project, rule_request.search, rule_request.replacement, rule_request.exceptions, note, author
            )
        result.change = change if change.pk else None
        on_publish(result)

    store.write_bulk(change, compute_edits, on_publish=record_result)
    sync_queues(project)
    return result


def iter_rule_changes(
    word_list: WordList, rule_request: RuleRequest, revision: int
) -> Iterator[tuple[Entries, Entries]]:
    """Yield the entries of `word_list` at `revision` that the rule changes, as blocks before and after."""
    rule = expressions.Replacement(rule_request.search, rule_request.replacement, word_list.project.language)
    total_count, processed_count = word_list.counts["total"], 0
    exceptions = Strings.from_items(map(sanitise_search_text, rule_request.exceptions))

    def apply_to_block(block: Entries) -> tuple[int, Entries, Entries]:
        rows, new = apply_replacement(rule, block)
        included_mask = ~new.key.is_in(exceptions)
        row_groups = RowGroups([new := new[included_mask]])
        return (
            len(block),
            block[rows[included_mask]],
            row_groups.broadcast(map(_finalise_entry, new[row_groups.example_rows])),
        )

    blocks = store.iter_blocks(word_list, revision=revision, statuses=rule_request.query.statuses)
    for block_size, old, new in map_parallel(apply_to_block, blocks):
        processed_count += block_size
        jobs.report_progress(_("Applying the rule"), processed_count / max(total_count, processed_count))
        if new:
            yield old, new


def _finalise_entry(entry: Entry) -> Entry:
    """Return the changed `entry` as the project's own. Its conflict ends if the hyphenations now agree."""
    new_entry = detach_source(entry)
    has_conflict = new_entry.conflicting_gaps or any(
        map(new_entry.hyphenation.find_conflicting_gaps, new_entry.conflicting_hyphenations)
    )
    return (
        clear_conflicts(new_entry) if new_entry.conflicting_hyphenations and not has_conflict else new_entry
    )


def _format_note(rule_request: RuleRequest, note: str, skipped_count: int) -> str:
    parts = [f"{rule_request.search} → {rule_request.replacement}", note]
    if rule_request.exceptions:
        parts.append(_("exceptions: %(count)d") % {"count": len(rule_request.exceptions)})
    if skipped_count:
        parts.append(_("changed since the preview and left alone: %(count)d") % {"count": skipped_count})
    return "; ".join(filter(None, parts))


@jobs.task("rules.apply_rule", queue_name="short")
def apply_rule_job(
    list_id: int, author_id: int, rule_request: Json, seen: int | None, note: str, save: bool
) -> Json:
    """Run `apply_rule` as a job. `seen` is the revision that was previewed."""
    word_list, author = WordList.objects.get(pk=list_id), User.objects.get(pk=author_id)
    result = apply_rule(
        word_list,
        msgspec.convert(rule_request, RuleRequest),
        author,
        seen_revision=seen,
        note=note,
        save=save,
        on_publish=lambda result: jobs.confirm_commit(_build_job_result(word_list, result, save)),
    )
    return _build_job_result(word_list, result, save)


def _build_job_result(word_list: WordList, result: RuleResult, save: bool) -> Json:
    if change := result.change:
        return {"change": change.pk, "url": reverse("change", args=[word_list.project.slug, change.pk])}
    sentences = [_("No word was changed.")]
    if result.skipped_count:
        sentences.append(
            _("Changed since the preview and left alone: %(count)d.") % {"count": result.skipped_count}
        )
    if save:
        sentences.append(_("The rule is saved."))
    return {"message": " ".join(sentences)}
