"""Choosing a point of a stored tuning: the advised one, or the best one within a maintainer's limits."""

from typing import Any

from patterns.engine.recipe import Recipe, parse_recipe


def find_trial_index(result: dict[str, Any], recipe: Recipe) -> int | None:
    """Return the index of the trial of `recipe` in the tuning `result`, or None if it was not tried."""
    recipes = [parse_recipe(trial["recipe"]) for trial in result["trials"]]
    return recipes.index(recipe) if recipe in recipes else None


def find_advised_index(result: dict[str, Any], active_index: int | None) -> int:
    """Return the index of the search's pick, or `active_index` if the recipe in use is at least as good.

    That means no more errors of either kind, and no more patterns if the tuning asked for a small set.
    """
    pick_index: int = result["pick"]
    if active_index is None:
        return pick_index
    pick, active = result["trials"][pick_index], result["trials"][active_index]
    size_limit = pick["patterns"] if result["goal"] == "smallest" else pick["recipe"].get("max_patterns")
    fits = not size_limit or active["patterns"] <= size_limit
    has_no_more_errors = all(active["score"][kind] <= pick["score"][kind] for kind in ("bad", "missed"))
    return active_index if fits and has_no_more_errors else pick_index


def find_index_within_limits(
    result: dict[str, Any], max_missed_rate: float | None, max_patterns: int | None
) -> int | None:
    """Return the index of the trial with the fewest bad breaks within the limits, or None if there is none.

    With no `max_missed_rate`, the limit is the missed breaks of the pick, or else the fewest possible.
    """
    trials = result["trials"]
    scores = {
        index: trial["score"]
        for index, trial in enumerate(trials)
        if not max_patterns or trial["patterns"] <= max_patterns
    }
    pick_score = trials[result["pick"]]["score"]
    missed_limit = (
        max(pick_score["missed"], min((score["missed"] for score in scores.values()), default=0))
        if max_missed_rate is None
        else max_missed_rate * (pick_score["good"] + pick_score["missed"])
    )
    return min(
        (index for index, score in scores.items() if score["missed"] <= missed_limit),
        key=lambda index: (scores[index]["bad"], scores[index]["missed"], trials[index]["patterns"]),
        default=None,
    )
