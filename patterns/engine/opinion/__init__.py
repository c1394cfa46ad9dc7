"""The error detector: it gives each gap a break probability, from a model that has not seen the word."""

from patterns.engine.opinion.judgement import (
    STRONG_THRESHOLD,
    SUSPECT_THRESHOLD,
    ErrorDetector,
    Judgement,
    learn,
)

__all__ = ["STRONG_THRESHOLD", "SUSPECT_THRESHOLD", "ErrorDetector", "Judgement", "learn"]
