"""`python -m tests.upgrades.make` stores a small database of this release, for later releases to upgrade.

Run it once for each release. It never overwrites a stored database.
"""

import lzma
import sys
import tempfile
import tomllib
from pathlib import Path

from tests.installations import ROOT, Installation

POPULATE_SCRIPT = """
from tests.upgrades import basic_project, feature_projects
basic_project.create_project()
feature_projects.create_projects()
"""


def store_database(output_path):
    """Write a compressed backup of a newly populated database. Exit if `output_path` exists."""
    if output_path.exists():
        sys.exit(f"{output_path.name} already exists. The database of a release is never replaced.")
    with tempfile.TemporaryDirectory() as directory:
        site = Installation(Path(directory, "site"), postgresql="", DATABASE_URL="", HYPHSITE_QUEUE_URL="")
        site.run("migrate")
        site.run_python(POPULATE_SCRIPT)
        site.run("backup", backup_path := site.directory / "backup")
        output_path.write_bytes(lzma.compress(backup_path.read_bytes()))


if __name__ == "__main__":
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    store_database(path := Path(__file__).with_name(f"{version}.sqlite3.xz"))
    print(f"{path.relative_to(ROOT)}: {path.stat().st_size:,} bytes")
