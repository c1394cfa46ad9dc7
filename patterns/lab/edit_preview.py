"""Previewing the effect of an edit of the base file on the words, fast enough to run while the user types."""

from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from patterns.engine.hyphenator import Hyphenator
from patterns.formats.editable_file import EditablePatternFile
from patterns.formats.edits import Edit
from patterns.lab.comparison.differences import DifferenceGroup, find_fixed_and_broken
from patterns.models import PatternSet
from patterns.training.training_set import TrainingSet, concatenate_sets, load_merged_words
from patterns.training.vocabulary import load_vocabulary
from wordlists import store
from wordlists.core.entries import Status
from wordlists.core.text.spelling import strip_breaks
from wordlists.models import ChangeSetKind, ListUse, Project

MAX_WORD_COUNT = 200_000  # the most frequent words; a round processes all
MAX_ROW_COUNT = 100


class EditPreview(NamedTuple):
    """The verified words that an edit fixes and breaks, and `examples` of unverified ones that change."""

    word_count: int  # words compared
    fixed: DifferenceGroup
    broken: DifferenceGroup
    changed_count: int  # unverified words that change
    examples: list[tuple[str, str]]


class PreviewVocabulary(NamedTuple):
    """The cached words that a preview hyphenates. `text` has one per line."""

    text: str
    word_count: int
    sourced: TrainingSet
    sourced_line_by_key: dict[str, int]


def compute_edit_preview(base_file: PatternSet, file: EditablePatternFile, edit: Edit) -> EditPreview:
    """Return the effect of applying `edit` to `file`, the current version of `base_file`."""
    project = base_file.project
    lists = list(project.lists.exclude(use=ListUse.LEXICON))
    # Decisions are frequent, so the reviewed words are loaded on every call and the other words are cached.
    last_bulk_change = (
        project.changes.filter(interactive=False)
        .exclude(kind__in=[ChangeSetKind.PATTERNS, ChangeSetKind.PREDICTION])
        .last()
    )
    list_uses = tuple(project.lists.values_list("pk", "use"))
    words = _load_vocabulary(
        project.pk, project.language, list_uses, last_bulk_change.created if last_bulk_change else None
    )
    reviewed_words = load_merged_words(lists, store.get_latest_revision(project), [Status.REVIEWED])

    settings = base_file.left, base_file.right, project.language
    before = _build_cached_hyphenator(
        file.contents.patterns, file.contents.exceptions, *settings, file.contents.rules
    )
    patterns, exceptions, rules = file.preview_edit(edit)
    after = Hyphenator(patterns, exceptions, *settings, rules)
    pairs = before.find_differences(after, reviewed_words.spellings + words.text)
    change_by_key = dict(zip(strip_breaks("\n".join(new for _old, new in pairs)).split(), pairs, strict=True))
    reviewed_mask = np.array([change_by_key.pop(key, None) is not None for key in reviewed_words.keys], bool)
    sourced_mask = np.zeros(len(words.sourced), bool)
    sourced_mask[
        [words.sourced_line_by_key[key] for key in change_by_key if key in words.sourced_line_by_key]
    ] = True
    unverified_changes = [pair for key, pair in change_by_key.items() if key not in words.sourced_line_by_key]
    verified_words = concatenate_sets(
        [reviewed_words.select(reviewed_mask), words.sourced.select(sourced_mask)]
    ).drop_weights()
    fixed, broken = find_fixed_and_broken(verified_words, before, after, MAX_ROW_COUNT)
    return EditPreview(
        words.word_count, fixed, broken, len(unverified_changes), unverified_changes[:MAX_ROW_COUNT]
    )


_build_cached_hyphenator = lru_cache(maxsize=2)(Hyphenator)


@lru_cache(maxsize=2)
def _load_vocabulary(
    project_id: int, language: str, list_uses: tuple[tuple[int, str], ...], last_change_time: datetime | None
) -> PreviewVocabulary:
    """Load the most frequent words and the sourced words of project `project_id`.

    `language`, `list_uses` and `last_change_time` serve only as the cache key.
    """
    project = Project.objects.get(pk=project_id)
    revision = store.get_latest_revision(project)
    keys = load_vocabulary(project, project.lists, revision, MAX_WORD_COUNT)
    sourced_words = load_merged_words(
        list(project.lists.exclude(use=ListUse.LEXICON)), revision, [Status.SOURCED]
    )
    return PreviewVocabulary(
        "\n".join(keys), len(keys), sourced_words, {key: line for line, key in enumerate(sourced_words.keys)}
    )
