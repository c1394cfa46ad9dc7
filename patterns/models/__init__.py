from patterns.models.releases import Release, ReleaseFile
from patterns.models.rounds import (
    CustomProfile,
    HeldOutPatterns,
    Pool,
    Round,
    RoundKind,
    Setup,
    StoredTagger,
    Stream,
)
from patterns.models.sets import PatternEdit, PatternSet, Pin, SetFile

__all__ = [
    "CustomProfile",
    "HeldOutPatterns",
    "PatternEdit",
    "PatternSet",
    "Pin",
    "Pool",
    "Release",
    "ReleaseFile",
    "Round",
    "RoundKind",
    "SetFile",
    "Setup",
    "StoredTagger",
    "Stream",
]
