from functools import partial
from unittest.mock import patch

from hypothesis import strategies as st
from hypothesis.stateful import rule

from tests.invariants import model
from tests.invariants.base_machine import BREAKS, CHOICE, HYPHENATIONS, KEY, LINES, LIST, RARELY, BaseMachine
from tests.invariants.model import EXCLUDED, REVIEWED, SOURCED, Claim
from wordlists.importing.import_merger import ImportMerger
from wordlists.models import Queue
from wordlists.review.decisions.verdicts import Decision, Verdict
from wordlists.review.decisions.writer import save_decisions
from wordlists.review.submissions import send_for_review


class ReviewRules(BaseMachine):
    def select_word(self, choice):
        """Return the (list name, key) that `choice` selects, or (None, None) if there are no words."""
        locations = sorted(
            location
            for location in self.world.words
            if self.world.resolve_active_list(location[0]) == location[0]
        )
        return locations[choice % len(locations)] if locations else (None, None)

    def submit_decision(self, user, key, hyphenations, name=None):
        """Submit a decision and return its outcome.

        Assert that it is stored if saved, and changes nothing otherwise.
        """
        world, before = self.world, self.world.words
        hyphenations = {breaks & model.compute_gaps(key) for breaks in hyphenations}
        verdict = [Verdict.NOT_A_WORD, Verdict.BREAKS, Verdict.AMBIGUOUS][len(hyphenations)]
        decision = Decision(key, verdict, tuple(model.format_word(key, breaks) for breaks in hyphenations))
        outcome = save_decisions(self.project, user, [decision], word_list=world.lists.get(name))
        self.assert_words(before, is_exempt=lambda location: location[1] in outcome.saved)
        if outcome.saved:
            updated_words = world.find_words(key, {*world.training, name})
            for word in updated_words or world.find_words(key, world.validation)[:1]:
                assert (word.verdict, word.conflicts) == (model.compute_verdict(hyphenations), set())
                assert word.status == EXCLUDED or word.claim.covered_gaps >= model.compute_gaps(key, 2, 2)
            world.reopened_keys.discard(key)
        return outcome

    @rule(choice=CHOICE, hyphenations=HYPHENATIONS, in_own_list=st.booleans())
    def decide_word(self, choice, hyphenations, in_own_list):
        name, key = self.select_word(choice)
        if key:
            submit = partial(
                self.submit_decision, self.user, key, hyphenations, name if in_own_list else None
            )
            # Against a linguist's pending vote, even a maintainer's first decision only opens a discussion.
            assert submit().saved == [key] or (key in self.world.votes and submit().saved == [key])

    @rule(
        choice=CHOICE,
        views=st.tuples(HYPHENATIONS, HYPHENATIONS),
        ballots=st.lists(st.tuples(st.integers(0, 1), RARELY), min_size=1, max_size=3),
    )
    def review_twice(self, choice, views, ballots):
        """Cast `ballots` under double review. Each is a linguist's index and an index into `views`."""
        world, (_name, key) = self.world, self.select_word(choice)
        if not key:
            return
        is_unvoted = key not in world.votes and not self.project.votes.filter(key=key).exists()
        self.project.double_review = True
        for linguist_index, view_index in ballots:
            verdict = model.compute_verdict(
                {breaks & model.compute_gaps(key) for breaks in views[view_index]}
            )
            other_verdicts = [
                other_verdict
                for voter_index, other_verdict in world.votes[key]
                if voter_index != linguist_index
            ]
            stored_verdicts = [word.verdict for word in world.find_words(key, world.lists)]
            outcome = self.submit_decision(world.linguists[linguist_index], key, views[view_index])
            world.votes[key].append((linguist_index, verdict))
            if not outcome.saved:
                world.reopened_keys.add(key)
            if is_unvoted and not other_verdicts:
                assert outcome.waiting == [key]
            elif is_unvoted:
                assert (outcome.saved if verdict == other_verdicts[-1] else outcome.discussed) == [key]
                is_unvoted = False
            elif outcome.saved and verdict not in other_verdicts:
                assert any(stored_verdict[0] in (REVIEWED, EXCLUDED) for stored_verdict in stored_verdicts), (
                    "one vote decided it"
                )
            if outcome.discussed:
                assert self.project.review_items.filter(
                    key=key, reason=Queue.DISCUSSION, is_open=True
                ).exists()
        self.project.double_review = False

    @rule(key=KEY)
    def reopen_word(self, key):
        send_for_review(self.project, self.user, [key])
        self.world.reopened_keys.add(key)
        self.assert_words(self.world.words)

    @rule(name=LIST, lines=LINES, choice=CHOICE, breaks=BREAKS)
    def decide_during_import(self, name, lines, choice, breaks):
        world, decided, original_entries, name = (
            self.world,
            {},
            ImportMerger.merge_entries,
            self.world.resolve_active_list(name),
        )

        def iter_entries_then_decide(merger, revision):
            yield from original_entries(merger, revision)
            self.decide_word(choice, [breaks], True)
            decided.update(
                (location, word) for location, word in world.words.items() if word.status == REVIEWED
            )

        with patch.object(ImportMerger, "merge_entries", iter_entries_then_decide):
            self.prepare_import(name, lines)()
        world.record_snapshots()
        assert {location: world.words[location].verdict for location in decided} == {
            location: word.verdict for location, word in decided.items()
        }
        for key, (incoming_breaks, _is_denormalised) in lines.items():
            word = world.words[name, key]
            claim = Claim(incoming_breaks & model.compute_gaps(key), model.compute_gaps(key, 2, 2))
            assert model.apply_import(word, SOURCED, claim, False) == word, f"the file's {key} is lost"
        world.check_list(name)
