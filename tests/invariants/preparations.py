from dataclasses import replace

from hypothesis import strategies as st
from hypothesis.stateful import precondition, rule

from tests.invariants import model
from tests.invariants.base_machine import LIST, RARELY, BaseMachine
from tests.invariants.model import EXCLUDED, REVIEWED, SOURCED
from tests.invariants.project_state import KEYS
from wordlists.prepare import runner


class PreparationRules(BaseMachine):
    def apply_preparation(self, name, operation, /, **answers):
        runner.apply_preparation(
            runner.create_preparation(self.world.lists[name], operation, answers), self.user
        )

    @rule(name=LIST, other=LIST, operation=st.sampled_from(["known", "subtract"]), reviewed_too=RARELY)
    def filter_by_list(self, name, other, operation, reviewed_too):
        world, name = self.world, self.world.resolve_active_list(name)
        if name != other:
            other_keys = {
                key
                for (list_name, key), word in world.words.items()
                if list_name == other and word.status != EXCLUDED
            }
            protected_statuses = (EXCLUDED,) if reviewed_too else (REVIEWED, EXCLUDED)
            expected = {
                (list_name, key): word
                for (list_name, key), word in world.words.items()
                if list_name != name
                or word.status in protected_statuses
                or (key in other_keys) == (operation == "known")
            }
            self.apply_preparation(name, operation, lists=[world.lists[other].pk], reviewed_too=reviewed_too)
            self.assert_words(expected)
            world.check_list(name)

    @rule(name=LIST)
    def resolve_conflicts(self, name):
        world, expected, name = self.world, self.world.words, self.world.resolve_active_list(name)
        for (list_name, key), word in world.words.items():
            if list_name == name and word.conflicts and word.status != REVIEWED:
                shared_claim = replace(word.claim, breaks=word.claim.breaks - word.conflicting_gaps)
                expected[list_name, key] = replace(word, claim=shared_claim, conflicts=frozenset())
        self.apply_preparation(name, "settle", how="shared")
        self.assert_words(expected)

    @precondition(lambda self: not self.world.lists["aside"].counts["total"])
    @rule(name=st.sampled_from("ab"), reviewed_too=RARELY)
    def split_validation_list(self, name, reviewed_too):
        world, before, name = self.world, self.world.words, self.world.resolve_active_list(name)
        self.apply_preparation(name, "validation", name="aside", percent=50, reviewed_too=reviewed_too)
        world.record_snapshots()
        recombined = {
            (name if list_name == "aside" else list_name, key): word
            for (list_name, key), word in world.words.items()
        }
        assert recombined == before and len(world.words) == len(before)
        for key in KEYS:
            for word in world.find_words(key, ["aside"]):
                assert word.status in (SOURCED, reviewed_too and REVIEWED) and not word.conflicts

    @precondition(lambda self: "a" in self.world.training and not self.world.lists["merged"].counts["total"])
    @rule(retire=st.sampled_from([True, True, False]))
    def merge_lists(self, retire):
        world, before = self.world, self.world.words
        source_words_by_key = {key: words for key in KEYS if (words := world.find_words(key))}
        self.apply_preparation("a", "merge", name="merged", weight_b=1, retire=retire)
        self.assert_words(
            before | {("merged", key): None for key in source_words_by_key},
            lambda location: location[0] == "merged",
        )
        assert world.training == (["merged"] if retire and source_words_by_key else ["a", "b", "merged"])
        for key, words in source_words_by_key.items():
            merged, best_words = world.words["merged", key], model.select_highest_status(words)
            assert merged.status == best_words[0].status
            if merged.status != EXCLUDED:
                merged_breaks = set().union(*(claim.breaks for claim in (merged.claim, *merged.conflicts)))
                assert all(word.claim.breaks <= merged_breaks for word in best_words), (
                    "the merge lost a hyphenation"
                )
        world.check_list("merged")
