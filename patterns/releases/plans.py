"""A release's plan, the validation of that plan, and the metadata that the release records."""

import unicodedata
from collections.abc import Sequence
from typing import Any

import msgspec
import regex
from django.utils.translation import gettext as _
from msgspec import Struct, field

from hyphsite.errors import InputError
from patterns.engine.recipe import parse_recipe
from patterns.formats.package import PatternPackage
from patterns.formats.profiles import format_in_profile
from patterns.models import PatternSet, Release
from patterns.training.base_file import get_current_set
from patterns.training.freshness import assess_freshness, reject_stale_set
from wordlists.models import ListUse, Project
from wordlists.projects.credits import Credit, format_credit_lines
from wordlists.projects.names import require_slug

LATEST_SLUG = "latest"  # In a URL, this means the newest release.


class ReleasePlan(Struct, frozen=True):
    """A maintainer's choices for a release. The field names are stored in `Release.plan`."""

    name: str
    origin: int  # the id of a round's set, or of an imported one
    left: int  # for typesetting
    right: int
    with_validation: bool = False
    lossless: bool = False
    licence: str = ""
    copyright: str = ""
    authors: tuple[str, ...] = ()
    notes: str = ""


class RoundSummary(Struct, frozen=True):
    """The round from which a release was built. It is stored in `Release.facts`."""

    round: int
    revision: int = field(name="state")
    lists: list[dict[str, Any]]
    words: int
    recipe_name: str
    recipe: dict[str, Any]
    base: str
    held_out: dict[str, Any] | None


class ReleaseMetadata(Struct, frozen=True):
    """A release's origin, credits and sizes. It is stored in `Release.facts`."""

    origin: str
    language: str
    language_name: str
    generation_minimums: tuple[int, int] = field(name="generation")
    training: RoundSummary | None
    credits: list[Credit]
    validation_added: bool
    alphabet: str
    # See `PatternPackage.runtime_minimums`.
    runtime_minimums: tuple[int, int] | None = field(default=None, name="applied_with")
    patterns: int = 0
    trie_nodes: int = 0
    exceptions: int = 0
    # The words that it must reproduce: the reviewed ones and, if lossless, the sourced ones.
    required_word_count: int = field(default=0, name="held")
    # The required words that contradict another word, and so cannot be reproduced.
    failed_word_count: int = field(default=0, name="lost")
    compression: float | None = None  # bytes of those words per byte of patterns and exceptions
    # The formats that cannot represent it, by reason.
    unsupported_formats: dict[str, list[str]] = field(default_factory=dict, name="left_out")
    splits_compounds: bool = False  # in its .dic and .oxt files
    changes_spelling: bool = False
    # For a patched base file: the old and new hyphenation of each required word that differs from the
    # imported file, and the number of other words that differ.
    fixed_words: list[tuple[str, str]] = []
    changed_count: int = 0


def serialise_struct(value: Struct) -> dict[str, Any]:
    """Return `value` as a dict of JSON types."""
    return msgspec.json.decode(msgspec.json.encode(value), type=dict[str, Any])


def build_package(
    plan: ReleasePlan, metadata: ReleaseMetadata, patterns: Sequence[str], exceptions: Sequence[str]
) -> PatternPackage:
    """Return the export package of `patterns` and `exceptions`, with a header from `plan` and `metadata`."""
    return PatternPackage(
        tuple(patterns),
        tuple(exceptions),
        language=metadata.language,
        language_name=metadata.language_name,
        version=plan.name,
        copyright=plan.copyright,
        authors=plan.authors,
        licence=plan.licence,
        generation_minimums=metadata.generation_minimums,
        typesetting_minimums=(plan.left, plan.right),
        provenance_lines=(
            *plan.notes.splitlines(),
            *_format_provenance(plan, metadata),
            *format_credit_lines(metadata.credits),
        ),
        alphabet=metadata.alphabet,
        runtime_minimums=metadata.runtime_minimums,
    )


def _format_provenance(plan: ReleasePlan, metadata: ReleaseMetadata) -> list[str]:
    """Return the header lines that say how the release was built.

    They go into exported files, which are in English whatever the interface's language.
    """
    lines = [f"Made from: {metadata.origin}"]
    if training := metadata.training:
        recipe = parse_recipe(training.recipe)
        lines += [
            f"Trained on {training.words:,} words, as of change set {training.revision}",
            f"Recipe: {training.recipe_name}" + (f", on top of {training.base}" if training.base else ""),
        ]
        details = (
            msgspec.json.encode(recipe).decode() if recipe.teaching else format_in_profile(recipe.profile)
        )
        lines += [f"  {line}" for line in details.splitlines()]
        if score := training.held_out:
            seen_by = ", ".join(score.get("seen_by", ()))
            words = f"words that {seen_by} may have learnt" if seen_by else "held-out words"
            lines.append(
                f"The round's score on {score['words']:,} {words}: {score['good']:,} good, "
                f"{score['bad']:,} bad, {score['missed']:,} missed, F(1/7) {score['f_score']:.4f}"
            )
    if metadata.validation_added:
        lines.append("The validation words were then added, so no words are held out from these patterns.")
    if plan.lossless:
        required_count = metadata.required_word_count
        reproduced_count = required_count - metadata.failed_word_count
        lines.append(
            f"Lossless on {reproduced_count:,} of {required_count:,} sourced and reviewed words; "
            f"compression ratio {metadata.compression:.1f}"
        )
    return lines


def slugify_release_name(name: str) -> str:
    """Return the URL slug for the release `name`. Dots are preserved, so that 1.10 and 11.0 differ."""
    require_slug(name)  # raises InputError if `name` gives an empty slug
    return regex.sub(r"[^\w.]+", "-", unicodedata.normalize("NFC", name).lower()).strip("-.")[:60]


def find_release(project: Project, name: str) -> Release | None:
    """Return the release of `project` whose name or slug matches `name`, or None."""
    slug, releases = slugify_release_name(name), project.releases.defer("plan", "facts")
    return next(
        (release for release in releases if slug in (release.slug, slugify_release_name(release.name))), None
    )


def validate_new_plan(project: Project, plan: ReleasePlan) -> PatternSet:
    """Like `validate_plan`, but also raise InputError if `plan` starts from a stale current set.

    An earlier set can be released deliberately.
    """
    origin = validate_plan(project, plan)
    if origin == get_current_set(project):
        reject_stale_set(origin, assess_freshness(origin).release_blockers)
    return origin


def validate_plan(project: Project, plan: ReleasePlan) -> PatternSet:
    """Return the pattern set that `plan` starts from. Raise InputError if `plan` cannot be carried out."""
    if find_release(project, plan.name):
        raise InputError(
            _("There is already a release “%(name)s”, and a release never changes.") % {"name": plan.name}
        )
    if slugify_release_name(plan.name) == LATEST_SLUG:
        raise InputError(_("“latest” always stands for the newest release. Choose another name."))
    if not project.language:
        raise InputError(
            _("Programs find patterns by language. Give the project a language tag in Settings.")
        )
    if not (origin := project.pattern_sets.filter(pk=plan.origin, release=None).first()) or origin.parent_set:
        raise InputError(_("A release is made from a round or from imported patterns."))
    if plan.left < origin.left or plan.right < origin.right:
        raise InputError(
            _(
                "“%(set)s” was made for minimums of %(left)d and %(right)d, and would break at random "
                "nearer the edge. The minimums for typesetting can only be larger."
            )
            % {"set": origin, "left": origin.left, "right": origin.right}
        )
    if plan.lossless and (rules := origin.rules) and rules.tex_loss_reason:
        message = _("A lossless release trains further levels, which cannot be done on “%(set)s”. %(reason)s")
        raise InputError(message % {"set": origin, "reason": rules.tex_loss_reason})
    lists = origin.round.lists if hasattr(origin, "round") and not origin.round.is_patch else []
    if plan.with_validation and not any(list_settings.use == ListUse.VALIDATION for list_settings in lists):
        raise InputError(
            _("“%(set)s” was not trained beside a validation list, so there is nothing to add.")
            % {"set": origin}
        )
    return origin
