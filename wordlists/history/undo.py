"""Undoing change sets, by a new change set. Words that have changed since are skipped."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from operator import attrgetter

import numpy as np
from django.contrib.auth.models import User
from django.contrib.humanize.templatetags.humanize import intcomma
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext, override
from msgspec.structs import replace

from hyphsite import jobs
from hyphsite.jobs import Json
from wordlists import store
from wordlists.core.blocks import Block, Entries, group_rows, has_status, iter_optional_entries
from wordlists.core.entries import SOURCE_FIELDS, Entry, Status, make_absent_entry
from wordlists.core.text.strings import Mask, Strings
from wordlists.history.changes import find_undo_ids
from wordlists.models import ChangeSet, ChangeSetKind, Reversal, WordList
from wordlists.projects.lists import undo_retirement
from wordlists.review.decisions.propagation import UndoPropagation
from wordlists.review.items.sync import iter_undone_submissions, sync_queues

# Up to this many entries are undone inside the project's lock, without a job.
MAX_INTERACTIVE_SIZE = 50
MAX_EXAMPLE_COUNT = 1000
MAX_IN_MEMORY_SIZE = 10_000  # a larger change set is undone block by block

ENTRY_KEY = attrgetter("key")
# Groups of fields that can be undone independently. `other_sources` is merged separately, as a set.
INDEPENDENT_FIELD_GROUPS = (
    tuple(
        name
        for name in Entry.__struct_fields__
        if name not in ("frequency", "weight", "stems", "spellings", "other_sources")
    ),
    ("frequency",),
    ("weight",),
    ("stems",),
    ("spellings",),
)
PREDICTION_FIELDS = ("text", "marked", "status", "left_margin", "right_margin", "gap_weights", "source_line")


@dataclass
class UndoResult:
    """The result of an undo: the new change set, and the words skipped because they changed since."""

    change: ChangeSet | None = None  # None if there was nothing to revert
    is_repeat: bool = False  # an earlier undo has reverted it, as after a double click
    skipped_keys: set[str] = field(default_factory=set)
    examples: list[tuple[int, str]] = field(default_factory=list)  # a list's id and a key

    def record_skipped(self, word_list: WordList, keys: list[str]) -> None:
        """Record that the words `keys` of `word_list` were not reverted."""
        self.examples += [(word_list.pk, key) for key in keys[: MAX_EXAMPLE_COUNT - len(self.examples)]]
        self.skipped_keys.update(keys)

    @property
    def left_alone(self) -> int:
        """The count of skipped words. A word counts once, in however many lists."""
        return len(self.skipped_keys)

    @property
    def summary(self) -> str:
        if self.change and not self.change.size and not self.left_alone:
            return _("Undone. The patterns follow at the next Retrain.")
        word_count = self.change.word_count if self.change else 0
        message = ngettext("Undone for %(count)s word.", "Undone for %(count)s words.", word_count)
        no_change_message = _("This has been undone.") if self.is_repeat else _("Nothing was undone.")
        message = message % {"count": intcomma(word_count)} if word_count else no_change_message
        if not self.left_alone:
            return message
        skipped_message = ngettext(
            "%(count)s word has changed since and was left alone: %(words)s",
            "%(count)s words have changed since and were left alone: %(words)s",
            self.left_alone,
        )
        keys = list(dict.fromkeys(key for _list, key in self.examples))
        words = ", ".join(keys[:10]) + ("…" if self.left_alone > 10 else ".")
        return " ".join([message, skipped_message % {"count": intcomma(self.left_alone), "words": words}])


OnPublish = Callable[[UndoResult], object]  # runs in the transaction that publishes the undo


def undo(change: ChangeSet, author: User | None, on_publish: OnPublish = lambda result: None) -> UndoResult:
    """Revert `change` with a new change set. Run it in a job if its size exceeds MAX_INTERACTIVE_SIZE.

    `on_publish` runs in the publishing transaction.
    """
    with override(None):  # The note is stored, so the kind's label is not translated.
        note = f"Undid {change.get_kind_display()} {change.pk}"
    undo_change_set = ChangeSet(project=change.project, kind=ChangeSetKind.UNDO, author=author, note=note)
    operation = _UndoOperation([change], undo_change_set, list(change.word_lists.all()), on_publish)
    if change.size > MAX_INTERACTIVE_SIZE:
        store.write_bulk(undo_change_set, operation.compute_edits, on_publish=operation.record_result)
        sync_queues(change.project)
    else:
        with store.lock_project(change.project):
            store.write_interactive(
                undo_change_set, operation.compute_edits(store.get_latest_revision(change.project))
            )
            operation.record_result()
    return operation.result


def undo_all(
    changes: Sequence[ChangeSet], author: User | None, note: str, on_publish: OnPublish = lambda result: None
) -> UndoResult:
    """Revert `changes` of one project, newest first, with one new change set.

    `on_publish` runs in the publishing transaction.
    """
    if not changes:
        return UndoResult()
    project = changes[0].project
    undo_change_set = ChangeSet(project=project, kind=ChangeSetKind.UNDO, author=author, note=note)
    operation = _UndoOperation(
        sorted(changes, key=lambda change: -change.pk),
        undo_change_set,
        list(project.word_lists.all()),
        on_publish,
    )
    store.write_bulk(undo_change_set, operation.compute_edits, on_publish=operation.record_result)
    sync_queues(project)
    return operation.result


@dataclass
class _UndoOperation:
    """Computes and records the undo of `changes`, which are sorted newest first."""

    changes: list[ChangeSet]
    undo_change_set: ChangeSet
    word_lists: list[WordList]
    on_publish: OnPublish

    def compute_edits(self, revision: int) -> store.Edits:
        """Return the edits that revert the change sets, given the lists at `revision`."""
        self.result, self.processed_count = UndoResult(), 0
        self.propagation = UndoPropagation(self.changes, revision)
        streams = {
            word_list: self._iter_restored_blocks(word_list, revision) for word_list in self.word_lists
        }
        if any(change.size > MAX_IN_MEMORY_SIZE for change in self.changes):
            return streams
        edits = {
            word_list: {entry.key: entry for block in blocks for entry in block}
            for word_list, blocks in streams.items()
        }
        for word_list, key in self.propagation.add_copies(edits):
            self.result.record_skipped(word_list, [key])
        return {word_list: sorted(entries.values(), key=ENTRY_KEY) for word_list, entries in edits.items()}

    def record_result(self) -> None:
        """Save the `Reversal`, update the affected submissions and lists, and call `on_publish`."""
        if not self.undo_change_set.pk and _has_effects_beyond_words(self.changes):
            self.undo_change_set.save()
        if self.undo_change_set.pk:
            self.result.change = self.undo_change_set
            reversal = Reversal.objects.create(
                change=self.undo_change_set,
                skipped_count=self.result.left_alone,
                examples=self.result.examples,
            )
            links = Reversal.reverted_changes.through
            links.objects.bulk_create(links(reversal=reversal, changeset=change) for change in self.changes)
            for submissions, undone in iter_undone_submissions(self.undo_change_set):
                submissions.set_undone(undone)
            undo_retirement(self.changes)
        else:
            undo_by_change = find_undo_ids([change.pk for change in self.changes])
            self.result.is_repeat = len(undo_by_change) == len(self.changes)
        self.on_publish(self.result)

    def _iter_changed_blocks(
        self, word_list: WordList, changes: list[ChangeSet]
    ) -> Iterator[tuple[Entries, Entries]]:
        """Yield the entries before and after `changes`, sorted by key and, within a key, newest first."""
        if len(changes) == 1:
            yield from store.iter_changed_blocks(changes[0], word_list)
            return
        pairs: list[tuple[Entries, Entries]] = []
        for index, change in enumerate(changes):
            jobs.report_progress(_("Reading the changes"), index / len(changes))
            pairs += store.iter_changed_blocks(change, word_list)
        if pairs:
            before, after = (Block.concat(blocks, Entry).sort_by_key() for blocks in zip(*pairs, strict=True))
            yield before, after

    def _iter_restored_blocks(self, word_list: WordList, revision: int) -> Iterator[Entries]:
        total_count = sum(change.size for change in self.changes)
        later_change_ids = set(
            word_list.changes.filter(pk__gte=self.changes[-1].pk).values_list("pk", flat=True)
        )
        changes = [change for change in self.changes if change.pk in later_change_ids]
        for before, after in self._iter_changed_blocks(word_list, changes):
            current = after[after.key.is_run_start()]
            if len(changes) < len(later_change_ids):
                current = store.lookup_block(word_list, current.key, revision)
            jobs.report_progress(_("Putting words back"), self.processed_count / total_count)
            self.processed_count += len(after)
            restored, undone_mask = _undo_words(current, before, after)
            self.result.record_skipped(word_list, current.key[~undone_mask].tolist())
            for entry in restored[~undone_mask & restored.has_value("reviewer")]:
                self.propagation.retain_decision(word_list, entry)
            decided_mask = current.has_value("reviewer") | restored.has_value("reviewer")
            if not current.has_value("status").all():
                decided_mask |= current.key.is_in(Strings.from_items(self.propagation.decided_entries))
            propagated_mask = undone_mask & decided_mask
            entries = [
                self.propagation.restore_entry(word_list, old, new) or make_absent_entry(key)
                for key, old, new in zip(
                    current.key[propagated_mask],
                    iter_optional_entries(current[propagated_mask]),
                    iter_optional_entries(restored[propagated_mask]),
                    strict=True,
                )
            ]
            yield restored.replace_rows(propagated_mask, entries)


def _has_effects_beyond_words(changes: Sequence[ChangeSet]) -> bool:
    """Return whether any of `changes` that is not yet undone affects a pattern edit or a policy's rule.

    These are active until an undo refers to them, so that undo must be saved although it changes no word.
    """
    undo_by_change = find_undo_ids([change.pk for change in changes])
    return any(
        original.kind == ChangeSetKind.PATTERNS
        or (original.kind == ChangeSetKind.RULE and hasattr(original, "submission"))
        for change in changes
        if change.pk not in undo_by_change
        for original in _iter_original_changes(change)
    )


def has_pattern_edit(change: ChangeSet) -> bool:
    """Return whether `change` is an edit of the patterns, or undoes or restores one."""
    return any(original.kind == ChangeSetKind.PATTERNS for original in _iter_original_changes(change))


def _iter_original_changes(change: ChangeSet) -> Iterator[ChangeSet]:
    """Yield `change` or, if it is an undo, the change sets that it ultimately undoes or restores."""
    if change.kind != ChangeSetKind.UNDO:
        yield change
        return
    for reverted_change in ChangeSet.objects.filter(reversals__change=change):
        yield from _iter_original_changes(reverted_change)


def _undo_words(current: Entries, before: Entries, after: Entries) -> tuple[Entries, Mask]:
    """Revert each word's changes, newest first.

    Return the entries, and a mask of the words whose oldest change was reverted.
    """
    is_newest = after.key.is_run_start()
    word_indices = is_newest.cumsum() - 1
    age = np.arange(len(after)) - np.flatnonzero(is_newest)[word_indices]
    undone_mask = np.ones(len(current), bool)
    for step_mask in (age == step_age for step_age in range(age.max(initial=-1) + 1)):
        word_mask = np.bincount(word_indices[step_mask], minlength=len(current)) > 0
        restored, undone_mask[word_mask] = _undo_step(current[word_mask], before[step_mask], after[step_mask])
        current = current.replace_rows(word_mask, restored)
    return current, undone_mask


def _undo_step(current: Entries, before: Entries, after: Entries) -> tuple[Entries, Mask]:
    """Revert one change of each word in `current`.

    Return the entries, and a mask of those that were reverted.
    """
    undone_mask = ~current.differs(after)
    if undone_mask.all():
        return before, undone_mask
    undone_mask |= ~current.differs(before) | (
        ~before.has_value("status") & _is_only_predicted_since(current, after)
    )
    merge_mask = (
        ~undone_mask & current.has_value("status") & before.has_value("status") & after.has_value("status")
    )
    merged, conflict_mask = _merge_reverted(current[merge_mask], before[merge_mask], after[merge_mask])
    restored = current.replace_rows(undone_mask, before[undone_mask]).replace_rows(
        np.flatnonzero(merge_mask)[~conflict_mask], merged[~conflict_mask]
    )
    undone_mask[merge_mask] = ~conflict_mask
    return restored, undone_mask


def _merge_reverted(current: Entries, before: Entries, after: Entries) -> tuple[Entries, Mask]:
    """Remove the change from `before` to `after` from `current`, by a three-way merge.

    Return the entries, and a mask of the rows in which a changed field group has been changed again.
    """
    merged, conflict_mask = current, np.zeros(len(current), bool)
    for field_names in INDEPENDENT_FIELD_GROUPS:
        changed_mask = before.differs(after, field_names)
        conflict_mask |= (
            changed_mask & current.differs(before, field_names) & current.differs(after, field_names)
        )
        merged = merged.replace_rows(changed_mask, before[changed_mask], field_names)
    versions = merged, current, before, after
    representative_rows, group_indices = group_rows(
        (block.get_column(name) for block in versions for name in SOURCE_FIELDS), len(current)
    )
    other_sources = Block.from_items(
        map(_revert_sources, *(block[representative_rows] for block in versions)), Entry
    ).get_strings("other_sources")
    return merged.replace(other_sources=other_sources[group_indices]), conflict_mask


def _revert_sources(merged: Entry, current: Entry, before: Entry, after: Entry) -> Entry:
    sources = before.sources | (current.sources - after.sources)
    return replace(merged, other_sources=tuple(sorted(sources - replace(merged, other_sources=()).sources)))


def _is_only_predicted_since(current: Entries, added: Entries) -> Mask:
    """Return a mask of the `added` words that only a prediction has changed, which allows an undo."""
    other_fields = [name for name in Entry.__struct_fields__ if name not in PREDICTION_FIELDS]
    was_unverified = has_status(added, (Status.BARE, Status.PREDICTED))
    return was_unverified & has_status(current, [Status.PREDICTED]) & ~current.differs(added, other_fields)


@jobs.task("history.undo_change", queue_name="short")
def undo_change(change_id: int, author_id: int) -> Json:
    """Undo the change set `change_id`, as a job."""
    return _build_job_result(
        undo(ChangeSet.objects.get(pk=change_id), User.objects.get(pk=author_id), _confirm_job)
    )


@jobs.task("history.undo_changes", queue_name="short")
def undo_changes(change_ids: list[int], author_id: int, note: str) -> Json:
    """Undo the change sets `change_ids` together, as a job."""
    changes = list(ChangeSet.objects.in_bulk(change_ids).values())
    return _build_job_result(undo_all(changes, User.objects.get(pk=author_id), note, _confirm_job))


def _confirm_job(undo_result: UndoResult) -> None:
    jobs.confirm_commit(_build_job_result(undo_result))


def _build_job_result(undo_result: UndoResult) -> Json:
    result: Json = {"message": undo_result.summary, "left_alone": undo_result.left_alone}
    if change := undo_result.change:
        result |= {"change": change.pk, "url": reverse("change", args=[change.project.slug, change.pk])}
    return result
