import json
import time
from argparse import ArgumentParser
from typing import TYPE_CHECKING, Any

from hyphsite.errors import InputError
from hyphsite.management import arguments, base, file_io
from hyphsite.progress import open_progress_bar, open_step_bar
from patterns.engine.recipe import GOALS, Recipe, parse_recipe
from wordlists.core.text import spelling

if TYPE_CHECKING:
    from patterns.engine.tuning.search import TuningResult

MAX_SECONDS = 86_400


class Command(base.FileCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("words", metavar="WORDS", help="the list, or - for standard input")
        parser.add_argument("-o", "--output", required=True, metavar="OUT", help="as for train")
        parser.add_argument(
            "--seconds",
            type=arguments.make_int_parser(1, MAX_SECONDS),
            default=120,
            metavar="N",
            help="default: 120",
        )
        parser.add_argument(
            "--goal",
            choices=GOALS,
            default=GOALS[0],
            help="accurate (the default): the fewest bad breaks without missing more than correctopt; "
            "smallest: the fewest patterns without more errors than correctopt; f-score: the highest F(1/7)",
        )
        parser.add_argument(
            "--max-missed-rate",
            type=float,
            metavar="R",
            help="the fewest bad breaks, while missing at most this share of the breaks (0.05 is 5%%)",
        )
        parser.add_argument(
            "--max-patterns",
            type=arguments.make_int_parser(1),
            metavar="N",
            help="default: under three times as many as correctopt gives",
        )
        parser.add_argument("--vocabulary", metavar="FILE", help="more words of the language, without breaks")
        parser.add_argument("--json", action="store_true", help="print the trials and the recipe as JSON")
        parser.add_argument(
            "--repeat", metavar="FILE", help="do not search: train the recipe in this --json output"
        )
        arguments.add_minimum_options(parser)
        arguments.add_word_options(parser)

    def run(self, **options: Any) -> None:
        start_time = time.monotonic()
        file_io.validate_output_path(options["output"], *map(options.get, ("words", "vocabulary", "repeat")))
        file_io.select_output_format(options["output"])  # so that an unknown one fails before the search
        recipe = self.load_recipe(options["repeat"]) if options["repeat"] else None
        text = self.read_training_text(options["words"], options)
        vocabulary_text = self.read_vocabulary_texts(options) if options["vocabulary"] else ""

        from patterns.engine.corpus import encode
        from patterns.engine.tuning.distillation import train_recipe
        from patterns.engine.tuning.goals import Goal
        from patterns.engine.tuning.search import tune_recipe
        from patterns.formats.package import build_trained_package
        from patterns.formats.writer import export_package

        corpus, vocabulary = encode(text), encode(vocabulary_text) if vocabulary_text else None
        del text, vocabulary_text
        alphabet = "".join(chr(code) for words in (corpus, vocabulary) if words for code in words.alphabet)
        left, right = options["left"], options["right"]

        def count_patterns(patterns: tuple[str, ...]) -> int:
            package = build_trained_package(patterns, (), (left, right), options["language"], alphabet)
            return len(export_package("pat", package)[1].split())

        def save_patterns(patterns: tuple[str, ...]) -> None:
            file_io.write_trained_patterns(patterns, (), alphabet, options)
            self.write_note(f"Wrote {count_patterns(patterns):,} patterns to {options['output']}.")

        if recipe:
            with open_step_bar("Training") as on_progress:
                training = train_recipe(recipe, corpus, left, right, (), vocabulary, on_progress=on_progress)
            save_patterns(training.patterns)
            return
        seconds = max(options["seconds"] - (time.monotonic() - start_time), 0.1)
        goal = Goal(options["goal"], options["max_missed_rate"], options["max_patterns"], count_patterns)
        with open_progress_bar() as draw_progress:
            result = tune_recipe(corpus, seconds, goal, vocabulary, (left, right), draw_progress)
        if not goal.allows_missed_breaks(score := result.selected_trial.search_score):
            raise InputError(
                f"No set missed at most {goal.max_missed_rate:.2%} of the held-out breaks. The best missed "
                f"{1 - score.recall:.2%}. Raise --max-missed-rate or --max-patterns."
            )
        save_patterns(result.patterns)
        if options["json"]:
            self.write_json(result.as_dict())
        else:
            self.write_trials(result)

    def write_trials(self, result: "TuningResult") -> None:
        """Write the table of the trials in `result`."""
        rows = [
            [
                "*" * (trial is result.selected_trial),
                trial.label,
                trial.patterns,
                *base.format_score_cells(trial.score),
            ]
            for trial in result.trials
        ]
        detector_row = ["", "the error detector", "", *base.format_score_cells(result.detector_score)]
        self.write_table([["", "recipe", "patterns", *base.SCORE_HEADINGS], *rows, detector_row])
        self.write_note(
            f"The scores are on {result.test_word_count:,} held-out words that neither the search nor the "
            "error detector saw. * is the pick, which was then trained on all the words."
        )

    def load_recipe(self, path: str) -> Recipe:
        """Return the recipe in `path`, the output of `tune --json`. Raise InputError for any other file."""
        try:
            return parse_recipe(json.loads(file_io.read_file(path))["recipe"])
        except (ValueError, KeyError, TypeError):
            raise InputError(
                f"{file_io.get_display_name(path)}: this is not what `tune --json` prints."
            ) from None

    def read_vocabulary_texts(self, options: dict[str, Any]) -> str:
        """Return the words of --vocabulary as lower-case texts without breaks, one per line."""
        from wordlists.formats.readers import read_spellings

        path, language = options["vocabulary"], options["language"]
        # Its words have no breaks, so it cannot share the list's format or its meaning of a hyphen.
        read_options = arguments.build_read_options({**options, "format": "", "hyphen": ""})
        spellings, rejected_lines = read_spellings(
            file_io.read_file(path), file_io.get_display_name(path), read_options
        )
        self.report_rejected_lines(path, rejected_lines)
        return spelling.to_lower(spelling.escape_hyphens(spellings), language)
