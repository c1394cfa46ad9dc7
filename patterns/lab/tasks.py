"""The lab's jobs. Each imports its implementation lazily, so that pages do not load the engine."""

from django.contrib.auth.models import User
from django.urls import reverse
from django.utils.translation import gettext as _

from hyphsite import jobs
from hyphsite.jobs import Json
from patterns.engine.recipe import parse_recipe
from patterns.models import PatternSet
from wordlists.core.text.spelling import insert_breaks, parse_breaks, strip_breaks
from wordlists.models import Analysis, Project, Queue
from wordlists.review.items.lifecycle import MAX_QUEUE_SIZE
from wordlists.review.submissions import send_for_review
from wordlists.store import analyses

RETRAIN_SUBJECT = "anew"  # the analysis subject for a base file compared with newly trained patterns


@jobs.task("lab.compare_sets", queue_name="short", repeatable=True)
def compare_sets(old_set_id: int, new_set_id: int, url: str) -> Json:
    """Compare the sets `old_set_id` and `new_set_id`. `url` is the page that shows the result."""
    from patterns.lab.comparison import sets

    sets.compare_sets(PatternSet.objects.get(pk=old_set_id), PatternSet.objects.get(pk=new_set_id))
    return {"url": url}


@jobs.task("lab.compare_with_retrained", queue_name="long", repeatable=True)
def compare_with_retrained(set_id: int, url: str) -> Json:
    """Compare the set `set_id` with newly trained patterns. `url` is the page that shows the result."""
    from patterns.lab.comparison import sets

    sets.compare_with_retrained(PatternSet.objects.get(pk=set_id), RETRAIN_SUBJECT)
    return {"url": url}


@jobs.task("lab.analyse_pattern_effect", queue_name="short", repeatable=True)
def analyse_pattern_effect(set_id: int, pattern: str, url: str) -> Json:
    """Compare the set `set_id` with and without `pattern`. `url` is the page that shows the result."""
    from patterns.lab.comparison import sets

    sets.analyse_pattern_effect(PatternSet.objects.get(pk=set_id), pattern)
    return {"url": url}


@jobs.task("lab.build_pattmp", queue_name="short", repeatable=True)
def build_pattmp(set_id: int, url: str) -> Json:
    """Build patgen's `pattmp` for the set `set_id`. `url` is the page that shows the result."""
    from patterns.lab import pattmp

    pattmp.build_pattmp(PatternSet.objects.get(pk=set_id))
    return {"url": url}


@jobs.task("lab.queue_broken_words", queue_name="short")
def queue_broken_words(analysis_id: int, user_id: int) -> Json:
    """Send the broken words of the analysis `analysis_id` to review, on behalf of `user_id`."""
    analysis = Analysis.objects.get(pk=analysis_id)
    send_broken_words(analysis, User.objects.get(pk=user_id))
    return {"url": reverse("queue", args=[analysis.project.slug, Queue.SENT])}


@jobs.task("lab.cross_validate", queue_name="long", repeatable=True)
def cross_validate(project_id: int, lists: list[int], recipes: list[Json], left: int, right: int) -> Json:
    """Cross-validate `recipes`, each a name and a recipe, on the lists with the ids `lists`."""
    from patterns.lab import cross_validation

    project = Project.objects.get(pk=project_id)
    recipe_by_name = {item["name"]: parse_recipe(item["recipe"]) for item in recipes}
    analysis = cross_validation.build_score_table(
        project, list(project.lists.filter(pk__in=lists)), recipe_by_name, left, right
    )
    return {"url": reverse("score_table", args=[project.slug, analysis.pk])}


@jobs.task("lab.tune_recipe", queue_name="long", repeatable=True)
def tune_recipe(
    project_id: int, seconds: int, goal: str, max_patterns: int | None, max_missed_rate: float | None = None
) -> Json:
    """Search for `seconds` for the recipe that best meets `goal`, within the two limits."""
    from patterns.engine.tuning.goals import Goal
    from patterns.lab import tuning

    project = Project.objects.get(pk=project_id)
    analysis = tuning.tune_project(project, seconds, Goal(goal, max_missed_rate, max_patterns))
    return {"url": reverse("tuning", args=[project.slug, analysis.pk])}


def send_broken_words(analysis: Analysis, author: User) -> int:
    """Queue up to MAX_QUEUE_SIZE broken words of `analysis`, proposing the patterns' hyphenation of each.

    Return the number of words sent.
    """
    proposals = [
        # Unscored gaps, such as those outside the minimums, keep their listed breaks.
        insert_breaks(
            strip_breaks(listed),
            set(parse_breaks(listed)) ^ set(parse_breaks(scored)) ^ set(parse_breaks(after)),
        )
        for listed, scored, _before, after, *_kinds in analyses.load_rows(analysis, "broken")[:MAX_QUEUE_SIZE]
    ]
    return send_for_review(
        analysis.project, author, proposals, _("A change of patterns gave this word a new error.")
    )
