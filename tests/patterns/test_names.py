from urllib.parse import unquote

import pytest

from patterns.engine.recipe import PROFILES
from patterns.releases.builder import create_draft, publish_draft
from patterns.releases.plans import ReleasePlan, find_release
from tests.patterns.lab.helpers import build_url, make_pattern_set


@pytest.mark.slow
def test_releases_and_profiles_keep_the_vowel_signs_of_their_names(client, project, superuser):
    origin = make_pattern_set(project, "1n")
    client.force_login(superuser)
    for name in "काम", "कीम":
        release = publish_draft(create_draft(project, ReleasePlan(name, origin.pk, 2, 2)), superuser)
        assert (release.slug, find_release(project, name)) == (name, release)
        project.profiles.create(name=name, levels=PROFILES["correctopt"])
        download = client.get(build_url("download_profile", project, "in"), {"name": name})
        assert unquote(download["Content-Disposition"]).endswith(f"''{name}.in")
    project.releases.filter(name="काम").update(slug="क-म")  # as the first version stored it
    assert find_release(project, "काम") == find_release(project, "क-म") == project.releases.get(name="काम")
