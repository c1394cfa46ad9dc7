"""Scores of patterns against a word list, and the result of a training."""

from dataclasses import dataclass

BETA = 1 / 7  # A bad break is far worse than a missed one, so the F-score favours precision.


@dataclass(frozen=True)
class Score:
    """Summed gap weights of breaks: `good` are listed and found, `bad` only found, `missed` only listed."""

    good: int = 0
    bad: int = 0
    missed: int = 0

    def __add__(self, other: "Score") -> "Score":
        return Score(self.good + other.good, self.bad + other.bad, self.missed + other.missed)

    @property
    def precision(self) -> float:
        return self.good / (self.good + self.bad) if self.good else 0.0

    @property
    def recall(self) -> float:
        return self.good / (self.good + self.missed) if self.good else 0.0

    @property
    def f_score(self) -> float:
        """The F-score with β = BETA, or 0 if no break is good."""
        if not self.good:
            return 0.0
        return (1 + BETA**2) * self.precision * self.recall / (BETA**2 * self.precision + self.recall)

    def as_dict(self) -> dict[str, float]:
        """Return the three counts and the three ratios, by name."""
        names = ("good", "bad", "missed", "precision", "recall", "f_score")
        return {name: getattr(self, name) for name in names}


@dataclass(frozen=True)
class LevelMetrics:
    """The number of patterns that a level added, and the score on the training words after that level."""

    level: int
    patterns: int
    score: Score

    def as_dict(self) -> dict[str, float]:
        """Return `level`, `patterns` and the items of the score, in one flat dict."""
        return {"level": self.level, "patterns": self.patterns, **self.score.as_dict()}


@dataclass(frozen=True)
class Training:
    """The patterns, including the base, in TeX's notation and patgen's order; and each level's metrics."""

    patterns: tuple[str, ...]
    levels: tuple[LevelMetrics, ...]
    bad_cost: float | None = None  # The cost of a bad break with which distillation ended.

    @property
    def score(self) -> Score:
        return self.levels[-1].score
