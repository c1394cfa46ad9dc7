from argparse import ArgumentParser
from typing import Any

from msgspec import to_builtins

from hyphsite import jobs
from hyphsite.management import base, file_io
from hyphsite.management.base import DatabaseCommand
from hyphsite.management.text_scores import write_text_scores, write_wrong_words
from patterns.engine.score import Score
from patterns.generating import describe_trial
from patterns.loop.status import serialise_round
from patterns.loop.tasks import retrain_project
from patterns.models import Round
from patterns.models.round_data import ScoreMetrics
from patterns.running_text.results import TextScores
from wordlists.projects.lists import find_project


class Command(DatabaseCommand, base.FileCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project", metavar="PROJECT")
        parser.add_argument(
            "--profile", metavar="P", help="a built-in name or a file (default: the project's recipe)"
        )
        parser.add_argument(
            "--from-scratch", action="store_true", help="do not continue from the previous round"
        )
        parser.add_argument("--json", action="store_true", help="print the results as JSON")

    def run(self, **options: Any) -> None:
        project = find_project(options["project"])
        profile = (
            [options["profile"][-200:], file_io.load_profile(options["profile"])]
            if options["profile"]
            else None
        )
        params = {
            "project_id": project.pk,
            "author_id": None,
            "profile": profile,
            "from_scratch": options["from_scratch"],
        }
        result = jobs.run_now(retrain_project, params, title="Retraining", scope=project.scope)
        round_ = project.rounds.get(number=result["run"])
        for note in round_.notes:
            self.write_note(note)
        if options["json"]:
            self.write_json(serialise_round(round_))
            return

        if round_.running_text:
            self.write_running_text(round_.running_text, is_held_out=round_.has_unbiased_score)
        if correction := round_.correction:
            self.stdout.write(
                f"{round_}: {round_.base} with {len(correction.fixed_words):,} words corrected; "
                f"{correction.changed_count:,} other words change"
            )
        else:
            self.write_levels(round_)
        queues = ", ".join(
            f"{count:,} {queue.replace('_', ' ')}" for queue, count in round_.queues.items() if count
        )
        self.stdout.write(f"To review: {queues or 'nothing'}")

    def write_running_text(self, scores: TextScores, *, is_held_out: bool) -> None:
        """Write `scores`. `is_held_out` says that the held-out score is unbiased."""
        held_out_label = "held-out words (an estimate)" if is_held_out else "test words"
        score_by_label = {
            "verified words, before": scores.verified_before,
            "verified words": scores.verified,
            f"{held_out_label}, before": scores.held_out_before,
            held_out_label: scores.held_out,
        }
        write_text_scores(self, {label: score for label, score in score_by_label.items() if score})
        if 0 < scores.verified.coverage < 1:
            self.stdout.write(
                f"The other {1 - scores.verified.coverage:.1%} of the text is not verified, "
                "and may have errors that no score counts."
            )
        if (estimate := scores.estimate) and estimate.wrong_per_10000:
            self.stdout.write(
                f"Estimate from {estimate.checks:,} random checks: about {estimate.wrong_per_10000:,} in "
                "10,000 tokens of the whole text are unreviewed and still wrong in the lists."
            )
        write_wrong_words(self, scores.verified)

    def write_levels(self, round_: Round) -> None:
        """Write the score of each level of `round_`, its held-out score and the sizes of its derived sets."""
        rows = [
            [f"level {level.level}", level.pattern_count, *format_metric_cells(level)]
            for level in round_.levels
        ]
        seen_by = round_.held_out.seen_by if round_.held_out else []
        if score := round_.held_out:
            label = f"{score.words:,} {'test' if seen_by else 'held-out'} words"
            rows.append([label, "", *format_metric_cells(score)])
        self.stdout.write(
            f"{round_}: {round_.pattern_set.size:,} patterns, {round_.predictions:,} predictions changed"
        )
        if round_.start:
            self.stdout.write(f"It continues from round {round_.start.round_number}.")
        self.write_table([[f"{round_.words:,} training words", "patterns", *base.SCORE_HEADINGS], *rows])
        if seen_by:
            self.stdout.write(f"The test words are not held out: {', '.join(seen_by)} may have learnt them.")
        if round_.trial:
            self.stdout.write(describe_trial(to_builtins(round_.trial)))
        for derived_set in filter(None, [round_.pattern_set.for_libhyphen, round_.pattern_set.better]):
            self.stdout.write(f"{derived_set}: {derived_set.size:,} patterns")


def format_metric_cells(metrics: ScoreMetrics) -> list[object]:
    """Return the table cells for the good, bad and missed counts in `metrics`."""
    return base.format_score_cells(Score(metrics.good, metrics.bad, metrics.missed))
