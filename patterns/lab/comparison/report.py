"""What is shown of a comparison, and the self-contained page that it downloads as."""

from pathlib import Path
from typing import Any

from django.contrib.staticfiles import finders
from django.template.loader import render_to_string

from patterns.lab.comparison import bootstrap
from patterns.lab.comparison.blind import load_blind_result
from patterns.models import PatternSet
from patterns.training.pattern_sets import collect_set_credits, merge_credits
from wordlists.models import Analysis
from wordlists.projects.credits import collect_credits
from wordlists.store import analyses

STYLE_SHEETS = ("hyphsite.css", "lab.css", "running_text.css")


def build_context(old_set: PatternSet, new_set: PatternSet, analysis: Analysis) -> dict[str, Any]:
    """Return the template context that the page and the report of `analysis` share."""
    pattern_sets = [old_set, new_set]
    scores = [pattern_set.round.held_out for pattern_set in pattern_sets if hasattr(pattern_set, "round")]
    holds_out_validation = len(scores) == 2 and all(
        score and score.validation and not score.seen_by for score in scores
    )
    return {
        "old_set": old_set,
        "new_set": new_set,
        "analysis": analysis,
        "result": analysis.result,
        "has_release": any(hasattr(pattern_set, "release") for pattern_set in pattern_sets),
        "is_held_out": holds_out_validation or "held_out" in analysis.result["figures"],
        "blind": load_blind_result(old_set, new_set),
        "resample_count": bootstrap.RESAMPLE_COUNT,
        "min_differing_count": bootstrap.MIN_DIFFERING_COUNT,
    }


def render_report(old_set: PatternSet, new_set: PatternSet, analysis: Analysis) -> str:
    """Return `analysis` as an HTML document with no script, link, external file or name of a person."""
    project = analysis.project
    list_ids = project.lists.values_list("pk", flat=True)
    credits = [
        *collect_set_credits(old_set),
        *collect_set_credits(new_set),
        *collect_credits(project, list_ids, analysis.revision),
    ]
    context = build_context(old_set, new_set, analysis) | {
        "project": project,
        "is_report": True,
        "style": "".join(Path(str(finders.find(name))).read_text("utf-8") for name in STYLE_SHEETS),
        "credits": merge_credits(project, credits),
        "rows": {group: analyses.load_chunk(analysis, group, 0) for group in ("broken", "fixed", "changed")},
    }
    return render_to_string("lab/comparison/report.html", context)
