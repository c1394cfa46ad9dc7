"""Each export format, preparation, rule and undo on cs-3m.

The list gets synthetic frequencies (Zipf's law) and a conflicting hyphenation for one word in a hundred. A
second list has every second word, and a table of forms every third.
"""

import json
import random
import sys
import tempfile
from pathlib import Path

from benchmarks.inputs import load_big_words, write_list
from benchmarks.measurement import Row, run_hyphsite, run_process
from benchmarks.parts.database import create_site

EXPORTS = ("wlh", "wlh --weights", "wls", "wl", "wortliste", "csv")


def iter_rows(count=None):
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        environment = create_site(directory / "site").environment
        imports = import_lists(directory, load_big_words(count), environment)
        yield from (
            Row(f"import {name}", f"{result.seconds:.1f} s, {result.megabytes:,.0f} MB")
            for name, result in imports.items()
        )
        import_seconds = imports["words.wlh"].seconds
        commands = {
            f"export {export_format}": ["export_list", "cs/main", "--format", *export_format.split()]
            for export_format in EXPORTS
        }
        for title, command in {**commands, "export a patgen kit": ["export_kit", "cs/main"]}.items():
            result = run_hyphsite(*command, "-o", directory / "out", env=environment)
            yield Row(title, f"{result.seconds:.1f} s, {result.megabytes:,.0f} MB")
        result = run_process(
            sys.executable, "-m", "benchmarks.preparation_timings", directory / "forms.tsv", env=environment
        )
        for title, seconds in map(json.loads, result.output.splitlines()):
            measured = ", ".join(f"{part} {value:.1f} s" for part, value in seconds.items())
            ratio = max(seconds.values()) / import_seconds
            yield Row(title, f"{measured}: at most {ratio:.2f} times as long as the import")
        yield Row("all preparations: memory", f"{result.megabytes:,.0f} MB")


def import_lists(directory, texts, environment):
    spellings = [text.replace("-", "") for text in texts]
    ranks = random.Random(1).sample(range(1, len(texts) + 1), len(texts))
    counts = (f"{word} {len(texts) // rank}" for word, rank in zip(spellings, ranks, strict=True))
    imports = [
        ("main", "words.wlh", texts),
        ("main", "counts.txt", counts),
        ("main", "conflicts.wlh", (text.replace("-", "", 1) for text in texts[::100])),
        ("other", "other.wlh", (text.replace("-", "", n % 50 == 0) for n, text in enumerate(texts[::2]))),
    ]
    write_list(directory / "forms.tsv", (f"{word}\t{word[:7]}q" for word in spellings[::3]))
    return {
        name: run_hyphsite(
            "import_list", f"cs/{word_list}", write_list(directory / name, lines), env=environment
        )
        for word_list, name, lines in imports
    }
