"""Random operation sequences on one project, checked against the reference model.

TEST_SEQUENCES=1000 runs more sequences. TEST_SHRINK=1 shrinks a failing sequence, which takes minutes.
"""

import os

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis.stateful import run_state_machine_as_test

from tests.invariants.preparations import PreparationRules
from tests.invariants.reviews import ReviewRules
from tests.invariants.rounds import RoundRules
from tests.invariants.undos import UndoRules
from wordlists.core import blocks
from wordlists.store import pending_writes, read, sort_index


class ProjectMachine(ReviewRules, RoundRules, PreparationRules, UndoRules):
    pass


@pytest.mark.slow
def test_invariants_hold_after_random_operations(transactional_db, monkeypatch):
    monkeypatch.setattr(pending_writes, "PAGE_SIZE", 2)
    monkeypatch.setattr(pending_writes, "MAX_LAYER_COUNT", 3)
    monkeypatch.setattr(blocks, "CHUNK_SIZE", 3)
    monkeypatch.setattr(blocks, "MIN_STEP_ROW_COUNT", 2)
    monkeypatch.setattr(pending_writes, "MAX_PAGES_PER_QUERY", 2)
    monkeypatch.setattr(read, "MAX_PAGES_PER_QUERY", 2)
    monkeypatch.setattr(read, "MAX_KEYS_PER_QUERY", 4)
    monkeypatch.setattr(sort_index, "BUCKET_SIZE", 3)
    monkeypatch.setattr("wordlists.history.undo.MAX_INTERACTIVE_SIZE", 3)
    machine_settings = settings(
        max_examples=int(os.environ.get("TEST_SEQUENCES", 15)),
        stateful_step_count=25,
        derandomize=True,
        deadline=None,
        phases=[Phase.generate, *[Phase.shrink] * ("TEST_SHRINK" in os.environ)],
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(ProjectMachine, settings=machine_settings)
