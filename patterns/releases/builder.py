"""Building a release in two steps: create a draft for people to inspect, then publish it."""

import dataclasses
import hashlib
from collections.abc import Sequence
from typing import Any

from django.contrib.auth.models import User
from django.utils.translation import gettext as _
from msgspec import convert, to_builtins
from msgspec.structs import replace

from hyphsite import jobs
from hyphsite.errors import InputError
from patterns.engine.dic_rules import TEX_APOSTROPHE_RULES
from patterns.engine.hyphenator import Hyphenator
from patterns.engine.patch_result import PatchResult
from patterns.engine.tuning.lossless import make_lossless
from patterns.formats.editable_file import EditablePatternFile
from patterns.formats.libhyphen import convert_to_tex, has_spelling_changes
from patterns.formats.package import PatternPackage
from patterns.formats.writer import FORMATS, export_package, find_export_errors
from patterns.generating.derived_sets import DerivedPatternSets
from patterns.lab.comparison.differences import MAX_ROW_COUNT
from patterns.lab.comparison.hyphenators import RowsByGroup, compare_hyphenators, find_libreoffice_changes
from patterns.models import PatternSet, Release, ReleaseFile, Round
from patterns.patching.patch import FilePatchResult, build_hyphenator, patch_file
from patterns.patching.words import HyphenatedWords
from patterns.releases.plans import (
    ReleaseMetadata,
    ReleasePlan,
    RoundSummary,
    build_package,
    serialise_struct,
    slugify_release_name,
    validate_new_plan,
    validate_plan,
)
from patterns.running_text.results import TextScores
from patterns.training.base_file import get_base_file_set, load_set_file
from patterns.training.config import ProgressRange, TrainingConfig, derive_trained_rules
from patterns.training.derived_sets import describe_failed_words, rebuild_derived_sets, save_derived_sets
from patterns.training.exceptions import (
    compute_compression_ratio,
    find_exceptions,
    load_required_words,
)
from patterns.training.freshness import StaleReason, assess_freshness, reject_stale_set
from patterns.training.pattern_sets import (
    collect_set_credits,
    get_inherited_exceptions,
    is_external_set,
    merge_credits,
    save_set_file,
)
from patterns.training.running_text import add_round_estimates, compute_text_scores, load_frequencies
from patterns.training.training_set import TrainingSet, load_training_words, load_validation_words
from patterns.training.vocabulary import load_vocabulary
from wordlists import store
from wordlists.core.entries import VERIFIED_STATUSES
from wordlists.core.text.characters import find_distinct_characters
from wordlists.core.text.spelling import strip_breaks
from wordlists.models import Analysis, AnalysisTopic, ListUse, Project
from wordlists.projects.credits import Credit, collect_credits
from wordlists.store import analyses

PREFERRED_BREAKS_FORMAT = "better"  # the pseudo-format of the .tex file with the preferred breaks


def create_draft(project: Project, plan: ReleasePlan) -> Analysis:
    """Compute the release for `plan`, and save it as a draft for a maintainer to inspect.

    Raise InputError if `plan` is invalid.
    """
    origin = validate_new_plan(project, plan)
    stale_reasons = assess_freshness(origin).reasons
    revision = store.get_latest_revision(project)
    patterns: Sequence[str] = (
        _train_with_validation(origin.round) if plan.with_validation else origin.patterns.split()
    )
    words = load_required_words(project, revision, plan.lossless)
    if plan.lossless:
        if not len(words):
            raise InputError(_("There are no sourced or reviewed words to reproduce."))
        jobs.report_progress(_("Training further levels"))
        patterns = make_lossless(words.corpus, patterns, origin.left, origin.right).patterns
    package, patch_result, metadata, base_file = _build_final_package(
        plan, origin, _build_initial_metadata(plan, origin, revision), patterns, words
    )
    derived_sets = _build_derived_sets(plan, origin, package, words)
    libhyphen_package = derived_sets.select_package("dic", package)
    metadata = _add_rule_metadata(metadata, libhyphen_package)
    result, groups = _compare_with_previous(origin, revision, package, libhyphen_package)
    if text_scores := convert(result.get("running_text"), TextScores | None):
        # A release may have learnt the validation words, so its own score on them is dropped.
        text_scores = replace(text_scores, held_out=None, held_out_before=None)
        result["running_text"] = to_builtins(add_round_estimates(text_scores, origin))
    jobs.report_progress(_("Checking the limits of TeX, FOP and libhyphen"))
    unsupported_formats = find_export_errors(package, libhyphen_package)
    result["notes"] = describe_failed_words(derived_sets)
    if stale_reasons:
        result["stale_reasons"] = [reason.value for reason in stale_reasons]
    if base_file:
        result["own_file"] = base_file.name
        remaining_formats = {
            reason: [name for name in names if name != base_file.format]
            for reason, names in unsupported_formats.items()
        }
        unsupported_formats = {reason: names for reason, names in remaining_formats.items() if names}
    formats = [name for name in FORMATS if not any(name in names for names in unsupported_formats.values())]
    result |= {
        "plan": serialise_struct(plan),
        "facts": serialise_struct(replace(metadata, unsupported_formats=unsupported_formats)),
        "formats": formats,
    }
    draft = Analysis(
        project=project,
        topic=AnalysisTopic.RELEASE,
        subject=slugify_release_name(plan.name),
        revision=revision,
        result=result,
    )
    return analyses.save_analysis(
        draft,
        groups | {"patterns": patterns, "wrong": patch_result.wrong_words, "lost": patch_result.failed_words},
    )


def publish_draft(draft: Analysis, author: User | None) -> Release:
    """Create the release of `draft`, with its files, and delete the draft.

    The release also reproduces the words decided since the draft was created. Raise InputError if the draft
    is superseded, its sources have changed, its patterns have become stale, or no format can hold them.
    """
    project = draft.project
    plan = convert(draft.result["plan"], ReleasePlan)
    metadata = convert(draft.result["facts"], ReleaseMetadata)
    origin, patterns = validate_plan(project, plan), analyses.load_rows(draft, "patterns")
    revision = store.get_latest_revision(project)
    if not patterns and draft.counts["patterns"]:
        raise InputError(_("This draft has been checked again since. Open the newer one."))
    if _collect_credits(plan, origin, revision) != metadata.credits:
        raise InputError(_("The sources have changed since this draft was checked. Check it again."))
    _reject_stale_draft(draft, origin)
    words = load_required_words(project, revision, plan.lossless)
    package, patch_result, metadata, base_file = _build_final_package(plan, origin, metadata, patterns, words)
    jobs.report_progress(_("Writing the files"))
    if base_file:
        metadata = _add_patch_metadata(metadata, origin, base_file, words, revision)
    derived_sets = _build_derived_sets(plan, origin, package, words)
    metadata = _add_rule_metadata(metadata, derived_sets.select_package("dic", package))
    files = {
        format: (base_file.name, base_file.data)
        if base_file and format == base_file.format
        else export_package(format, derived_sets.select_package(format, package))
        for format in draft.result["formats"]
    }
    if not files:
        raise InputError(_("No program could load these patterns."))
    if derived_sets.preferred_patterns and "tex" in files:
        files[PREFERRED_BREAKS_FORMAT] = export_package("tex", derived_sets.build_preferred_package(package))
    name = _("Release %(name)s") % {"name": plan.name}
    with store.lock_project(project):
        validate_plan(project, plan)
        _reject_stale_draft(draft, origin)
        pattern_set = project.pattern_sets.create(
            name=name,
            exceptions="\n".join(patch_result.exceptions),
            left=plan.left,
            right=plan.right,
            licence=plan.licence,
            **PatternSet.serialise_patterns(package.patterns, package.rules),
            **save_derived_sets(
                derived_sets, project, name, package.typesetting_minimums, package.rules, plan.licence
            ),
        )
        if base_file:
            save_set_file(pattern_set, base_file)
        release = project.releases.create(
            name=plan.name,
            slug=slugify_release_name(plan.name),
            author=author,
            origin=origin,
            pattern_set=pattern_set,
            revision=revision,
            plan=serialise_struct(plan),
            facts=serialise_struct(metadata),
        )
        ReleaseFile.objects.bulk_create(
            _build_release_file(release, format, *file) for format, file in files.items()
        )
        draft.delete()
        jobs.confirm_commit({"url": release.get_absolute_url()})
    return release


def _reject_stale_draft(draft: Analysis, origin: PatternSet) -> None:
    """Raise InputError if `origin` has become too stale to release since `draft` was created."""
    known_reasons = draft.result.get("stale_reasons", ())
    freshness = assess_freshness(origin)
    reasons = [
        reason
        for reason in freshness.release_reasons
        if reason not in known_reasons
        and (reason in freshness.release_blockers or reason == StaleReason.BASE_FILE)
    ]
    if origin.imported and draft.result.get("own_file") and not _is_base_file(origin):
        reasons.append(StaleReason.BASE_FILE)
    reject_stale_set(origin, reasons)


def _add_patch_metadata(
    metadata: ReleaseMetadata,
    origin: PatternSet,
    file: EditablePatternFile,
    words: TrainingSet,
    revision: int,
) -> ReleaseMetadata:
    """Return `metadata` with the words that `file` hyphenates differently from the base file of `origin`.

    The required `words` are listed. The rest of the vocabulary at `revision` is counted.
    """
    project, minimums = origin.project, (origin.left, origin.right)
    base_set = origin.round.base if hasattr(origin, "round") else None
    imported_file = load_set_file(base_set or origin)
    if file.data == imported_file.data:
        return metadata
    vocabulary = "\n".join(load_vocabulary(project, project.lists, revision))
    changes = build_hyphenator(imported_file, minimums).find_differences(
        build_hyphenator(file, minimums), vocabulary
    )
    required_keys = set(words.keys)
    fixed_words = [(old, new) for old, new in changes if strip_breaks(new) in required_keys]
    return replace(metadata, fixed_words=fixed_words, changed_count=len(changes) - len(fixed_words))


def _train_with_validation(round_: Round) -> tuple[str, ...]:
    """Return the patterns from repeating `round_` with its validation lists as training lists."""
    lists = round_.word_lists
    for word_list in lists:
        word_list.use = ListUse.TRAINING
    progress = ProgressRange(_("Training with the validation words"), 0, 0.5)
    return TrainingConfig.from_round(round_).train_at_revision(lists, round_.revision, progress).patterns


def _collect_credits(plan: ReleasePlan, origin: PatternSet, revision: int) -> list[Credit]:
    """Return the credits of `origin`, and of the lists that `plan` adds to it."""
    project, credits = origin.project, collect_set_credits(origin)
    if plan.with_validation:
        credits += collect_credits(
            project, [list_settings.id for list_settings in origin.round.lists], origin.round.revision
        )
    if plan.lossless:
        credits += collect_credits(
            project, [word_list.pk for word_list in project.lists.exclude(use=ListUse.LEXICON)], revision
        )
    return merge_credits(project, credits)


def _build_initial_metadata(plan: ReleasePlan, origin: PatternSet, revision: int) -> ReleaseMetadata:
    """Return the metadata that does not depend on the release's final patterns."""
    project, training, letters = origin.project, None, set()
    round_: Round | None = getattr(origin, "round", None)
    base_file = round_.base if round_ and round_.is_patch else None
    if round_ and not base_file:
        base_name = round_.base.name if round_.base else ""
        training = RoundSummary(
            round_.number,
            round_.revision,
            to_builtins(round_.lists),
            round_.words,
            round_.recipe_name,
            to_builtins(round_.recipe),
            base_name,
            to_builtins(round_.held_out),
        )
    for word_list in project.lists.exclude(use=ListUse.LEXICON):
        for block in store.iter_blocks(word_list, revision=revision):
            letters |= find_distinct_characters(block.key.lines) - {"\n"}
    return ReleaseMetadata(
        origin=f"{base_file}, with corrections" if base_file else origin.name,
        language=project.language,
        language_name=project.name,
        generation_minimums=(origin.left, origin.right),
        training=training,
        credits=_collect_credits(plan, origin, revision),
        validation_added=plan.with_validation
        or (plan.lossless and project.lists.filter(use=ListUse.VALIDATION).exists()),
        alphabet="".join(sorted(letters)),
        runtime_minimums=None if is_external_set(origin) else (project.left, project.right),
    )


def _build_final_package(
    plan: ReleasePlan,
    origin: PatternSet,
    metadata: ReleaseMetadata,
    patterns: Sequence[str],
    words: TrainingSet,
) -> tuple[PatternPackage, PatchResult, ReleaseMetadata, EditablePatternFile | None]:
    """Make `patterns` reproduce `words`, through exceptions or by patching the file of `origin`.

    Return the package, the patch result, the completed `metadata`, and the patched base file, or None if
    the release has none.
    """
    is_base_file = _is_base_file(origin) and not plan.lossless
    needs_file = is_base_file or (origin.rules and origin.rules.tex_loss_reason)
    file_result = _patch_origin(origin, words) if needs_file else None
    if file_result and file_result.rules:
        # libhyphen has no exceptions, so the file's patterns encode the decided words.
        result: PatchResult = file_result
    else:
        tex_patterns = convert_to_tex(patterns, origin.rules, metadata.language)
        inherited_exceptions = get_inherited_exceptions(origin)
        result = find_exceptions(words, tex_patterns, inherited_exceptions, origin.left, origin.right)
    patterns, exceptions, rules = result.patterns, result.exceptions, result.rules
    if origin.rules == TEX_APOSTROPHE_RULES:
        rules = derive_trained_rules(words)
    metadata = replace(
        metadata,
        patterns=len(patterns) + (rules.pattern_count if rules else 0),
        trie_nodes=Hyphenator(patterns).trie_nodes,
        exceptions=len(exceptions),
        required_word_count=len(words),
        failed_word_count=len(result.failed_words),
        compression=compute_compression_ratio(words, patterns, exceptions) if plan.lossless else None,
    )
    package = dataclasses.replace(build_package(plan, metadata, patterns, exceptions), rules=rules)
    return package, result, metadata, file_result.file if file_result and is_base_file else None


def _build_derived_sets(
    plan: ReleasePlan, origin: PatternSet, package: PatternPackage, words: TrainingSet
) -> DerivedPatternSets:
    """Return the derived sets for `package`. They are empty unless `origin` comes from a training round."""
    if not hasattr(origin, "round") or _is_base_file(origin):
        return DerivedPatternSets()
    derived_sets = rebuild_derived_sets(origin.round, package.patterns, package.exceptions, words)
    return derived_sets.with_hyphen_minimums(plan.left, plan.right)


def _add_rule_metadata(metadata: ReleaseMetadata, libhyphen_package: PatternPackage) -> ReleaseMetadata:
    """Return `metadata` with the flags that describe the rules of `libhyphen_package`."""
    rules = libhyphen_package.rules
    splits_compounds = bool(rules and rules.splits_compounds)
    return replace(metadata, splits_compounds=splits_compounds, changes_spelling=has_spelling_changes(rules))


def _compare_with_previous(
    origin: PatternSet, revision: int, package: PatternPackage, libhyphen_package: PatternPackage
) -> tuple[dict[str, Any], RowsByGroup]:
    """Compare `package` with what readers use now: the last release, or else the imported patterns.

    Return the metrics and the row groups. With nothing to compare with, only running text is scored.
    """
    project = origin.project
    last_release = project.releases.first()
    imported_set = get_base_file_set(project) or project.pattern_sets.filter(imported=True).first()
    if not (old_set := last_release.pattern_set if last_release else imported_set):
        return _score_first_release(project, revision, package), {}
    minimums = (
        max(old_set.left, package.typesetting_minimums[0]),
        max(old_set.right, package.typesetting_minimums[1]),
    )
    tex_pair = old_set.get_hyphenator(minimums), package.build_hyphenator(minimums)
    libhyphen_pair = (
        (old_set.for_libhyphen or old_set).get_hyphenator(minimums),
        libhyphen_package.build_hyphenator(minimums),
    )
    result, groups = compare_hyphenators(project, revision, *tex_pair)
    changes = find_libreoffice_changes(project, revision, tex_pair, libhyphen_pair)
    result["totals"]["libreoffice"], groups["libreoffice"] = len(changes), changes[:MAX_ROW_COUNT]
    return result | {
        "last": (last_release or old_set).name,
        "last_training": last_release and last_release.facts["training"],
    }, groups


def _score_first_release(project: Project, revision: int, package: PatternPackage) -> dict[str, Any]:
    """Return the metrics of `package` on running text at `revision`. They are empty without frequencies."""
    frequencies = load_frequencies(project.lists, revision)
    if not frequencies.token_count:
        return {}
    training_words = load_training_words(project.lists, revision, VERIFIED_STATUSES)
    validation_words = load_validation_words(project.lists, revision)
    scores = compute_text_scores(frequencies, training_words, validation_words, package.build_hyphenator())
    return {"running_text": to_builtins(scores)}


def _is_base_file(origin: PatternSet) -> bool:
    """Return whether `origin` is the project's base file or the result of a patch round."""
    if hasattr(origin, "round"):
        return origin.round.is_patch
    return origin == get_base_file_set(origin.project)


def _patch_origin(origin: PatternSet, words: TrainingSet) -> FilePatchResult:
    """Patch the file of `origin` for `words`, so that only the words decided since its round change."""
    decided_words, minimums = HyphenatedWords(words.texts, words.corpus), (origin.left, origin.right)
    return patch_file(
        load_set_file(origin),
        decided_words,
        HyphenatedWords.from_texts([]),
        "",
        minimums,
        lambda letters: False,
    )


def _build_release_file(release: Release, format: str, name: str, data: bytes) -> ReleaseFile:
    digest = hashlib.sha256(data).hexdigest()
    return ReleaseFile(release=release, format=format, name=name, size=len(data), sha256=digest, data=data)
