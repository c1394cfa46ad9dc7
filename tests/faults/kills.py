"""`python -m tests.faults.kills 500` sends that many `kill -9` to real operations, and reports their phases.

It stops at the first kill that leaves partial or lost data. With TEST_DATABASE_URL it uses PostgreSQL.
"""

import json
import os
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice
from pathlib import Path

from tests.installations import Installation

OPERATIONS = [
    "import",
    "decisions",
    "round",
    "rule",
    "preparation",
    "undo",
    "sync",
    "migration",
    "sheet",
    "new list",
]


def run_kills(count, seed=0):
    """Run `count` kills, and return the operation, the phase and the outcome of each."""
    operations = list(islice(cycle(OPERATIONS), count))
    with tempfile.TemporaryDirectory() as directory:
        site = Installation(Path(directory, "site"), HYPHSITE_LOG="ERROR")
        try:
            return json.loads(
                site.run_python(
                    f"from tests.faults.fork_trials import run_trials; run_trials({operations}, {seed})"
                )
            )
        finally:
            site.remove()


def main(count):
    core_count = min(os.cpu_count(), count)
    with ThreadPoolExecutor(core_count) as pool:
        batches = pool.map(
            run_kills, [len(range(core, count, core_count)) for core in range(core_count)], range(core_count)
        )
        outcomes = [outcome for batch in batches for outcome in batch]
    print("| Work | Kills | Where they landed | How the work ended |\n| --- | --- | --- | --- |")
    for operation in [*OPERATIONS, "all"]:
        operation_outcomes = [outcome for outcome in outcomes if operation in (outcome[0], "all")]
        tallies = (
            Counter(outcome[column] for outcome in operation_outcomes).most_common() for column in (1, 2)
        )
        cells = (", ".join(f"{name} {kill_count}" for name, kill_count in tally) for tally in tallies)
        print("|", *(f"{cell} |" for cell in (operation, len(operation_outcomes), *cells)))


if __name__ == "__main__":
    main(int(sys.argv[1]))
