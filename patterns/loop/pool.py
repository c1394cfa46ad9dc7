"""The *pool*: a bounded sample of a project's words, with the error detector's scores.

Words are selected for review from the pool. Building it takes seconds, and decisions do not invalidate it, so
it is packed into arrays for `pool_cache` to store.
"""

from collections.abc import Mapping
from dataclasses import fields, replace
from enum import StrEnum
from itertools import pairwise

import numpy as np

from patterns.engine.corpus import LISTED, Corpus, encode
from patterns.engine.hyphenator import Hyphenator
from patterns.engine.kernels import Array, to_byte_array
from patterns.engine.opinion.baseline import Baseline, BaselineModel, fit_baseline
from patterns.engine.opinion.learner import Learner
from patterns.engine.opinion.lexicon import Lexicon
from patterns.engine.opinion.line_predictions import OnlineFit
from patterns.engine.opinion.pattern_checker import PatternChecker
from patterns.loop.families import compute_family_ids
from patterns.models import PatternSet, Pool
from patterns.training.base_file import get_base_file_set
from patterns.training.config import TrainingConfig, find_loop_predictions
from patterns.training.pattern_sets import get_pinned_set
from patterns.training.running_text import load_frequencies, merge_frequencies
from patterns.training.training_set import FrequencySampler, TrainingSet, load_training_words
from wordlists.core.entries import HYPHENATED_STATUSES, VERIFIED_STATUSES, Status
from wordlists.core.text.columns import extract_spellings
from wordlists.core.text.running_text import compute_importance
from wordlists.core.text.spelling import escape_hyphens, strip_breaks
from wordlists.core.text.strings import Mask, Strings
from wordlists.models import ListUse, Project, WordList
from wordlists.review.decisions.recent import load_recent_decisions

MAX_LISTED_COUNT, MAX_PINNED_COUNT, MAX_UNLISTED_COUNT = 200_000, 50_000, 20_000
MAX_AUDIT_SAMPLE_COUNT = 2000


class Section(StrEnum):
    """The kinds of words in a pool, in the order of its lines. Each has its own model."""

    LISTED = "listed"  # hyphenated by a source or a person
    PINNED = "pinned"  # hyphenated by the existing patterns that `find_checked_set` returns
    UNLISTED = "unlisted"  # bare, or predicted by the loop


def find_checked_set(project: Project, lists: list[WordList]) -> tuple[PatternSet | None, list[WordList]]:
    """Return the set that the pattern checker checks, and those of `lists` that a round hyphenates with it.

    It is the base file of `project`, or else the set of the largest pinned list. The words of any other set
    count as listed.
    """
    pins = {word_list: get_pinned_set(word_list) for word_list in lists if word_list.pinned}
    if base_file := get_base_file_set(project):
        return base_file, [word_list for word_list in lists if pins.get(word_list, base_file) == base_file]
    pinned_lists = [word_list for word_list, pin in pins.items() if pin]
    if not pinned_lists:
        return None, []
    pattern_set = pins[max(pinned_lists, key=lambda word_list: word_list.counts["predicted"])]
    return pattern_set, [word_list for word_list in pinned_lists if pins[word_list] == pattern_set]


def build_pool_arrays(pool: Pool, lists: list[WordList], max_listed_count: int) -> dict[str, Array]:
    """Sample the words of `lists` for the unsaved `pool`, and fit the baselines. Set `pool.is_quick`."""
    project = pool.project
    words = load_training_words(lists, pool.revision, [Status.BARE, *HYPHENATED_STATUSES])
    if project.lists.filter(use=ListUse.LEXICON).exists():
        words = merge_frequencies(words, load_frequencies(project.lists, pool.revision))
    statuses, decisions_by_key = words.columns["status"], load_recent_decisions(project, pool.first_vote)
    # The incremental models learn from the recent decisions, so the baseline must exclude them.
    is_undecided, is_recent = statuses != Status.REVIEWED, statuses == Status.REVIEWED
    is_recent[is_recent] = [key in decisions_by_key for key in words.select(is_recent).keys]
    checked_set, pinned_lists = find_checked_set(project, lists)
    is_unlisted = (statuses == Status.BARE) | find_loop_predictions(words, lists)
    pinned_list_ids = [word_list.pk for word_list in pinned_lists]
    is_pinned = (statuses <= Status.PREDICTED) & np.isin(words.columns["word_list"], pinned_list_ids)
    is_pending, is_unlisted = is_unlisted & is_pinned, is_unlisted & ~is_pinned
    is_listed = ~(is_unlisted | is_pinned | is_recent | words.loanword_mask)
    pool.is_quick = max_listed_count < min(int(is_listed.sum()), MAX_LISTED_COUNT)

    sample_size = min(is_undecided.sum(), MAX_AUDIT_SAMPLE_COUNT)
    audit_rows = np.random.default_rng(0).choice(np.flatnonzero(is_undecided), sample_size, replace=False)
    is_audited, sampler = np.zeros(len(words), bool), FrequencySampler(words, pool.first_vote)
    is_audited[audit_rows] = True
    masks = [
        sampler.sample(mask, max_count) | (mask & is_audited)
        for mask, max_count in (
            (is_listed, max_listed_count),
            (is_pinned, MAX_PINNED_COUNT),
            (is_unlisted, MAX_UNLISTED_COUNT),
        )
    ]
    if checked_set and len(rows := np.flatnonzero(masks[1] & is_pending)):
        # No round has hyphenated these words with the set yet.
        texts = checked_set.get_hyphenator().hyphenate_utf8(extract_spellings(words.texts[rows]).data)
        words = replace(
            words, block=words.block.replace(key=words.texts.replace_rows(rows, Strings.from_lines(texts)))
        )
    arrays = _pack_words(words, masks, audit_rows)
    frequencies = words.columns["frequency"].astype(float)
    unsampled_token_count = frequencies[is_undecided & ~np.logical_or.reduce(masks)].sum()
    arrays["counts"] = np.array(
        [len(words), (is_undecided | is_recent).sum(), frequencies.sum(), unsampled_token_count]
    )
    training_lists = [word_list for word_list in lists if word_list.use == ListUse.TRAINING]
    keys = extract_spellings(words.texts[np.concatenate(list(map(np.flatnonzero, masks)))])
    arrays["families"] = compute_family_ids(training_lists, pool.revision, keys)
    arrays["checked_set"] = np.array(checked_set.pk if checked_set else 0)
    return arrays | _fit_baselines(pool, arrays, checked_set)


def _pack_words(words: TrainingSet, masks: list[Mask], audit_rows: Array) -> dict[str, Array]:
    """Return the arrays of the `words` in `masks`, which has one mask for each `Section`."""
    listed, pinned, unlisted = map(words.select, masks)
    rows = np.concatenate(list(map(np.flatnonzero, masks)))
    line_by_row = np.zeros(len(words), np.int32)
    line_by_row[rows] = np.arange(len(rows))
    return {
        "texts": _encode_lines([*listed.texts, *pinned.texts, *map(escape_hyphens, unlisted.keys)]),
        "listed": _encode_lines(listed.lines.tolist()),
        "section_starts": np.cumsum([0, len(listed), len(pinned), len(unlisted)]),
        "audit_lines": line_by_row[audit_rows],
        "columns": np.rec.fromarrays(
            [words.block.get_numbers(name)[rows] for name in words.columns],
            [(name, np.int64) for name in words.columns],
        ),
    }


def _fit_baselines(
    pool: Pool, arrays: Mapping[str, Array], checked_set: PatternSet | None
) -> dict[str, Array]:
    """Return the arrays of the lexicon of `pool`, and of the baselines of the words in `arrays`."""
    project = pool.project
    config = TrainingConfig.from_project(project).with_lexicon(project, pool.revision)
    assert config.lexicon
    corpora = _build_baseline_corpora(arrays, checked_set.get_hyphenator() if checked_set else None)
    new_arrays = {field.name: getattr(config.lexicon, field.name) for field in fields(Lexicon)}
    for section, corpus in corpora.items():
        baseline = fit_baseline(corpus, project.left, project.right, config.priors)
        new_arrays |= {f"{section}_{name}": array for name, array in baseline._asdict().items()}
    return new_arrays


def _encode_lines(lines: list[str]) -> Array:
    """Return `lines` as a uint8 array of UTF-8 text, with a newline after each line."""
    return to_byte_array("\n".join([*lines, ""]).encode())


def _decode_lines(array: Array) -> list[str]:
    return array.tobytes().decode().split("\n")[:-1]


def _build_baseline_corpora(
    arrays: Mapping[str, Array], hyphenator: Hyphenator | None
) -> dict[Section, Corpus]:
    """Return the listed words in a pool's `arrays`, and any pinned words as `hyphenator` breaks them."""
    _, start, end, _ = arrays["section_starts"]
    columns = arrays["columns"][:start]
    margins = columns["left_margin"], columns["right_margin"]
    corpora = {Section.LISTED: encode(arrays["listed"].tobytes(), columns["weight"] > 0, *margins)}
    if hyphenator and start < end:
        spellings = strip_breaks("\n".join([*_decode_lines(arrays["texts"])[start:end], ""]))
        corpora[Section.PINNED] = encode(hyphenator.hyphenate(spellings))
    return corpora


class LoadedPool:
    """The stored `pool` in memory, from its `arrays`. Its lines are ordered by `Section`."""

    def __init__(self, pool: Pool, arrays: Mapping[str, Array]) -> None:
        self.created, self.first_vote_id = pool.created, pool.first_vote
        self.texts = _decode_lines(arrays["texts"])
        self.keys = strip_breaks("\n".join([*self.texts, ""])).split("\n")[:-1]
        self.line_by_key = {key: line for line, key in enumerate(self.keys)}
        bounds = pairwise(arrays["section_starts"].tolist())
        self.slices = {section: slice(*pair) for section, pair in zip(Section, bounds, strict=True)}
        self.frequencies, self.family_ids = arrays["columns"]["frequency"], arrays["families"]
        self.importances = compute_importance(self.frequencies, list(map(len, self.keys)))
        self.undecided_mask = arrays["columns"]["status"] != Status.REVIEWED  # when the pool was built
        self.unverified_mask = ~np.isin(arrays["columns"]["status"], VERIFIED_STATUSES)
        self.audit_lines = arrays["audit_lines"]  # a uniform sample of all the undecided words
        # In the whole project. The undecided words are counted before the vote `first_vote_id`, and the
        # unsampled tokens are those of undecided words outside the pool.
        counts = map(int, arrays["counts"])
        self.word_count, self.undecided_count, self.token_count, self.unsampled_token_count = counts
        self._load_models(pool.project, arrays)

    def _load_models(self, project: Project, arrays: Mapping[str, Array]) -> None:
        lexicon = Lexicon(*(arrays[field.name] for field in fields(Lexicon)))
        priors = replace(TrainingConfig.from_project(project), lexicon=lexicon).priors
        checked_set = project.pattern_sets.filter(pk=int(arrays["checked_set"])).first()
        hyphenator = checked_set.get_hyphenator() if checked_set else None
        self.baselines = {
            section: BaselineModel(
                corpus,
                Baseline(*(arrays[f"{section}_{name}"] for name in Baseline._fields)),
                priors,
                (project.left, project.right),
            )
            for section, corpus in _build_baseline_corpora(arrays, hyphenator).items()
        }
        listed, pinned = self.baselines[Section.LISTED], self.baselines.get(Section.PINNED)
        self.learner = Learner(listed, self._encode_section(Section.UNLISTED))
        self.pattern_checker = PatternChecker(hyphenator, pinned, listed) if hyphenator and pinned else None
        self._pinned_breaks = self._encode_section(Section.PINNED).marks & LISTED > 0

    def _encode_section(self, section: Section) -> Corpus:
        return encode("\n".join([*self.texts[self.slices[section]], ""]))

    def get_section(self, line: int) -> Section:
        """Return the section that has `line`."""
        return next(section for section, lines in self.slices.items() if line < lines.stop)

    def check_pinned_words(self, decided: Corpus) -> OnlineFit:
        """Fit the pattern checker on the `decided` words, and compare it with the pinned words' own breaks.

        A patch or a rule may have changed those from what the checked set gives.
        """
        assert self.pattern_checker
        fit = self.pattern_checker.check_words(decided)
        return replace(fit, predictions=replace(fit.predictions, breaks=self._pinned_breaks))
