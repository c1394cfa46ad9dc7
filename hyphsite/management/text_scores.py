"""The commands' output for scores on running text."""

from collections.abc import Mapping

from hyphsite.management.base import FileCommand
from patterns.running_text.results import TextScore


def write_text_scores(command: FileCommand, score_by_label: Mapping[str, TextScore]) -> None:
    """Write a table row for each of `score_by_label`, whose keys name the words, to `command`'s output."""
    rows = [
        [f"{score.words:,} {label}", f"{score.coverage:.1%}", score.bad_per_10000, score.missed_per_10000]
        for label, score in score_by_label.items()
        if score.tokens
    ]
    if not rows:
        command.stdout.write("Running text: none of its words is scored, so its errors are not known.")
        return
    command.stdout.write("Running text: tokens with a bad or a missed break, per 10,000")
    command.write_table([["scored on", "share of text", "bad", "missed"], *rows])


def write_wrong_words(command: FileCommand, score: TextScore) -> None:
    """Write the most frequent wrong words of `score`, if any, and a blank line to `command`'s output."""
    if score.wrong_words:
        command.stdout.write("\nThe most frequent wrong words")
        rows = [
            [word.expected, word.actual, word.count, "bad" if word.has_bad_break else "missed"]
            for word in score.wrong_words
        ]
        command.write_table([["expected", "actual", "count", "break"], *rows])
    command.stdout.write("")
