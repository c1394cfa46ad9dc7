"""Training settings: patgen's parameters for each level (a profile), and the recipe that contains one."""

from collections.abc import Iterable, Sequence
from typing import Annotated, Any, NamedTuple

import msgspec
from msgspec import Meta

from hyphsite.errors import InputError

MAX_LEVEL = 9  # A pattern writes its level as one digit.
MAX_PATTERN_LETTERS = 15  # patgen's limit, dots included.
MAX_PARAMETER = 2**31 - 1

GOALS = ("accurate", "smallest", "f-score")
MAX_SIZE_FACTOR = 100
MIN_BAD_COST, MAX_BAD_COST = 0.1, 100.0  # The cost of a bad break is counted in missed breaks.
MAX_ADDED_LETTERS = 24_000_000  # Needs about 1.5 GB of memory.


class Level(NamedTuple):
    """patgen's parameters for one level.

    A pattern of `shortest` to `longest` letters is accepted if good × `good_weight` − bad × `bad_weight` ≥
    `threshold`.
    """

    shortest: int
    longest: int
    good_weight: int
    bad_weight: int
    threshold: int


Profile = tuple[Level, ...]


def build_profile(rows: Iterable[Sequence[int]]) -> Profile:
    """Validate `rows` of five numbers, and return them as a profile. Raises InputError, naming the level."""
    levels = []
    for number, row in enumerate(rows, 1):
        if len(row) != len(Level._fields):
            raise InputError(
                f"Level {number} needs five numbers: shortest, longest, good weight, bad weight, threshold."
            )
        level = Level(*row)
        if not 1 <= level.shortest <= level.longest <= MAX_PATTERN_LETTERS:
            raise InputError(
                f"Level {number}: pattern lengths must be from 1 to {MAX_PATTERN_LETTERS}, shortest first."
            )
        if not all(1 <= value <= MAX_PARAMETER for value in level[2:]):
            raise InputError(f"Level {number}: weights and threshold must be from 1 to {MAX_PARAMETER}.")
        levels.append(level)
    if not 1 <= len(levels) <= MAX_LEVEL:
        raise InputError(f"A profile has 1 to {MAX_LEVEL} levels, not {len(levels)}.")
    return tuple(levels)


_PUBLISHED_PROFILES = {
    "correctopt": "1 3 1 5 1, 1 3 1 5 1, 2 6 1 3 1, 2 7 1 3 1",
    "sizeopt": "1 3 1 2 20, 2 4 2 1 8, 3 5 1 4 7, 4 7 3 2 1",
    "liang": "2 4 1 2 20, 2 4 2 1 8, 3 5 1 4 7, 3 6 3 2 1, 4 8 1 10000 4",
    "init1": "1 3 1 5 1, 1 3 1 5 1, 2 5 1 3 1, 2 5 1 3 1",
    "init2": "1 3 1 4 1, 1 3 1 4 1, 2 5 1 2 1, 2 5 1 2 1",
    "init3": "1 3 1 2 1, 1 3 1 2 1, 2 5 1 1 1, 2 5 1 1 1",
    "german": "1 5 1 1 1, 2 6 1 2 1, 3 7 1 1 1, 4 8 1 4 1, 5 9 1 1 1, 6 10 1 6 1, 7 11 1 4 1, 8 12 1 8 1",
    "custom": "1 3 1 3 12, 2 4 1 1 5, 3 6 1 2 4, 3 7 1 4 2",
    "gridfound": "1 3 1 3 1, 1 3 1 4 1, 2 6 1 3 1, 2 7 1 4 1",
    "base": "2 4 1 1 1, 3 5 1 2 1, 4 7 1 3 1, 5 9 1 4 1",
    "wortliste": "1 3 2 3 1, 2 4 1 5 1, 3 5 1 6 1, 4 6 1 7 1",
    "wortliste8": (
        "1 3 2 3 1, 2 4 1 5 1, 3 5 1 6 1, 4 6 1 7 1, 5 12 1 8 1, 6 12 1 9 1, 7 12 1 9 1, 8 12 1 9 1"
    ),
}

# docs/development/engine.md says who published each.
PROFILES: dict[str, Profile] = {
    name: build_profile([int(value) for value in level.split()] for level in levels.split(","))
    for name, levels in _PUBLISHED_PROFILES.items()
}


class LetterClasses(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The model's classification of a language's letters. All other letters are consonants."""

    vowels: str
    syllabic: str = ""  # Consonants that can be a syllable's nucleus between two others, as `r` in `pr-vý`.
    digraphs: tuple[str, ...] = ()  # Pairs of letters that are one sound, such as `ch`.


class DistillationConfig(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """The settings of distillation: see `tuning.distillation`."""

    letters: Annotated[int, Meta(ge=0, le=MAX_ADDED_LETTERS)]  # The total length of the added words.
    bad_cost: Annotated[float, Meta(ge=MIN_BAD_COST, le=MAX_BAD_COST)]
    # The maximum pattern count, as a multiple of the count that the profile gives.
    size: Annotated[float, Meta(gt=0, le=MAX_SIZE_FACTOR)]
    # Adapt to the list: add fewer letters to a short one, and allow more patterns for a large vocabulary.
    scaled: bool = False
    # A better method gets a new number, so that a stored recipe gives the same patterns.
    method: Annotated[int, Meta(ge=1, le=3)] = 1
    cycles: Annotated[int, Meta(ge=0, le=100)] = 0  # How often methods 2 and 3 regrow and prune the set.
    # Adjust `bad_cost` before each cycle, so that about as many breaks are missed as with the profile.
    balanced: bool = False
    # Instead, adjust it until at most this share of the breaks is missed, in some words that are held out.
    max_missed_rate: Annotated[float, Meta(gt=0, lt=1)] | None = None


class Recipe(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """`Recipe(profile)` is plain patgen. With `teaching` (distillation), the profile only sets the size."""

    profile: Profile
    teaching: DistillationConfig | None = None
    max_patterns: Annotated[int, Meta(ge=1)] | None = None
    seed: Annotated[int, Meta(ge=0)] = 0

    def __post_init__(self) -> None:
        if self.max_patterns and not self.teaching:
            raise ValueError("max_patterns requires teaching")

    def compute_pattern_limit(self, profile_count: int, base_count: int = 0) -> int:
        """Return how many patterns may be added to `base_count`, if the profile gives `profile_count`."""
        scaled_count = int(profile_count * self.teaching.size) if self.teaching else profile_count
        return (
            min(scaled_count, max(self.max_patterns - base_count, 0)) if self.max_patterns else scaled_count
        )

    def as_dict(self) -> dict[str, Any]:
        """Return the recipe as JSON-compatible values, without the fields that have their defaults."""
        return msgspec.json.decode(msgspec.json.encode(self), type=dict[str, Any])


AUTOMATIC = "automatic"
AUTOMATIC_RECIPE = Recipe(
    PROFILES["correctopt"],
    DistillationConfig(4_000_000, 2.0, 1.3, scaled=True, method=3, cycles=2, balanced=True),
)
# For joints and preferred breaks. A round does not record it, so a change would make rounds unrepeatable.
DERIVED_SET_RECIPE = Recipe(PROFILES["correctopt"], DistillationConfig(2_000_000, 2.0, 1.45, scaled=True))


def parse_recipe(value: object) -> Recipe:
    """Convert `value`, as from `Recipe.as_dict`, to a recipe. Raises InputError if it is invalid."""
    try:
        recipe = msgspec.convert(value, Recipe)
    except msgspec.ValidationError as error:
        raise InputError(f"This is not a recipe: {error}") from None
    build_profile(recipe.profile)
    return recipe
