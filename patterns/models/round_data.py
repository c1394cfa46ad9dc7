"""The types of a round's JSON fields. Their keys are stored, and most are public in the API."""

from enum import StrEnum

from msgspec import Struct, field

from patterns.engine.recipe import Recipe


class ProjectSettings(Struct, frozen=True):
    """A project's minimums and recipe when a training round started, before it adapted them to the lists."""

    left: int
    right: int
    recipe: Recipe


class ListSettings(Struct, frozen=True):
    """The settings of a word list at the time of a round."""

    id: int
    name: str
    use: str
    weight: int
    pinned: bool
    pinned_set_id: int | None = field(name="pin")


class LexiconSource(Struct, frozen=True):
    """The lists whose words at `revision` are a round's lexicon."""

    list_ids: list[int]
    revision: int


class StartKind(StrEnum):
    """How a round continues from an earlier one."""

    REPAIR = "repair"  # It adds patterns for the few changed words.
    REVISION = "revision"  # It fits a new model, and optimises the earlier patterns again.


class RoundStart(Struct, frozen=True):
    """The round `round_number` from whose patterns a round continues, and how."""

    round_number: int = field(name="round")
    kind: StartKind


class ScoreMetrics(Struct, frozen=True):
    """The counts and ratios of an engine `Score`."""

    good: int
    bad: int
    missed: int
    precision: float
    recall: float
    f_score: float


class LevelScore(ScoreMetrics, frozen=True):
    """The score on the training words after `level`, which added `pattern_count` patterns."""

    level: int
    pattern_count: int = field(name="patterns")


class HeldOutScore(ScoreMetrics, frozen=True, omit_defaults=True):
    """The score on held-out words. Templates read it and its JSON form in a release by the same names."""

    words: int  # the number of held-out words
    validation: bool  # whether validation lists supplied them
    # The names of the round's inputs that may have learnt these words. With any, the score is biased.
    seen_by: list[str] = []


class ComparableScore(Struct, frozen=True, array_like=True):
    """The errors of the round `round_number`, on the held-out words of the same or a later round."""

    round_number: int
    bad: int
    missed: int


class TrialScores(Struct, frozen=True):
    """A `LevelsTrial`: the held-out scores with one level and with two, and the `level_count` selected."""

    word_count: int = field(name="words")
    one_level: ScoreMetrics = field(name="one")
    two_levels: ScoreMetrics = field(name="two")
    level_count: int = field(name="levels")


class PatchSummary(Struct, frozen=True):
    """The inputs of a patch round other than its lists, and its effect on the base file."""

    edit_ids: list[int] = field(name="edits")
    lexicon_ids: list[int] = field(name="lexicons")
    # The old and new hyphenation of each reviewed word that changed.
    fixed_words: list[tuple[str, str]] = field(name="mended")
    changed_count: int = field(name="changed")  # the number of other words that changed
    score: ScoreMetrics  # of the patched file, on the verified words
