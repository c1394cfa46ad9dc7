"""Maintains the invariant that a decision applies in every training list of a project.

Each training list that has a decided word stores a *copy* of the decision in its own entry.

    a reviewer decides                         `build_decision_copies`
    an import, rule or preparation is written  `Propagation`
    change sets are undone                     `UndoPropagation`
    a list becomes a training list             `compute_join_edits`, `compute_unmerge_edits`
    a preparation is published                 `compute_preparation_edits`
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from operator import attrgetter

from msgspec.structs import replace

from wordlists import store
from wordlists.core.blocks import Entries
from wordlists.core.entries import Entry, Status, as_bare, clear_conflicts, with_marked
from wordlists.core.text.kinds import restore_unseen_kinds, transfer_to_spelling
from wordlists.core.text.strings import Mask, Strings
from wordlists.models import ChangeSet, ChangeSetKind, ListUse, Preparation, Project, WordList
from wordlists.store.words import WordInLists

DECIDED_STATUSES = (Status.REVIEWED, Status.EXCLUDED)
# Equal for an entry and its copies.
DECISION_SIGNATURE = attrgetter("status", "reviewer", "breaks", "is_loanword")
DecisionChange = tuple[Entry | None, Entry | None]  # an entry before and after its decision changes


def build_decision_copies(
    word: WordInLists, decided_entry: Entry, edited_list: WordList | None
) -> dict[WordList, Entry]:
    """Return the copy of `decided_entry` for each training list of `word`, and for `edited_list`."""
    copies = {
        word_list: _copy_decision(entry, decided_entry, word.entry)
        for word_list, entry in word.entries.items()
        if word_list.use == ListUse.TRAINING or word_list == edited_list
    }
    return copies | {word.word_list: decided_entry}


class Propagation:
    """Propagates decisions for a change to `word_list`, computed at `revision`.

    It acts only for a training list.
    """

    def __init__(self, word_list: WordList, revision: int, keys: Collection[str] | None = None) -> None:
        self.word_list, self.revision, self.keys = word_list, revision, keys
        self.is_training = word_list.use == ListUse.TRAINING
        self.decision_changes: dict[str, DecisionChange] = {}

    @cached_property
    def decided_entries(self) -> dict[str, Entry]:
        """The project's decided entries by key: all of them, or those among `keys`."""
        return (
            _load_decided_entries(_find_training_lists(self.word_list.project), self.revision, self.keys)
            if self.is_training
            else {}
        )

    def inherit_decision(self, entry: Entry) -> Entry:
        """Return the incoming `entry` with the other lists' decision on its word, unless it has its own."""
        decided_entry = self.decided_entries.get(entry.key)
        return _copy_decision(entry, decided_entry) if decided_entry and not entry.reviewer else entry

    def is_decided(self, entries: Entries) -> Mask:
        """Return the mask of the `entries` whose word is decided in a training list."""
        return entries.key.is_in(Strings.from_items(self.decided_entries))

    def inherit_decisions(self, entries: Entries) -> Entries:
        """Apply `inherit_decision` to a block of `entries`."""
        decided_mask = self.is_decided(entries)
        return entries.replace_rows(decided_mask, map(self.inherit_decision, entries[decided_mask]))

    def record_change(self, before: Entry, after: Entry) -> None:
        """Record that `before` becomes `after`.

        Call it whenever the change may alter or overwrite a decision.
        """
        if self.is_training and _is_decision_changed(before, after):
            self.decision_changes[after.key] = before, after

    def build_edits(self, entries: Iterable[Entry | Entries]) -> store.Edits:
        """Return the edits: `entries` for this list, then the recorded decision changes for the other lists.

        The values are lazy and must be consumed in order, since consuming `entries` may record changes.
        """

        def iter_copies(word_list: WordList) -> Iterator[Entry]:
            yield from _compute_updated_copies(word_list, self.decision_changes, self.revision)

        other_lists = _find_training_lists(self.word_list.project, self.word_list) if self.is_training else []
        return {self.word_list: entries} | {other_list: iter_copies(other_list) for other_list in other_lists}


class UndoPropagation:
    """Propagates an undo, which may affect several lists. A decision is reverted in all or in none."""

    def __init__(self, changes: Sequence[ChangeSet], revision: int) -> None:
        self.project, self.revision = changes[0].project, revision
        self.only_decisions = all(change.kind == ChangeSetKind.DECISION for change in changes)
        # A list that a merge has retired counts too, because the merged list has its decisions.
        retired_ids = Preparation.objects.filter(word_list__project=self.project).values_list(
            "retired", flat=True
        )
        self.list_ids = {
            *self.project.word_lists.filter(use=ListUse.TRAINING).values_list("pk", flat=True),
            *retired_ids,
        }
        self.decision_changes: dict[str, DecisionChange] = {}
        self.retained_decisions: set[tuple[WordList, str]] = set()  # decisions that the undo must not revert

    @cached_property
    def decided_entries(self) -> dict[str, Entry]:
        return _load_decided_entries(_find_training_lists(self.project), self.revision)

    def restore_entry(
        self, word_list: WordList, current: Entry | None, restored: Entry | None
    ) -> Entry | None:
        """Return the entry to write for a word that the undo reverts from `current` to `restored`.

        None removes the word.
        """
        if word_list.pk not in self.list_ids:
            return restored
        if restored and not current and restored.key in self.decided_entries:
            return _copy_decision(restored, self.decided_entries[restored.key])
        # Removing an imported word from one list does not revoke the decision that it inherited.
        if (
            (entry := current or restored)
            and _is_decision_changed(current, restored)
            and (restored or self.only_decisions)
        ):
            # If two lists revert to different entries, the copies follow the higher status.
            candidates = self.decision_changes.get(entry.key, (current, restored)), (current, restored)
            self.decision_changes[entry.key] = max(
                candidates, key=lambda candidate: candidate[1].status if candidate[1] else 0
            )
        return restored

    def retain_decision(self, word_list: WordList, entry: Entry | None) -> None:
        """Record that `entry` has changed since, so its decision, if any, is not undone."""
        if word_list.pk in self.list_ids and entry and entry.reviewer:
            self.retained_decisions.add((word_list, entry.key))

    def add_copies(self, edits: dict[WordList, dict[str, Entry]]) -> list[tuple[WordList, str]]:
        """Add the other lists' copies to `edits`, in place.

        Words whose decision is retained are removed from `edits`, and returned as (list, key) pairs.
        """
        if not self.decision_changes:
            return []
        retained_keys = {key for _list, key in self.retained_decisions} & self.decision_changes.keys()
        decision_changes = {
            key: decision_change
            for key, decision_change in self.decision_changes.items()
            if key not in retained_keys
        }
        skipped = []
        for word_list in _find_training_lists(self.project):
            list_edits = edits.setdefault(word_list, {})
            for key in sorted(retained_keys & list_edits.keys()):
                if (word_list, key) not in self.retained_decisions:
                    del list_edits[key]
                    skipped.append((word_list, key))
            for copy in _compute_updated_copies(word_list, decision_changes, self.revision):
                restored = list_edits.get(copy.key)
                if restored is None or (restored.status and copy.reviewer and not restored.reviewer):
                    list_edits[copy.key] = copy
        return skipped


def compute_join_edits(
    word_list: WordList, revision: int, keys: Collection[str] | None = None
) -> store.Edits:
    """Return the edits for `word_list` becoming a training list, optionally only for `keys`.

    It receives the other training lists' decisions, and they receive those of its decisions that they lack.
    """
    other_lists = _find_training_lists(word_list.project, word_list)
    other_decisions = _load_decided_entries(other_lists, revision, keys)
    own_decisions = {
        key: entry
        for key, entry in _load_decided_entries([word_list], revision, keys).items()
        if key not in other_decisions
    }
    return {word_list: _apply_missing_decisions(word_list, other_decisions, revision)} | {
        other_list: _apply_missing_decisions(other_list, own_decisions, revision)
        for other_list in other_lists
        if own_decisions
    }


def compute_preparation_edits(
    word_list: WordList, parents: Sequence[WordList], keys: Collection[str]
) -> store.Edits:
    """Return the edits that give `word_list` the decisions made on `keys` while it was being filled.

    A new training list replaces its `parents`, so it also receives the words that were added to them
    meanwhile.
    """
    is_training = word_list.use == ListUse.TRAINING
    other_lists = _find_training_lists(word_list.project, word_list) if is_training else []
    parent_decisions = _load_decided_entries(parents, None, keys) if is_training else {}
    entries = _apply_missing_decisions(
        word_list, _load_decided_entries([*other_lists, *parents], None, keys), None
    )
    missing_keys = parent_decisions.keys() - store.lookup(word_list, parent_decisions).keys()
    return {word_list: entries + [parent_decisions[key] for key in missing_keys]}


def compute_unmerge_edits(merged_list: WordList, parents: Sequence[WordList]) -> store.Edits:
    """Return the edits that give `parents` the decisions made in `merged_list`, when the merge is undone."""
    decided_entries = _load_decided_entries(
        _find_training_lists(merged_list.project), None, _load_decided_entries([merged_list], None)
    )
    return {parent: _apply_missing_decisions(parent, decided_entries, None) for parent in parents}


def _find_training_lists(project: Project, excluded_list: WordList | None = None) -> list[WordList]:
    return [
        word_list for word_list in project.lists.filter(use=ListUse.TRAINING) if word_list != excluded_list
    ]


def _load_decided_entries(
    lists: Iterable[WordList], revision: int | None, keys: Collection[str] | None = None
) -> dict[str, Entry]:
    return {
        entry.key: entry
        for word_list in lists
        for entry in (
            store.iter_entries(word_list, revision=revision, statuses=DECIDED_STATUSES)
            if keys is None
            else store.lookup(word_list, keys, revision=revision).values()
        )
        if entry.reviewer
    }


def _apply_missing_decisions(
    word_list: WordList, decided_entries: Mapping[str, Entry], revision: int | None
) -> list[Entry]:
    """Apply `decided_entries` to the entries of `word_list` that lack them, and return those entries."""
    return [
        _copy_decision(entry, decided_entries[key])
        for key, entry in store.lookup(word_list, decided_entries, revision=revision).items()
        if (DECISION_SIGNATURE(entry), entry.variants)
        != (DECISION_SIGNATURE(decided_entries[key]), decided_entries[key].variants)
        or (
            decided_entries[key].marked and _copy_decision(entry, decided_entries[key]).marked != entry.marked
        )
    ]


def _is_decision_changed(before: Entry | None, after: Entry | None) -> bool:
    old_decision, new_decision = (
        (DECISION_SIGNATURE(entry), entry.marked, entry.variants) if entry and entry.reviewer else None
        for entry in (before, after)
    )
    return old_decision != new_decision


def _compute_updated_copies(
    word_list: WordList, decision_changes: Mapping[str, DecisionChange], revision: int
) -> list[Entry]:
    """Return the new entries of `word_list` after decisions were changed or withdrawn in another list."""
    updated_entries = []
    for key, entry in store.lookup(word_list, decision_changes, revision=revision).items():
        before, after = decision_changes[key]
        is_copy = before and before.reviewer and DECISION_SIGNATURE(entry) == DECISION_SIGNATURE(before)
        if after and after.reviewer and (is_copy or not entry.reviewer):
            updated_entries.append(
                _update_copy(entry, decision_changes[key], entry.source)
                if is_copy
                else _copy_decision(entry, after)
            )
        elif is_copy and after:
            updated_entries.append(_update_copy(entry, decision_changes[key], after.source))
        elif is_copy:
            source = min(entry.sources, default=0)
            updated_entries.append(
                replace(as_bare(entry), reviewer=0, conflicting_hyphenations=(), source=source)
            )
    return updated_entries


def _update_copy(copy: Entry, decision_change: DecisionChange, source: int) -> Entry:
    """Return `copy` updated for `decision_change`. Its own conflicts remain while they still disagree."""
    before, original = decision_change
    assert original
    entry = _copy_decision(copy, original, before)
    conflicts = tuple(
        conflict
        for conflict in copy.conflicting_hyphenations
        if conflict.find_conflicting_gaps(entry.hyphenation)
    )
    other_sources = copy.sources - {source, *(conflict.source for conflict in conflicts)}
    return replace(
        entry, source=source, conflicting_hyphenations=conflicts, other_sources=tuple(sorted(other_sources))
    )


def _copy_decision(entry: Entry, decided_entry: Entry, before: Entry | None = None) -> Entry:
    """Return `entry` with the decision of `decided_entry`, which replaced `before` in another list.

    The kinds of breaks that only `entry` has are preserved.
    """
    marked = transfer_to_spelling(decided_entry.marked_text, entry.spelling)
    if not decided_entry.variants:
        marked = restore_unseen_kinds(marked, entry.marked, before.marked if before else "")
    return replace(
        clear_conflicts(with_marked(entry, marked)),
        status=decided_entry.status,
        left_margin=decided_entry.left_margin,
        right_margin=decided_entry.right_margin,
        reviewer=decided_entry.reviewer,
        variants=decided_entry.variants,
        gap_weights=decided_entry.gap_weights,
        is_loanword=decided_entry.is_loanword,
    )
