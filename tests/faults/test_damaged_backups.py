"""A damaged backup is rejected and changes nothing, whichever bytes are corrupted."""

import os

import pytest

from tests.faults.sites import InstrumentedSite


@pytest.mark.slow
def test_a_damaged_backup_is_rejected(tmp_path):
    site, trial_count = InstrumentedSite(tmp_path / "site"), int(os.environ.get("TEST_DAMAGES", 200))
    try:
        site.run("migrate")
        site.call_in_site("create_project('original')")
        site.run("backup", site.directory / "backup")
        site.call_in_site(
            f"check_corrupted_restores('original', {str(site.directory / 'backup')!r}, {trial_count})"
        )
    finally:
        site.remove()
