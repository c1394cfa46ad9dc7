import zlib

from hypothesis import strategies as st
from hypothesis.stateful import precondition, rule

from patterns.loop.prediction import pin_word_list
from patterns.loop.rounds import repeat, run_round
from patterns.releases import builder
from patterns.releases.plans import ReleasePlan
from patterns.training.pattern_sets import delete_pin, import_patterns
from tests.invariants import model
from tests.invariants.base_machine import LIST, RARELY, BaseMachine
from tests.invariants.model import BARE, PREDICTED, REVIEWED, SOURCED
from tests.invariants.project_state import KEYS


class RoundRules(BaseMachine):
    def assert_only_predictions_changed(self, names):
        """Assert that only predicted and bare words of the lists `names` changed, into predictions."""
        before = self.world.words
        predictable_locations = {
            location
            for location, word in before.items()
            if location[0] in names and word.status in (BARE, PREDICTED)
        }
        self.assert_words(
            before,
            is_exempt=lambda location: location in predictable_locations or before[location].status == BARE,
        )
        for location, word in self.world.words.items():
            assert word == before[location] or (word.status, word.spelling) == (
                PREDICTED,
                before[location].spelling,
            )

    @rule(name=LIST, pinned=st.booleans())
    def set_pin(self, name, pinned):
        name = self.world.resolve_active_list(name)
        if pinned:
            pin_word_list(
                self.world.lists[name], import_patterns(self.project, b"o1l\na1l\n", "small.pat")[0]
            )
        else:
            delete_pin(self.world.lists[name])
        self.assert_only_predictions_changed([name] * pinned)

    @precondition(lambda self: self.world.get_training_words())
    @rule(release=RARELY)
    def run_round(self, release):
        world = self.world
        frozen_lists = self.project.lists.filter(pinned=True, pin=None).values_list("name", flat=True)
        pattern_pinned_lists = list(self.project.lists.exclude(pin=None).values_list("name", flat=True))
        new_round = run_round(self.project, self.user)
        self.assert_only_predictions_changed(set(world.training + world.validation) - set(frozen_lists))
        for (name, key), word in world.words.items():
            if (
                name in pattern_pinned_lists
                and name == world.resolve_active_list(name)
                and word.status == PREDICTED
            ):
                expected_breaks = {
                    gap for gap in model.compute_gaps(key, 2, 2) if key[gap - 1 : gap + 1] in ("ol", "al")
                }
                for saved_rule in self.project.rules.all():
                    pair = saved_rule.replacement.replace("-", "")
                    expected_breaks = model.set_pair_break(
                        expected_breaks, key, pair, pair != saved_rule.replacement
                    )
                assert word.claim.breaks == expected_breaks, "a pinned list keeps its patterns"

        trained, verified_statuses = world.get_training_words(), (SOURCED, REVIEWED)
        validation_keys = [
            key
            for key in KEYS
            if any(word.status in verified_statuses for word in world.find_words(key, world.validation))
        ]
        holdout_keys = [
            key
            for key in trained
            if trained[key][0].status in verified_statuses and zlib.crc32(key.encode()) % 10 == 0
        ]
        scored_keys = validation_keys or holdout_keys * (len(holdout_keys) < len(trained))
        assert (new_round.words, new_round.held_out.words if new_round.held_out else 0) == (
            len(trained),
            len(scored_keys),
        )
        assert (new_round.pattern_set.left, new_round.pattern_set.right) == (
            2,
            2,
        ) or "minimums" in new_round.notes[-1]
        self.check_patterns(new_round.pattern_set, trained)
        if release:
            plan = ReleasePlan(
                f"r{new_round.number}",
                new_round.pattern_set_id,
                new_round.pattern_set.left,
                new_round.pattern_set.right,
            )
            self.check_patterns(
                builder.publish_draft(builder.create_draft(self.project, plan), self.user).pattern_set, KEYS
            )

    def check_patterns(self, pattern_set, keys):
        for key, word in self.world.get_decided_words().items():
            if key in keys and word.status == REVIEWED:
                assert set(
                    pattern_set.get_hyphenator().breaks(key)
                ) == word.claim.breaks & model.compute_gaps(key, pattern_set.left, pattern_set.right), key

    @rule()
    def check_reproducibility(self):
        self.world.check_history()
        for past_round in self.project.rounds.all()[:3]:
            assert "\n".join(repeat(past_round).patterns) == past_round.pattern_set.patterns
