"""A project's profiles, and the recipe that its Retrain button uses."""

from collections.abc import Iterable, Sequence

from django.db import IntegrityError, transaction
from django.utils.translation import gettext as _
from msgspec import to_builtins

from hyphsite.errors import InputError
from patterns.engine.recipe import (
    AUTOMATIC,
    AUTOMATIC_RECIPE,
    MAX_LEVEL,
    PROFILES,
    LetterClasses,
    Profile,
    Recipe,
    build_profile,
    parse_recipe,
)
from patterns.models import CustomProfile, PatternSet, Setup
from patterns.training.pattern_sets import find_highest_level
from wordlists.models import Project


def load_profiles(project: Project) -> dict[str, Profile]:
    """Return the built-in profiles and those of `project`, by name."""
    return PROFILES | {
        custom_profile.name: build_profile(custom_profile.levels) for custom_profile in project.profiles.all()
    }


def load_setup(project: Project) -> Setup:
    """Return the `Setup` of `project`, or an unsaved default."""
    return Setup.objects.filter(project=project).first() or Setup(project=project)


def resolve_recipe(setup: Setup) -> Recipe:
    """Return the recipe stored in `setup`, or else the built-in recipe with its name."""
    return parse_recipe(setup.recipe) if setup.recipe else _get_builtin_recipes()[setup.name]


def _get_builtin_recipes() -> dict[str, Recipe]:
    return {AUTOMATIC: AUTOMATIC_RECIPE} | {name: Recipe(profile) for name, profile in PROFILES.items()}


def load_recipes(project: Project) -> dict[str, Recipe]:
    """Return the built-in recipes, the profiles of `project` and its active recipe, by name."""
    setup = load_setup(project)
    profile_recipes = {name: Recipe(profile) for name, profile in load_profiles(project).items()}
    return {setup.name: resolve_recipe(setup)} | _get_builtin_recipes() | profile_recipes


def set_active_recipe(project: Project, name: str, recipe: Recipe, base: PatternSet | None = None) -> Setup:
    """Make Retrain use `recipe`, on top of `base` if given. Raises InputError if the two are incompatible."""
    if base and (rules := base.rules) and rules.tex_loss_reason:
        raise InputError(
            _(
                "Nothing can be trained on top of “%(base)s”. %(reason)s Patch its file instead, or "
                "pin a list to it."
            )
            % {"base": base, "reason": rules.tex_loss_reason}
        )
    if base and recipe == AUTOMATIC_RECIPE:
        raise InputError(
            _("“%(name)s” starts from scratch. To build on “%(base)s”, choose a profile such as init1.")
            % {"name": name, "base": base}
        )
    # Distillation adapts its levels to the base, so it fits on any base.
    if (
        base
        and not recipe.teaching
        and (base_level := find_highest_level(base)) + len(recipe.profile) > MAX_LEVEL
    ):
        raise InputError(
            _(
                "“%(base)s” reaches level %(base_level)d of 9, so the %(levels)d levels of “%(name)s” do not "
                "fit on top. Choose a profile with fewer levels, or pin a list to those patterns instead."
            )
            % {"base": base, "base_level": base_level, "levels": len(recipe.profile), "name": name}
        )
    is_builtin = _get_builtin_recipes().get(name) == recipe  # It then follows that recipe in later releases.
    fields = {"name": name, "recipe": None if is_builtin else recipe.as_dict(), "base": base}
    return Setup.objects.update_or_create(project=project, defaults=fields)[0]


def save_profile(custom_profile: CustomProfile, name: str, rows: Iterable[Sequence[int]]) -> CustomProfile:
    """Save `custom_profile` with `name` and the levels in `rows`. If it is the active recipe, update that.

    Raises InputError if `name` is already used or `rows` are invalid.
    """
    profile = build_profile(rows)
    duplicate_error = InputError(_("There is already a profile called “%(name)s”.") % {"name": name})
    setup = load_setup(custom_profile.project)
    is_active = bool(custom_profile.pk) and setup.name == custom_profile.name
    if name.lower() in _get_builtin_recipes() or (name == setup.name and not is_active):
        raise duplicate_error
    custom_profile.name, custom_profile.levels = name, profile
    try:
        with transaction.atomic():
            custom_profile.save()
            if is_active:
                set_active_recipe(custom_profile.project, name, Recipe(profile), setup.base)
    except IntegrityError:
        raise duplicate_error from None
    return custom_profile


def delete_profile(custom_profile: CustomProfile) -> None:
    """Delete `custom_profile`. Raises InputError if it is the active recipe."""
    if load_setup(custom_profile.project).name == custom_profile.name:
        raise InputError(
            _("Retrain uses “%(name)s”. Choose another recipe first.") % {"name": custom_profile.name}
        )
    custom_profile.delete()


def save_language_priors(project: Project, letters: LetterClasses | None, related: PatternSet | None) -> None:
    """Save `letters` and the `related` set as the model's priors.

    If `letters` is None, the model infers them.
    """
    Setup.objects.update_or_create(
        project=project, defaults={"letters": to_builtins(letters), "related": related}
    )
