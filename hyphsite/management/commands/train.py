from argparse import ArgumentParser
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from hyphsite.errors import InputError
from hyphsite.management import arguments, base, file_io
from hyphsite.progress import open_progress_bar, open_step_bar
from patterns.engine.recipe import PROFILES, Profile, Recipe
from patterns.engine.score import Training
from patterns.formats.libhyphen import convert_to_tex
from patterns.formats.package import encode_lines
from patterns.formats.pattern_file import PatternFile
from patterns.formats.writer import (
    EXTENSIONS,
    LIBHYPHEN_FORMATS,
    parse_extension,
    resolve_format,
)
from patterns.generating import describe_trial
from wordlists.core.text.characters import is_combining

if TYPE_CHECKING:
    from patterns.engine.corpus import Corpus

DEFAULT_PROFILE = "correctopt"


class Command(base.FileCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("words", metavar="WORDS", help="the list, or - for standard input")
        parser.add_argument(
            "--profile",
            metavar="P",
            help=f"a file, or one of {', '.join(PROFILES)} (default: {DEFAULT_PROFILE}). "
            "If it is given, a .pat output has exactly patgen's patterns",
        )
        parser.add_argument(
            "-o",
            "--output",
            required=True,
            metavar="OUT",
            help=f"one of {EXTENSIONS}; .dic and .oxt use joints and changes of spelling",
        )
        parser.add_argument(
            "--better", metavar="FILE", help="write a set of only the breaks at joints, prefixes and suffixes"
        )
        parser.add_argument("--base", metavar="PATTERNS", help="add levels on top of these patterns")
        parser.add_argument("--marked", metavar="FILE", help="write patgen's pattmp: * good, . bad, - missed")
        parser.add_argument("--json", action="store_true", help="print the scores as JSON")
        arguments.add_minimum_options(parser)
        arguments.add_word_options(parser)
        arguments.add_pattern_encoding_option(parser)

    def run(self, **options: Any) -> None:
        output, better_path = options["output"], options["better"]
        file_io.validate_output_path(output, options["words"], options["profile"])
        is_for_libhyphen = file_io.select_output_format(output) in LIBHYPHEN_FORMATS
        other_paths = [options[name] for name in ("words", "profile", "base", "output")]
        if options["marked"]:
            file_io.validate_output_path(options["marked"], *other_paths)
        if better_path:
            file_io.validate_output_path(better_path, *other_paths, options["marked"])
            resolve_format(better_path)
        profile = file_io.load_profile(options["profile"] or DEFAULT_PROFILE)
        base_patterns = self.read_patterns(options["base"], options) if options["base"] else PatternFile(())
        if base_patterns.rules and base_patterns.rules.tex_loss_reason:
            raise InputError(
                f"Nothing can be trained on top of {options['base']}. {base_patterns.rules.tex_loss_reason} "
                "The command “fix” can correct it."
            )
        patterns = convert_to_tex(base_patterns.patterns, base_patterns.rules, options["language"])
        if better_path or is_for_libhyphen:
            corpus, training = self.generate_patterns(profile, patterns, base_patterns.exceptions, options)
        else:
            corpus, training = self.train_patterns(profile, patterns, options)
        if not is_for_libhyphen:
            self.save_patterns(training.patterns, base_patterns.exceptions, corpus, options)
        if options["marked"]:
            from patterns.engine.hyphenator import Hyphenator

            hyphenator = Hyphenator(training.patterns, (), options["left"], options["right"])
            file_io.write_file(options["marked"], hyphenator.marked(corpus))
        if options["json"]:
            levels = [level.as_dict() for level in training.levels]
            self.write_json(
                {"patterns": len(training.patterns), **training.score.as_dict(), "levels": levels}
            )
        else:
            rows = [
                [level.level, level.patterns, *base.format_score_cells(level.score)]
                for level in training.levels
            ]
            self.write_table([["level", "patterns", *base.SCORE_HEADINGS], *rows])
        if not training.score.good + training.score.missed:
            self.write_note("The list has no break inside the minimums, so there was nothing to learn.")
        self.write_note(
            f"Wrote {len(training.patterns):,} patterns to {output}. "
            "The scores are on the training words; `evaluate --folds 10` gives held-out ones."
        )

    def save_patterns(
        self,
        patterns: tuple[str, ...],
        exceptions: tuple[str, ...],
        corpus: "Corpus",
        options: dict[str, Any],
    ) -> None:
        """Write `patterns` and `exceptions`, which were trained on `corpus`, to --output.

        A .pat file has only patgen's patterns if --profile is given, or if no combining mark needs a guard.
        """
        alphabet, output = "".join(map(chr, corpus.alphabet[1:])), options["output"]
        has_marks = any(map(is_combining, alphabet))
        if (
            exceptions
            or file_io.select_output_format(output) != "pat"
            or (has_marks and not options["profile"])
        ):
            file_io.write_trained_patterns(patterns, exceptions, alphabet, options)
            return
        file_io.write_file(output, encode_lines(patterns))
        if has_marks:
            self.report_breaks_before_marks(patterns, corpus, options)

    def report_breaks_before_marks(
        self, patterns: Sequence[str], corpus: "Corpus", options: dict[str, Any]
    ) -> None:
        """Write a note if TeX, with `patterns`, would break a word of `corpus` before a combining mark."""
        from patterns.engine.hyphenator import Hyphenator

        hyphenator = Hyphenator(patterns, (), options["left"], options["right"])
        if count := hyphenator.score(corpus, break_before_marks=True).bad - hyphenator.score(corpus).bad:
            self.write_note(
                f"Breaks that these patterns make before a combining mark: {count:,}. They are exactly "
                "patgen's, as --profile requests. An output in any other format, such as .tex, forbids them."
            )

    def train_patterns(
        self, profile: Profile, patterns: Sequence[str], options: dict[str, Any]
    ) -> tuple["Corpus", Training]:
        """Train `profile` on WORDS, on top of `patterns`. Return the corpus and the result."""
        text = self.read_training_text(options["words"], options)

        from patterns.engine.corpus import encode
        from patterns.engine.train import train

        corpus = encode(text)
        del text
        with open_step_bar("Training") as on_progress:
            return corpus, train(corpus, profile, options["left"], options["right"], patterns, on_progress)

    def generate_patterns(
        self, profile: Profile, patterns: Sequence[str], exceptions: Sequence[str], options: dict[str, Any]
    ) -> tuple["Corpus", Training]:
        """Train like `train_patterns`, but with the kinds of breaks, and write the derived sets."""
        from patterns.generating.standalone import generate_sets, read_marked_words

        path, minimums = options["words"], (options["left"], options["right"])
        words, rejected_lines = read_marked_words(
            file_io.read_file(path), file_io.get_display_name(path), arguments.build_read_options(options)
        )
        self.report_rejected_lines(path, rejected_lines)
        with open_progress_bar() as draw_progress:
            draw_progress("Training…", None)
            generated = generate_sets(
                words, Recipe(profile), minimums, options["language"], patterns, exceptions
            )
        if options["better"]:
            generated.save(options["better"], better=True)
            self.write_note(
                f"Wrote {len(generated.derived_sets.preferred_patterns):,} patterns to {options['better']}."
            )
        if parse_extension(options["output"]) in LIBHYPHEN_FORMATS:
            generated.save(options["output"])
            if generated.trial:
                self.write_note(describe_trial(generated.trial.as_dict()))
            if (rules := generated.libhyphen.rules) and rules.changes:
                self.write_note(f"{len(rules.changes):,} further patterns change the spelling.")
        return words.corpus, generated.training
