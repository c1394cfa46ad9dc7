"""The interface between the pipeline of a round and its two builders."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field

from hyphsite.threads import SubmitFunction
from patterns.engine.hyphenator import Hyphenator
from patterns.formats.editable_file import EditablePatternFile
from patterns.generating.derived_sets import DerivedPatternSets
from patterns.loop.prediction import PinByList
from patterns.loop.scoring import HeldOutEvaluation
from patterns.models import Round
from patterns.models.round_data import ListSettings
from patterns.training.training_set import TrainingSet
from wordlists.core.text.strings import Mask
from wordlists.models import WordList
from wordlists.review.items.candidates import Candidate

HyphenationChanges = list[tuple[str, str]]  # each word's old and new hyphenation


@dataclass(frozen=True)
class Build:
    """A round's patterns, and the inputs of the ranking step."""

    hyphenator: Hyphenator
    words: TrainingSet  # the words to rank for review
    model_predicted_mask: Mask  # the `words` that need no review if the patterns fail to reproduce them
    changed_candidates: Sequence[Candidate] = ()  # the undecided words that a patch has changed


@dataclass(frozen=True)
class BuildOutputs:
    """What is saved with a round's patterns."""

    exceptions: Sequence[str]
    derived_sets: DerivedPatternSets = field(default_factory=DerivedPatternSets)
    licence: str = ""
    packed_tagger: bytes | None = None  # It replaces the stored tagger; if empty, that is only deleted.
    file: EditablePatternFile | None = None
    changes_by_group: dict[str, HyphenationChanges] = field(default_factory=dict)


class RoundBuilder(ABC):
    """The steps of a round that depend on its kind, in the order in which `rounds.run_round` calls them.

    They set the inputs and the kind-specific results on the unsaved `round`.
    """

    def __init__(self, round_: Round, lists: list[WordList]) -> None:
        self.round, self.lists = round_, lists

    @abstractmethod
    def predict_words(self) -> int:
        """Hyphenate the bare and predicted words of `lists`, and return the number of entries changed.

        Set `round.revision`, `round.lists` and `round.lexicon`.
        """

    @abstractmethod
    def build_patterns(self, submit: SubmitFunction) -> Build:
        """Return the patterns for `round.revision`. `submit` starts a function on a background thread."""

    def evaluate_holdout(self, build: Build) -> HeldOutEvaluation | None:
        """Return the evaluation to use if there are no validation words, or None if there is none.

        It runs on a background thread, so it must not use the database.
        """
        return None

    @abstractmethod
    def finish_build(self, build: Build, held_out: HeldOutEvaluation | None) -> BuildOutputs:
        """Set the remaining kind-specific fields of `round`, and return what is saved with the patterns."""


def build_list_settings(pins: PinByList) -> list[ListSettings]:
    """Return the value of `Round.lists` for the lists in `pins`."""
    return [
        ListSettings(
            id=word_list.pk,
            name=word_list.name,
            use=word_list.use,
            weight=word_list.weight,
            pinned=word_list.pinned,
            pinned_set_id=pinned_set.pk if pinned_set else None,
        )
        for word_list, pinned_set in pins.items()
    ]
