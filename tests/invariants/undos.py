from collections import defaultdict
from itertools import pairwise

from hypothesis import strategies as st
from hypothesis.stateful import rule
from msgspec.structs import replace

from tests.invariants.base_machine import BaseMachine
from tests.invariants.model import PREDICTED
from wordlists.history.undo import undo, undo_all
from wordlists.models import ChangeSetKind


def strip_metadata(entry):
    """Return `entry` without the fields that an undo handles separately."""
    return entry and replace(entry, frequency=0, weight=1, other_sources=())


class UndoRules(BaseMachine):
    @rule(back=st.integers(1, 6))
    def undo_change(self, back):
        changes = list(self.project.changes.order_by("-pk")[:back])[-1:]
        self.check_undo(changes, lambda: undo(changes[0], self.user))

    @rule(
        back=st.integers(2, 6),
        kind=st.sampled_from([None, None, ChangeSetKind.DECISION, ChangeSetKind.IMPORT]),
    )
    def undo_period(self, back, kind):
        changes = [
            change for change in self.project.changes.order_by("-pk")[:back] if kind in (None, change.kind)
        ]
        if changes:
            self.check_undo(changes[::-1], lambda: undo_all(changes, self.user, "A period"))

    def check_undo(self, changes, run_undo):
        world, target_ids, current_entries = self.world, {change.pk for change in changes}, self.world.entries
        initial_entries, touched, changed_later = (
            world.snapshots[max(revision for revision in world.snapshots if revision < min(target_ids))],
            {},
            set(),
        )
        versions = defaultdict(list)  # of a word, before each of the changes that touched it
        for (_revision, before), (revision, after) in pairwise(world.snapshots.items()):
            for location in before | after:
                if before.get(location) != after.get(location):
                    if revision in target_ids:
                        versions[location].append(before.get(location))
                        touched[location] = after.get(location)
                    elif location in touched:
                        changed_later.add(location)
        undo_result, keys = run_undo(), {key for _name, key in touched}
        undoes_latest_changes = target_ids == {
            revision for revision in world.snapshots if revision >= min(target_ids)
        }
        world.record_snapshots()
        assert not undoes_latest_changes or world.entries == initial_entries, (
            "the last changes are undone exactly"
        )
        final_entries = world.snapshots[undo_result.change.pk] if undo_result.change else current_entries
        for location in current_entries | final_entries | touched:
            result, key = final_entries.get(location), location[1]
            copies = [
                (name, entry)
                for (name, entry_key), entry in [*current_entries.items(), *final_entries.items()]
                if entry_key == key
            ]
            if key in keys and len(dict(copies)) > 1 and any(entry.reviewer for _name, entry in copies):
                continue  # it may follow the decision in another list, which `check_project_state` covers
            if location not in touched:
                assert result == current_entries.get(location), location
            elif location not in changed_later:
                assert result == versions[location][0], location
            elif result == current_entries.get(location) and result not in versions[location]:
                assert (world.lists[location[0]].pk, key) in undo_result.examples, (
                    "a skipped word was not reported"
                )
            elif result not in versions[location] or current_entries.get(location) not in (
                *versions[location],
                touched[location],
            ):
                stripped_entry = strip_metadata(current_entries.get(location))
                is_untouched = stripped_entry in map(strip_metadata, [*versions[location], touched[location]])
                assert (
                    strip_metadata(result) == stripped_entry
                    or is_untouched
                    or current_entries[location].status == PREDICTED
                ), "an undo may overwrite only a later prediction"
        world.reopened_keys |= keys
        for name in {name for name, _key in touched}:
            world.check_list(name)
