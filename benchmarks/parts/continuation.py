"""How much a round changes after four new words, and what twenty continued rounds lose against one."""

import random
import tempfile
from pathlib import Path

from benchmarks.clean_lists import load_clean_words
from benchmarks.inputs import write_list
from benchmarks.measurement import Row
from benchmarks.parts.database import create_site
from patterns.engine.corpus import encode
from patterns.engine.hyphenator import Hyphenator
from tests.patterns.engine.word_lists import join_lines
from wordlists.core.text.spelling import strip_breaks

ROUND_COUNT = 20


class RetrainedProject:
    """A project in a new site in `directory`, which is driven by commands."""

    def __init__(self, directory):
        self.directory, self.site, self.file_count = directory, create_site(directory / "site"), 0

    def add_words(self, words, list_name="main", use="training"):
        self.file_count += 1
        path = write_list(self.directory / f"{self.file_count}.wlh", words)
        self.site.run("import_list", f"xx/{list_name}", path, "--use", use, "--no-edited-export")

    def retrain(self, *options):
        self.site.run("retrain", "xx", *options)
        self.site.run("export_patterns", "xx", "-o", path := self.directory / "out.pat")
        return Hyphenator(path.read_text(encoding="utf-8").split())


def iter_rows():
    with tempfile.TemporaryDirectory() as directory:
        yield measure_four_words(RetrainedProject(Path(directory)))
    with tempfile.TemporaryDirectory() as directory:
        yield measure_twenty_rounds(RetrainedProject(Path(directory)))


def load_shuffled_words(name):
    words = load_clean_words(name)
    return random.Random(0).sample(words, len(words))


def measure_four_words(project):
    """The four words are the worst case: the first round's patterns break each of them wrongly."""
    words = load_shuffled_words("is-arnastofnun")
    project.add_words(words[:150_000])
    old = project.retrain()
    project.add_words(
        [word for word in words[150_000:155_000] if old.hyphenate(strip_breaks(word)) != word][:4]
    )
    new, unseen_words = project.retrain(), words[155_000:]
    spellings = strip_breaks(join_lines(unseen_words))
    pairs = zip(old.hyphenate(spellings).split(), new.hyphenate(spellings).split(), strict=True)
    changed_count = sum(old_text != new_text for old_text, new_text in pairs)
    return Row(
        "four new words among 150,000",
        f"{len({*old.patterns} - {*new.patterns})} of {len(old.patterns):,} patterns removed, "
        f"{len({*new.patterns} - {*old.patterns})} added; "
        f"{changed_count} of {len(unseen_words):,} unseen words change",
    )


def measure_twenty_rounds(project):
    words = load_shuffled_words("cs-ujc")
    training_words, test_corpus = words[:60_000], encode(join_lines(words[60_000:]))
    project.add_words(words[-1000:], "test", "validation")  # This spares each round its second training.
    continued = None
    for index in range(ROUND_COUNT):
        project.add_words(training_words[index::ROUND_COUNT])
        previous, continued = continued, project.retrain()
    scratch = project.retrain("--from-scratch")
    score, scratch_score = continued.score(test_corpus), scratch.score(test_corpus)
    return Row(
        "twenty rounds against one from scratch",
        f"bad {score.bad / scratch_score.bad:.2f}, missed {score.missed / scratch_score.missed:.2f}, "
        f"patterns {len(continued.patterns) / len(scratch.patterns):.2f}; the last round replaced "
        f"{len({*previous.patterns} - {*continued.patterns}) / len(previous.patterns):.0%}",
    )
