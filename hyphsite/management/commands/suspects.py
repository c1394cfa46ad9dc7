from argparse import ArgumentParser
from typing import Any

from hyphsite.errors import InputError
from hyphsite.management import arguments, base, file_io
from hyphsite.progress import open_progress_bar
from wordlists.core.text import spelling
from wordlists.formats.readers import read_words


class Command(base.FileCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("words", metavar="WORDS", help="the list, or - for standard input")
        parser.add_argument(
            "--top", type=arguments.make_int_parser(1), metavar="N", help="only the first N words"
        )
        arguments.add_minimum_options(parser)
        arguments.add_word_options(parser)

    def run(self, **options: Any) -> None:
        path = options["words"]
        file = read_words(
            file_io.read_file(path), file_io.get_display_name(path), arguments.build_read_options(options)
        )
        words = [word for word in file if word.hyphenated]
        self.report_rejected_lines(path, file.rejected_lines)
        if not words:
            raise InputError(f"{file_io.get_display_name(path)}: there are no hyphenated words to rank")

        from patterns.engine import opinion
        from patterns.engine.corpus import LISTED, encode

        text = spelling.to_lower("\n".join(word.text for word in words), options["language"])
        corpus = encode(text, [word.weight > 0 for word in words])
        for start, word in zip(corpus.line_starts.tolist(), words, strict=False):
            for offset, weight in word.gap_weights:
                if not weight:
                    corpus.marks[start + offset] &= LISTED
        with open_progress_bar() as draw_progress:
            draw_progress("Training the error detector…", None)
            judgement = opinion.learn(corpus, options["left"], options["right"]).judge(corpus)
        has_proposal, doubts = judgement.disputed.tolist(), judgement.doubts.tolist()
        row_by_text: dict[str, str] = {}  # A repeated line is shown once.
        for line in (-judgement.doubts).argsort(kind="stable").tolist():
            listed_text = proposal = words[line].text
            if has_proposal[line]:
                proposal = spelling.insert_breaks(
                    spelling.strip_breaks(listed_text), judgement.proposal(line)
                )
            row_by_text.setdefault(listed_text, f"{listed_text}\t{proposal}\t{doubts[line]:.6f}\n")
            if len(row_by_text) == options["top"]:
                break
        self.stdout.write("".join(row_by_text.values()))
