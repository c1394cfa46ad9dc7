"""The results of checking a document. Importing this module does not load the engine."""

from enum import StrEnum
from typing import NamedTuple


class Severity(StrEnum):
    """The classes of findings, worst first. The values are stored as the names of an analysis's groups."""

    BAD = "bad"
    POSSIBLE = "possible"
    UNLIKELY = "unlikely"
    MISSED = "missed"


class Reason(StrEnum):
    """The evidence for a finding. The values are stored."""

    HOUSE_WORD = "house_word"
    NAME = "name"
    LISTED = "listed"  # a trusted list or a decision has the word
    MODEL = "model"


class Finding(NamedTuple):
    """A word that the patterns may break wrongly. It is stored by position."""

    text: str  # as the patterns break it
    proposal: str
    frequency: int  # in the document
    severity: Severity
    reason: Reason
    probability: float  # of the error that `severity` describes
