"""Syncing cs-3m and writing into it, compared with its first import.

One word in a thousand changes each time.
"""

import tempfile
from pathlib import Path

from benchmarks.inputs import load_big_words, write_list
from benchmarks.measurement import Row, report_time_ratio, run_hyphsite
from benchmarks.parts.database import create_site


def iter_rows():
    texts = load_big_words(None)
    for count in len(texts) // 10, len(texts):
        with tempfile.TemporaryDirectory() as directory:
            yield from measure_sync_cycle(Path(directory), texts[:count])


def measure_sync_cycle(directory, texts):
    environment, path = create_site(directory / "site").environment, directory / "words.wlh"

    def run_list_command(*arguments):
        return run_hyphsite(arguments[0], "cs/main", *arguments[1:], env=environment)

    imported = run_list_command("import_list", write_list(path, texts))
    write_list(path, (text.replace("-", "", n % 1000 == 0) for n, text in enumerate(texts) if n % 1000 != 1))
    synced = run_list_command("import_list", path, "--sync")
    local_edits = [
        *(text.replace("-", "", 1) for text in texts[2::1000]),
        *(f"{text}xq" for text in texts[3::1000]),
    ]
    run_list_command("import_list", write_list(directory / "ours.wlh", local_edits), "--overwrite")
    written = run_list_command("export_list", "--into", path, "-o", directory / "out")
    for title, result in ("sync", synced), ("write into", written):
        yield report_time_ratio(
            f"{title} {len(texts):,} words", result.seconds, imported.seconds, "their import"
        )
        yield Row(f"{title}: memory", f"{result.megabytes:,.0f} MB")
