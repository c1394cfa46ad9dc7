"""Building patgen's `pattmp` for a pattern set."""

from patterns.models import PatternSet
from patterns.training.training_set import (
    load_training_words,
)
from wordlists import store
from wordlists.models import Analysis, AnalysisTopic
from wordlists.store import analyses

PATTMP_ROW_LENGTH = 5000  # characters


def build_pattmp(pattern_set: PatternSet) -> Analysis:
    """Save and return patgen's `pattmp` for `pattern_set`: the training words with each break classified."""
    project = pattern_set.project
    revision = store.get_latest_revision(project)
    text = pattern_set.get_hyphenator().marked(load_training_words(project.lists, revision).corpus)
    analysis = Analysis(
        project=project,
        topic=AnalysisTopic.PATTMP,
        subject=analyses.format_subject(pattern_set.pk),
        revision=revision,
    )
    rows = [text[start : start + PATTMP_ROW_LENGTH] for start in range(0, len(text), PATTMP_ROW_LENGTH)]
    return analyses.save_analysis(analysis, {"text": rows})
