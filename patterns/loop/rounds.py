"""The pipeline of a round: predict, build, score, rank and save.

A `TrainBuilder` or a `PatchBuilder` supplies the steps that depend on the kind of round.
"""

import time
from collections.abc import Sequence
from functools import partial
from typing import Any

from django.contrib.auth.models import User
from django.db.models import Max
from django.utils.translation import gettext as _

from hyphsite import jobs
from hyphsite.errors import InputError
from hyphsite.memory import release_memory
from hyphsite.threads import open_background_executor
from patterns.engine.hyphenator import Hyphenator
from patterns.engine.recipe import Profile
from patterns.engine.score import Training
from patterns.generating.derived_sets import DerivedPatternSets
from patterns.loop.builder import Build, BuildOutputs, HyphenationChanges, RoundBuilder
from patterns.loop.patch_builder import PatchBuilder, repeat_patch
from patterns.loop.scoring import COMPARED_ROUND_COUNT, HeldOutEvaluation, score_running_text
from patterns.loop.selection import fill_queues
from patterns.loop.stored_tagger import replace_stored_tagger
from patterns.loop.train_builder import TrainBuilder
from patterns.models import HeldOutPatterns, PatternSet, Round
from patterns.models.round_data import ComparableScore
from patterns.training.base_file import get_base_file_set
from patterns.training.config import ProgressRange, TrainingConfig
from patterns.training.continuation import load_starting_points
from patterns.training.derived_sets import save_derived_sets, train_derived_sets
from patterns.training.pattern_sets import save_set_file
from patterns.training.training_set import TrainingSet, load_training_words, load_validation_words
from wordlists import store
from wordlists.models import Analysis, AnalysisTopic, Project
from wordlists.store import analyses

MAX_STORED_CHANGE_COUNT = 50_000  # per group of words that a patch changes; further ones are only counted


def run_round(
    project: Project,
    author: User | None = None,
    profile: tuple[str, Profile] | None = None,
    *,
    from_scratch: bool = False,
) -> Round:
    """Run one round on `project` and return the saved Round.

    If the project has a base file, the round patches it instead of training. `profile`, a name and its
    levels, overrides the project's recipe or base file for this round only. A recipe that distils
    continues from the previous round where it can, unless `from_scratch`.

    Raise InputError if there are no words to train on.
    """
    start_time = time.monotonic()
    base_file = None if profile else get_base_file_set(project)
    builder = (
        PatchBuilder(base_file, author) if base_file else TrainBuilder(project, author, profile, from_scratch)
    )
    round_ = builder.round
    # The engine runs on a background thread, while this thread reads and writes the database.
    with open_background_executor() as submit:
        round_.predictions = builder.predict_words()
        build = builder.build_patterns(submit)
        validation_words = load_validation_words(builder.lists, round_.revision)
        release_memory()
        held_out_future = submit(partial(_evaluate_build, builder, build, validation_words))
        round_.queues = fill_queues(project, build)
        held_out = held_out_future.result()
    outputs = builder.finish_build(build, held_out)
    round_.held_out = held_out.compute_score(round_) if held_out else None
    round_.running_text = score_running_text(
        round_, build.words, validation_words, build.hyphenator, outputs.exceptions, held_out
    )
    round_.trie_nodes = build.hyphenator.trie_nodes
    round_.alphabet = "".join(sorted(map(chr, build.words.corpus.alphabet[1:])))
    round_.seconds = time.monotonic() - start_time
    _save_round(round_, build.hyphenator, outputs, held_out)
    return round_


def _evaluate_build(
    builder: RoundBuilder, build: Build, validation_words: TrainingSet
) -> HeldOutEvaluation | None:
    """Return the evaluation of `build` on `validation_words` or, if that is empty, on a holdout."""
    if len(validation_words):
        return HeldOutEvaluation(validation_words.drop_weights(), build.hyphenator, is_validation=True)
    return builder.evaluate_holdout(build)


def _save_round(
    round_: Round, hyphenator: Hyphenator, outputs: BuildOutputs, held_out: HeldOutEvaluation | None
) -> None:
    """Number `round_`, and save it with the patterns of `hyphenator` and `outputs` in one transaction."""
    with store.lock_project(round_.project):
        round_.number = (round_.project.rounds.aggregate(last=Max("number"))["last"] or 0) + 1
        round_.pattern_set = _save_pattern_set(round_, hyphenator, outputs)
        if score := round_.held_out:
            round_.comparable.append(ComparableScore(round_.number, score.bad, score.missed))
        round_.save()
        _update_held_out_patterns(round_, held_out)
        if outputs.packed_tagger is not None:
            replace_stored_tagger(round_, outputs.packed_tagger)
        if outputs.changes_by_group:
            _save_changes(round_, outputs.changes_by_group)
        jobs.confirm_commit(build_job_result(round_))


def _save_pattern_set(round_: Round, hyphenator: Hyphenator, outputs: BuildOutputs) -> PatternSet:
    """Create and return the pattern set of `round_`, with the derived sets and the file of `outputs`."""
    project, name = round_.project, str(round_)
    pattern_set = PatternSet.objects.create(
        project=project,
        name=name,
        exceptions="\n".join(outputs.exceptions),
        left=hyphenator.left,
        right=hyphenator.right,
        licence=outputs.licence,
        **PatternSet.serialise_patterns(hyphenator.patterns, hyphenator.rules),
        **save_derived_sets(
            outputs.derived_sets, project, name, (hyphenator.left, hyphenator.right), hyphenator.rules
        ),
    )
    if outputs.file is not None:
        save_set_file(pattern_set, outputs.file)
    return pattern_set


def _update_held_out_patterns(round_: Round, held_out: HeldOutEvaluation | None) -> None:
    """Store the patterns of `held_out` for `round_`, and delete those of rounds too old to be compared."""
    if held_out and not held_out.is_validation:
        HeldOutPatterns.objects.create(round=round_, patterns="\n".join(held_out.hyphenator.patterns))
    expired_rounds = round_.project.rounds.filter(number__lte=round_.number - COMPARED_ROUND_COUNT)
    HeldOutPatterns.objects.filter(round__in=expired_rounds).delete()


def _save_changes(round_: Round, changes_by_group: dict[str, HyphenationChanges]) -> None:
    """Store the first MAX_STORED_CHANGE_COUNT changes of each group as the analysis of `round_`."""
    analysis = Analysis(
        project=round_.project,
        topic=AnalysisTopic.CORRECTION,
        subject=analyses.format_subject(round_.number),
        revision=round_.revision,
    )
    analyses.save_analysis(
        analysis, {group: changes[:MAX_STORED_CHANGE_COUNT] for group, changes in changes_by_group.items()}
    )


def build_job_result(round_: Round) -> dict[str, Any]:
    """Return the job result for `round_`.

    It has a URL only if the round has an author: a command needs none, and reversing one imports every view.
    """
    return {"run": round_.number} | ({"url": round_.get_absolute_url()} if round_.author_id else {})


def repeat(round_: Round) -> Training:
    """Build the patterns of `round_` again from its stored inputs.

    Raise InputError unless they are identical to the stored patterns, byte for byte.
    """
    if round_.is_patch:
        result = repeat_patch(round_)
        _require_identical(round_, result.file.contents.exceptions, round_.pattern_set.exceptions)
        training = Training(result.new_hyphenator.patterns, ())
    else:
        config, progress = TrainingConfig.from_round(round_), ProgressRange(_("Training"), 0, 1)
        start, _holdout_start = load_starting_points(round_)
        training = config.train_at_revision(round_.word_lists, round_.revision, progress, start)
    _require_identical(round_, training.patterns, round_.pattern_set.patterns)
    return training


def _require_identical(round_: Round, lines: Sequence[str], stored_text: str) -> None:
    """Raise InputError unless the rebuilt `lines` are those of `stored_text`, a result of `round_`."""
    if list(lines) == stored_text.split():
        return
    message = _(
        "%(round)s cannot be repeated: its inputs now give other patterns than the stored ones. It was "
        "probably made by a version of Hyphsite with another model or algorithm. The stored patterns are "
        "unchanged, and can still be exported."
    )
    raise InputError(message % {"round": round_})


def repeat_companions(round_: Round) -> DerivedPatternSets:
    """Like `repeat`, for the sets that `round_` derived from the kinds of breaks. A patch round has none."""
    if round_.is_patch:
        return DerivedPatternSets()
    config, lists, pattern_set = TrainingConfig.from_round(round_), round_.word_lists, round_.pattern_set
    words = config.select_words(load_training_words(lists, round_.revision), lists)
    progress = ProgressRange(_("Training"), 0, 1)
    derived_sets = train_derived_sets(
        config, words, lists, pattern_set.patterns.split(), pattern_set.exceptions.split(), progress
    )
    for patterns, stored_set in (
        (
            derived_sets.libhyphen_set.patterns if derived_sets.libhyphen_set else (),
            pattern_set.for_libhyphen,
        ),
        (derived_sets.preferred_patterns, pattern_set.better),
    ):
        _require_identical(round_, patterns, stored_set.patterns if stored_set else "")
    return derived_sets
