"""Finds the inputs of a round through which its held-out words may have reached the scored patterns."""

from patterns.models import PatternSet, Round
from patterns.training.pattern_sets import query_pattern_sets
from wordlists.models import ListUse


def find_leaking_inputs(round_: Round, is_validation: bool) -> list[str]:
    """Return the names of the sets and lists in `round_` that may have learnt its held-out words.

    `is_validation` says that validation lists supplied those words. The training words of an imported set,
    and of the predictions that a pinned list keeps, are unknown, so these always count.
    """
    pinned_lists = [
        settings
        for settings in round_.lists
        if settings.pinned and settings.use == ListUse.TRAINING and not round_.is_patch
    ]
    set_ids = [round_.base_id, *(settings.pinned_set_id for settings in pinned_lists)]
    if round_.related and not round_.related.imported:  # An imported one is of another language.
        set_ids.append(round_.related_id)
    pattern_sets = query_pattern_sets(round_.project).filter(pk__in=list(filter(None, set_ids)))
    return [
        *(
            pattern_set.name
            for pattern_set in pattern_sets.order_by("pk")
            if not (is_validation and _excludes_validation_lists(pattern_set, round_))
        ),
        *(settings.name for settings in pinned_lists if not settings.pinned_set_id),
    ]


def _excludes_validation_lists(pattern_set: PatternSet, round_: Round) -> bool:
    """Return whether `pattern_set` comes from a round that held out every validation list of `round_`."""
    source_round: Round | None = getattr(pattern_set.parent_set or pattern_set, "round", None)
    if not source_round or not (score := source_round.held_out) or score.seen_by or not score.validation:
        return False
    return _collect_validation_ids(round_) <= _collect_validation_ids(source_round)


def _collect_validation_ids(round_: Round) -> set[int]:
    return {settings.id for settings in round_.lists if settings.use == ListUse.VALIDATION}
