"""Importing and exporting cs-3m as whole processes, compared with sqlite3."""

import random
import tempfile
from pathlib import Path

from benchmarks.inputs import load_big_words, write_list
from benchmarks.measurement import (
    REPEAT_COUNT,
    Row,
    report_identity,
    report_memory,
    report_time_ratio,
    run_hyphsite,
    run_process,
)
from tests.external_resources import require_program
from tests.installations import Installation


def iter_rows():
    with tempfile.TemporaryDirectory() as directory:
        yield from measure_imports_and_exports(Path(directory))


def create_site(directory):
    site = Installation(directory, postgresql="")
    site.run("migrate")
    return site


def import_with_sqlite(directory, words):
    """Import `words` as rows of word, hyphenation and source into a table with a unique index."""
    rows = write_list(directory / "rows.tsv", (f"{word.replace('-', '')}\t{word}\t1" for word in words))
    (directory / "peer.db").unlink(missing_ok=True)
    table = "CREATE TABLE words (word TEXT UNIQUE, text TEXT, source INTEGER)"
    return run_process(
        require_program("sqlite3"), directory / "peer.db", table, ".mode tabs", f".import {rows} words"
    )


def measure_imports_and_exports(directory):
    words, sample_words = load_big_words(), load_big_words(312_000)
    cyrillic = str.maketrans("abcdefghijklmnopqrstuvwxyz", "абцдефгхийклмнопщрстувшжыз")
    cases = {
        "a tenth of cs-3m": sample_words,
        "cs-3m shuffled, in Cyrillic": [
            word.translate(cyrillic) for word in random.Random(1).sample(words, len(words))
        ],
        "cs-3m": words,
    }
    for number, (title, lines) in enumerate(cases.items()):
        reference_result = import_with_sqlite(directory, lines)
        site = create_site(directory / f"import-{number}")
        source = write_list(directory / "words.wlh", lines)
        credit = "--language", "cs", "--source", "aspell-cs", "--licence", "GPL"
        result = run_hyphsite("import_list", "cs/big", source, *credit, env=site.environment)
        yield report_time_ratio(f"import {title}", result.seconds, reference_result.seconds, "sqlite3")
        yield report_memory(f"import {title}: memory", result.megabytes)
        if lines is sample_words:
            sample_result = run_hyphsite(
                "export_list", "cs/big", "-o", directory / "out.wlh", env=site.environment
            )

    query = f".output {directory / 'peer.wlh'}", "SELECT text FROM words ORDER BY word"
    reference_result = run_process(
        require_program("sqlite3"), directory / "peer.db", *query, repeats=REPEAT_COUNT
    )
    result = run_hyphsite(
        "export_list", "cs/big", "-o", directory / "out.wlh", env=site.environment, repeats=REPEAT_COUNT
    )
    yield report_time_ratio("export cs-3m", result.seconds, reference_result.seconds, "sqlite3")
    yield Row("export: memory", f"{result.megabytes:.0f} MB; {sample_result.megabytes:.0f} MB for a tenth")
    yield report_identity(
        "export: bytes", (directory / "out.wlh").read_bytes() == (directory / "peer.wlh").read_bytes()
    )
