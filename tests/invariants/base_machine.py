"""The base state machine: import and rule operations, and the invariants checked after every step."""

import unicodedata
from dataclasses import replace
from unittest.mock import patch

import pytest
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from hyphsite.errors import InputError
from tests.invariants import model
from tests.invariants.model import BARE, PREDICTED, REVIEWED, SOURCED, Claim, ModelWord
from tests.invariants.project_state import KEYS, ProjectState
from wordlists.formats.options import ReadOptions
from wordlists.importing.imports import import_file
from wordlists.importing.parsed_file import read_file
from wordlists.importing.settings import ImportSettings
from wordlists.models import ListContents
from wordlists.review.decisions.verdicts import Decision, Verdict
from wordlists.review.decisions.writer import save_decisions
from wordlists.rules.application import RuleRequest, apply_rule

KEY, LIST = st.sampled_from(KEYS), st.sampled_from(["a", "b", "a", "b", "v"])
BREAKS = st.frozensets(st.sampled_from([1, 2, 3, 4, 5, 6, 7]), max_size=2)
HYPHENATIONS, CHOICE = st.lists(BREAKS, max_size=2), st.integers(0, 99)
LINES = st.dictionaries(KEY, st.tuples(BREAKS, st.booleans()), min_size=1)
RARELY = st.sampled_from([False, False, False, True])


class BaseMachine(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.world, self.file_count = ProjectState(), 0
        self.project, self.user = self.world.project, self.world.user

    def prepare_import(self, name, lines, status=SOURCED, left=2, right=2, overwrite=False):
        """Return a function that imports `lines`, which maps a key to its breaks and whether to write it
        capitalised in NFD.
        """
        file_lines = []
        for key, (breaks, is_denormalised) in lines.items():
            text = model.format_word(key, breaks & model.compute_gaps(key) if status != BARE else ())
            file_lines.append(unicodedata.normalize("NFD", text.capitalize()) if is_denormalised else text)
        self.file_count += 1
        data = ("\n".join(file_lines) + "\n" * self.file_count).encode()
        file = read_file(data, "words", ReadOptions(format="wls" if status == BARE else "wlh", language="cs"))
        import_settings = ImportSettings(
            left=left, right=right, predicted=status == PREDICTED, overwrite=overwrite, edited_export=False
        )
        return lambda: import_file(self.world.lists[name], file, import_settings, self.user)

    def assert_words(self, expected, is_exempt=lambda location: False):
        self.world.record_snapshots()
        actual = self.world.words
        assert actual.keys() == expected.keys()
        for location, word in expected.items():
            assert is_exempt(location) or actual[location] == word, location

    @initialize(first=LINES, second=LINES)
    def import_initial_words(self, first, second):
        self.import_words("a", first, SOURCED, 2, 2, False)
        self.import_words("b", second, BARE, 2, 2, False)

    @rule(
        name=LIST,
        lines=LINES,
        status=st.sampled_from([SOURCED, SOURCED, BARE, PREDICTED]),
        left=st.sampled_from([2, 1]),
        right=st.sampled_from([2, 1, 3]),
        overwrite=RARELY,
    )
    def import_words(self, name, lines, status, left, right, overwrite):
        world, name = self.world, self.world.resolve_active_list(name)
        expected, decided = world.words, world.get_decided_words()
        overwritten_verdicts = {}
        for key, (breaks, is_denormalised) in lines.items():
            word = expected.get((name, key), ModelWord(key.capitalize() if is_denormalised else key))
            if name in world.training and key in decided and (name, key) not in expected:
                word = replace(decided[key], spelling=word.spelling, conflicts=frozenset())
            claim = Claim(breaks & model.compute_gaps(key), model.compute_gaps(key, left, right))
            new_word = expected[name, key] = model.apply_import(word, status, claim, overwrite)
            if (word.status, new_word.status) == (REVIEWED, SOURCED) and name in world.training:
                overwritten_verdicts[key] = new_word.verdict
        run_import = self.prepare_import(name, lines, status, left, right, overwrite)
        run_import()
        self.assert_words(
            expected,
            is_exempt=lambda location: (
                location[0] in set(world.training) - {name} and location[1] in overwritten_verdicts
            ),
        )
        for key, verdict in overwritten_verdicts.items():
            assert {word.verdict for word in world.find_words(key)} == {verdict}
        assert run_import().change is None, "the same file again"
        world.check_list(name)

    @rule(
        name=LIST,
        pair=st.sampled_from(["ol", "lo", "al"]),
        broken=st.booleans(),
        reviewed_too=RARELY,
        save=RARELY,
    )
    def apply_pair_rule(self, name, pair, broken, reviewed_too, save):
        world, expected, name = self.world, self.world.words, self.world.resolve_active_list(name)
        for (list_name, key), word in world.words.items():
            is_propagated = {name, list_name} <= set(world.training) and word.status == REVIEWED
            if list_name == name or (
                is_propagated
                and [entry_word.status for entry_word in world.find_words(key, [name])] == [REVIEWED]
            ):
                expected[list_name, key] = model.apply_pair_rule(word, pair, broken, reviewed_too)
        request = RuleRequest("-?".join(pair), ("-" * broken).join(pair), reviewed_too)
        apply_rule(world.lists[name], request, self.user, save=save)
        self.assert_words(expected)
        world.check_list(name)

    @rule(name=LIST, lines=LINES)
    def inject_failures(self, name, lines):
        """Fail the last write of a change set, then submit a batch with an invalid decision.

        Neither may change anything.
        """
        name = self.world.resolve_active_list(name)
        with patch.object(ListContents, "save", side_effect=OSError), pytest.raises(OSError):
            self.prepare_import(name, lines | {"lopata": (frozenset(), False)})()
        invalid_batch = [
            *(Decision(key, Verdict.NOT_A_WORD) for key in lines),
            Decision("lopata", Verdict.KEEP),
        ]
        with pytest.raises(InputError):
            save_decisions(self.project, self.user, invalid_batch)
        self.assert_words(self.world.words)
        self.world.check_list(name)

    @invariant()
    def check_project_state(self):
        self.world.check_text()
        self.world.check_decisions_propagated()
        self.world.check_queues()
        self.world.check_training_labels()
