"""Pattern sets from the kinds of a list's breaks: two levels, spelling changes and preferred breaks.

No Django. This module holds the messages that commands print, so it does not import the engine.
"""

from typing import Any

MIN_MARKED_BREAK_COUNT = 20  # With fewer joints or preferred breaks, no patterns are trained for them.
NO_PREFERRED_SET_MESSAGE = (
    f"There is no set of better breaks. It is learnt from words with at least {MIN_MARKED_BREAK_COUNT} "
    "joints, prefixes or suffixes marked."
)


def describe_trial(trial: dict[str, Any]) -> str:
    """Return a summary for the user of `trial`, a result of `LevelsTrial.as_dict`."""
    one_level, two_levels = (
        f"{trial[name]['bad']:,} bad and {trial[name]['missed']:,} missed" for name in ("one", "two")
    )
    outcome = "two levels" if trial["levels"] == 2 else "one level"
    return (
        f"On {trial['words']:,} held-out words one level gives {one_level} breaks, "
        f"and two levels {two_levels}. So .dic and .oxt files have {outcome}."
    )
