"""Files that earlier releases imported without storing them are synced and written into."""

import pytest

from tests.command_runner import CommandRunner
from tests.factories import make_project
from tests.upgrades.migration_state import migrate_back_to
from wordlists.core.entries import Status


@pytest.mark.slow
@pytest.mark.django_db(transaction=True)
def test_derived_versions_give_each_source_its_own_claims(tmp_path):
    runner = CommandRunner(tmp_path, make_project())
    first = "au-to\nko-le-no\no-me-le-ta\npol-ish\nPo-lish\nru-ka\nses-tra\nvo-da\nzi-ma\n"
    second = "ome-le-ta\nses-tra\nvod-a\nžá-ba\n"
    runner.import_file(first, name="a.wlh")
    runner.import_file("koleno 9\nruka 5\n", name="counts.txt")
    runner.import_file(second, name="c.wlh")
    runner.sync_file(first := first.replace("au-to\n", "").replace("zi-ma", "zim-a"), name="a.wlh")
    runner.review_words("o-mel-e-ta")
    with migrate_back_to("wordlists", "0021_revoke_links") as apps:
        assert apps.get_model("wordlists", "FileVersion").objects.count() == 1

    for name, content in ("a.wlh", first), ("c.wlh", second), ("counts.txt", "koleno 9\nruka 5\n"):
        assert runner.sync_file(f"{content}\n", name=name).endswith("nothing changed")
    newer = first.replace("ses-tra", "se-stra").replace("ko-le-no", "kol-e-no").replace("ru-ka\n", "")
    runner.sync_file(newer, name="a.wlh")
    assert [runner.get_conflicts(key) for key in ("koleno", "sestra")] == [[], ["ses-tra"]]
    assert (runner.get_entry("koleno").frequency, runner.get_entry("ruka").status) == (9, Status.BARE)
    runner.save_file(second, "c.wlh")
    assert runner.write_back_text() == second.replace("ome-le-ta", "o-mel-e-ta")
