from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Sequence
from statistics import mean
from typing import TYPE_CHECKING, Any

from django.core.management.base import CommandError
from msgspec import to_builtins

from hyphsite.errors import InputError
from hyphsite.management import arguments, base, file_io
from hyphsite.management.text_scores import write_text_scores, write_wrong_words
from hyphsite.progress import open_step_bar
from patterns.engine.score import Score
from patterns.running_text.results import TextScore, sum_text_scores
from wordlists.formats.options import ReadOptions
from wordlists.formats.readers import prefix_errors, read_training_text

if TYPE_CHECKING:
    from patterns.engine.corpus import Corpus
    from patterns.engine.hyphenator import Hyphenator
    from patterns.running_text.scoring import WordFrequencies
    from wordlists.core.text.strings import Strings

LOWER_BOUND_METRICS = ("f_score", "precision", "recall")
UPPER_BOUND_METRICS = ("bad", "missed", "patterns")
SCORE_THRESHOLDS = ("min_f_score", "min_precision", "min_recall", "max_bad", "max_missed")
THRESHOLD_EXIT_STATUS = 3  # 1 is invalid input, and 2 an invalid command line
OUTPUT_READ_OPTIONS = ("language", "encoding", "hyphen", "equals")  # The others describe only WORDS.
MAX_LISTED_WORD_COUNT = 10
SIZE_HEADINGS = {"patterns": "patterns", "trie_nodes": "trie nodes"}
Metrics = dict[str, Any]


class Command(base.FileCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("words", metavar="WORDS", help="the list, or - for standard input")
        subject_group = parser.add_mutually_exclusive_group(required=True)
        subject_group.add_argument(
            "--patterns", metavar="FILE", help="score these patterns on the whole list"
        )
        subject_group.add_argument(
            "--profile", metavar="P", help="cross-validate this profile: a name or a file"
        )
        subject_group.add_argument(
            "--hyphenated", metavar="FILE", help="score these words, as another program has hyphenated them"
        )
        parser.add_argument(
            "--folds", type=arguments.make_int_parser(2), metavar="N", help="with --profile (default: 10)"
        )
        parser.add_argument(
            "--frequencies",
            metavar="COUNTS",
            help="also score running text, with the word counts of this frequency list or text",
        )
        parser.add_argument("--json", action="store_true", help="print the scores as JSON")
        arguments.add_minimum_options(parser, default=None)
        arguments.add_word_options(parser)
        arguments.add_pattern_encoding_option(parser)
        threshold_group = parser.add_argument_group(
            f"thresholds, which exit with status {THRESHOLD_EXIT_STATUS} if missed"
        )
        for name in LOWER_BOUND_METRICS:
            threshold_group.add_argument(format_flag("min", name), type=parse_fraction, metavar="X")
        for name in UPPER_BOUND_METRICS:
            threshold_group.add_argument(
                format_flag("max", name), type=arguments.make_int_parser(0), metavar="N"
            )
        threshold_group.add_argument(
            "--max-rejected",
            type=arguments.make_int_parser(0),
            metavar="N",
            help="invalid lines in WORDS, which are not scored (default: 0 if a score has a threshold)",
        )

    def run(self, **options: Any) -> None:
        if options["profile"] is not None:
            score, metrics = self.evaluate_profile(options)
        elif options["folds"]:
            raise InputError("--folds goes with --profile: finished patterns cannot be cross-validated.")
        elif options["patterns"] is not None:
            score, metrics = self.evaluate_patterns(options)
        else:
            score, metrics = self.evaluate_output(options)
        if not score.good + score.missed:
            self.write_note("The list has no break inside the minimums, so the scores say nothing.")
        metrics = score.as_dict() | metrics
        if options["json"]:
            self.write_json(to_builtins(metrics))
        else:
            if text_score := metrics.get("running_text"):
                label = "held-out words" if options["profile"] else "listed words"
                write_text_scores(self, {label: text_score})
                write_wrong_words(self, text_score)
            sizes = {heading: metrics[name] for name, heading in SIZE_HEADINGS.items() if name in metrics}
            cells = [*base.format_score_cells(score), *sizes.values()]
            self.write_table([[*base.SCORE_HEADINGS, *sizes], cells])
        if failures := find_missed_thresholds(metrics, self.rejected_line_count, options):
            raise CommandError("; ".join(failures) + ".", returncode=THRESHOLD_EXIT_STATUS)

    def evaluate_patterns(self, options: dict[str, Any]) -> tuple[Score, Metrics]:
        """Return the score of --patterns on the whole list, and their size metrics."""
        file = self.read_patterns(options["patterns"], options)
        language = options["language"] or file.language
        options = {**options, "language": language}
        frequencies = self.read_frequencies(options)
        text, corpus = self.read_corpus(options)
        hyphenator = file.build_hyphenator(arguments.resolve_minimums(options, file), language)
        self.report_unseen_letters(hyphenator, "".join(map(chr, corpus.alphabet)))
        score = hyphenator.score(corpus, break_before_marks=True)
        if before_mark_count := score.bad - hyphenator.score(corpus).bad:
            self.write_note(
                f"{before_mark_count:,} of the bad breaks are before a combining mark. TeX makes them, "
                "though `hyphenate` does not. `convert` adds the patterns that forbid them."
            )
        metrics: Metrics = {"patterns": file.size, "trie_nodes": hyphenator.trie_nodes}
        if frequencies:
            [metrics["running_text"]] = score_text_folds([hyphenator], text, corpus, frequencies)
        return score, metrics

    def evaluate_output(self, options: dict[str, Any]) -> tuple[Score, Metrics]:
        """Return the score of --hyphenated on the whole list, and the count of words that it lacks."""
        if options["max_patterns"] is not None:
            raise InputError("--max-patterns does not go with --hyphenated, which has no patterns.")
        frequencies = self.read_frequencies(options)
        text, corpus = self.read_corpus(options)

        from patterns.lab.recorded_output import RecordedHyphenator, extract_texts

        name, output = file_io.get_display_name(options["hyphenated"]), self.read_output(options)
        with prefix_errors(name):
            hyphenator = RecordedHyphenator(
                extract_texts(text), extract_texts(output), options["left"] or 2, options["right"] or 2
            )
        for description, words in {
            "Listed words that it lacks or spells differently count as wrong at every gap": (
                hyphenator.unmatched_words
            ),
            "Words that are not in the list are not scored": hyphenator.unlisted_words,
            "Words with several hyphenations are scored by the first": hyphenator.conflicting_words,
        }.items():
            if words:
                self.write_note(f"{name}: {description}: {format_words(words)}")
        metrics: Metrics = {"unmatched_words": len(hyphenator.unmatched_words)}
        if frequencies:
            [metrics["running_text"]] = score_text_folds([hyphenator], text, corpus, frequencies)
        return hyphenator.score(corpus, break_before_marks=True), metrics

    def read_output(self, options: dict[str, Any]) -> str:
        """Read --hyphenated in patgen's notation. Its invalid lines do not count as rejected lines."""
        path = options["hyphenated"]
        read_options = ReadOptions(**{name: options[name] for name in OUTPUT_READ_OPTIONS})
        text, rejected_lines = read_training_text(
            file_io.read_file(path), file_io.get_display_name(path), read_options
        )
        for rejected_line in rejected_lines:
            self.write_note(f"{file_io.format_rejected_line(path, rejected_line)}; skipped.")
        return text

    def evaluate_profile(self, options: dict[str, Any]) -> tuple[Score, Metrics]:
        """Cross-validate --profile. Return the summed score, and the mean sizes with each fold's metrics."""
        profile = file_io.load_profile(options["profile"])
        frequencies = self.read_frequencies(options)
        text, corpus = self.read_corpus(options)

        from patterns.engine.hyphenator import Hyphenator
        from patterns.engine.notation import count_trie_nodes, parse_patterns
        from patterns.engine.train import cross_validate

        minimums = options["left"] or 2, options["right"] or 2
        with open_step_bar("Cross-validating") as on_progress:
            folds = cross_validate(
                corpus, profile, options["folds"] or 10, *minimums, on_progress=on_progress
            )
        rows: list[Metrics] = [
            score.as_dict()
            | {
                "patterns": len(training.patterns),
                "trie_nodes": count_trie_nodes(parse_patterns(training.patterns)),
            }
            for training, score in folds
        ]
        self.write_note(f"Held-out scores: counts are summed over {len(folds)} folds, and sizes are means.")
        metrics: Metrics = {
            name: round(mean(row[name] for row in rows)) for name in ("patterns", "trie_nodes")
        }
        if frequencies:
            hyphenators = [Hyphenator(fold.training.patterns, (), *minimums) for fold in folds]
            text_scores = score_text_folds(hyphenators, text, corpus, frequencies)
            metrics["running_text"] = sum_text_scores(text_scores)
            for row, text_score in zip(rows, text_scores, strict=True):
                row["running_text"] = text_score
        return sum((fold.score for fold in folds), Score()), {**metrics, "folds": rows}

    def read_corpus(self, options: dict[str, Any]) -> tuple[str, "Corpus"]:
        """Read WORDS, and return its text in patgen's notation and its corpus."""
        text = self.read_training_text(options["words"], options)

        from patterns.engine.corpus import encode

        return text, encode(text)

    def read_frequencies(self, options: dict[str, Any]) -> "WordFrequencies | None":
        """Read --frequencies, or return None without it. Its invalid words do not count as rejected lines."""
        if options["frequencies"] is None:
            return None

        import numpy as np

        from patterns.running_text.scoring import WordFrequencies
        from wordlists.formats.frequencies import read_frequencies

        name = file_io.get_display_name(options["frequencies"])
        read_options = arguments.build_read_options({**options, "hyphenation_column": ""})
        words, reader = read_frequencies(file_io.read_file(options["frequencies"]), name, read_options)
        kind = "running text" if reader.format in ("text", "document") else "a frequency list"
        skipped = f"; invalid words skipped: {len(reader.rejected_lines):,}" if reader.rejected_lines else ""
        self.write_note(f"{name}: read as {kind}{skipped}.")
        return WordFrequencies.from_blocks([words], np.add)


def score_text_folds(
    hyphenators: Sequence["Hyphenator"], text: str, corpus: "Corpus", frequencies: "WordFrequencies"
) -> list[TextScore]:
    """Score each of `hyphenators` on its fold of `corpus`, in the running text of `frequencies`.

    `text` is the source of `corpus`. A single hyphenator is scored on all of it.
    """
    from patterns.engine.train import assign_folds
    from patterns.lab.recorded_output import extract_texts
    from patterns.patching.words import HyphenatedWords
    from patterns.running_text.scoring import score_text

    texts = extract_texts(text)
    words, counts = HyphenatedWords(texts, corpus), frequencies.count_tokens(texts)
    fold_by_line = assign_folds(corpus, len(hyphenators)) if len(hyphenators) > 1 else 0
    return [
        score_text(hyphenator, words, counts * (fold_by_line == fold), frequencies.token_count)
        for fold, hyphenator in enumerate(hyphenators)
    ]


def format_words(words: "Strings") -> str:
    """Return the count of `words`, and the first MAX_LISTED_WORD_COUNT of them."""
    ellipsis = ", …" if len(words) > MAX_LISTED_WORD_COUNT else ""
    return f"{len(words):,} ({', '.join(words[:MAX_LISTED_WORD_COUNT])}{ellipsis})"


def format_flag(bound: str, name: str) -> str:
    """Return the option for a threshold: "min" and "f_score" give `--min-f-score`."""
    return f"--{bound}-{name.replace('_', '-')}"


def parse_fraction(text: str) -> float:
    """Parse `text` as a number from 0 to 1, for argparse."""
    if not 0 <= float(text) <= 1:
        raise ArgumentTypeError(f"{text!r} is not a number from 0 to 1")
    return float(text)


def find_missed_thresholds(metrics: Metrics, rejected_line_count: int, options: dict[str, Any]) -> list[str]:
    """Return a message for each threshold in `options` that `metrics` or `rejected_line_count` miss."""
    failures = []
    for name in LOWER_BOUND_METRICS:
        if (minimum := options[f"min_{name}"]) is not None and metrics[name] < minimum:
            failures.append(f"{name} is {metrics[name]:.6f}, below {format_flag('min', name)} {minimum}")
    for name in UPPER_BOUND_METRICS:
        if (maximum := options[f"max_{name}"]) is not None and metrics[name] > maximum:
            failures.append(f"{name} is {metrics[name]}, above {format_flag('max', name)} {maximum}")
    maximum = options["max_rejected"]
    if maximum is None and any(options[name] is not None for name in SCORE_THRESHOLDS):
        maximum = 0
    if maximum is not None and rejected_line_count > maximum:
        failures.append(f"rejected lines: {rejected_line_count}, above --max-rejected {maximum}")
    return failures
