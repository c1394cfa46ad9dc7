import pytest
from django.test import Client
from django.utils import timezone

from hyphsite.errors import InputError
from patterns.loop.rounds import run_round
from patterns.releases.builder import create_draft, publish_draft
from patterns.releases.plans import ReleasePlan
from patterns.training.pattern_sets import import_patterns
from tests.factories import make_list
from tests.patterns.lab.helpers import build_url, generate_word_text, make_pattern_set


@pytest.mark.slow
@pytest.mark.parametrize(
    ("licence", "warning"),
    [
        ("", "No licence is stated"),
        ("CC BY-NC 4.0", "forbids commercial use"),
        ("CC-BY-ND", "forbids derived works"),
        ("CC BY-SA 4.0", "same licence"),
        ("MIT, for research only", "Read its terms"),
        ("CC BY 4.0", "No source asks for more than credit"),
    ],
)
def test_the_draft_warns_of_licences(client, project, maintainer, licence, warning):
    make_list(project, generate_word_text(30), licence=licence)
    draft = create_draft(project, ReleasePlan("1.0", run_round(project).pattern_set_id, 2, 2))
    assert warning in client.get(build_url("release_draft", project, draft.pk)).text


@pytest.mark.slow
def test_from_the_form_to_a_download(client, project, maintainer, run_jobs):
    form = {
        "name": '<b>"1%',
        "origin": make_pattern_set(project, "1n").pk,
        "left": 2,
        "right": 3,
        "licence": "MIT",
    }
    job_page = client.post(build_url("new_release", project), form).url
    run_jobs()
    draft_page = client.get(job_page).url
    assert not project.releases.exists()
    job_page, repeated_job_page = (client.post(draft_page).url for _click in range(2))
    run_jobs()
    assert repeated_job_page == job_page
    assert "&lt;b&gt;&quot;1%" in client.get(job_page, follow=True).text
    download = client.get(build_url("download_release", project, project.releases.get().slug, "tex"))
    assert download["Content-Disposition"] == 'attachment; filename="hyph-cs.tex"'
    assert "never changes" in client.post(build_url("new_release", project), form).text
    assert client.get(build_url("new_release", project)).context["form"].initial["right"] == 3


@pytest.mark.slow
def test_only_published_releases_are_public(project, maintainer):
    make_list(project, generate_word_text(30), name="secret list")
    origin = run_round(project).pattern_set
    release = publish_draft(create_draft(project, ReleasePlan("1.0", origin.pk, 2, 2)), maintainer)
    draft = create_draft(project, ReleasePlan("unmade", origin.pk, 2, 2))
    anonymous_client = Client()
    public_urls = [
        build_url("public_releases", project),
        build_url("public_release", project, "1.0"),
        build_url("public_download", project, "1.0", "dic"),
    ]
    assert [anonymous_client.get(page_url).status_code for page_url in public_urls] == [404] * 3

    project.publishes_releases = True
    project.save()
    assert [anonymous_client.get(page_url).status_code for page_url in public_urls] == [200] * 3
    page = anonymous_client.get(public_urls[0]).text
    assert [text for text in ("secret list", "maintainer", "unmade", "/p/") if text in page] == []
    assert anonymous_client.get(build_url("public_download", project, "1.0", "pattmp")).status_code == 404
    for page_url in (
        build_url("releases", project),
        build_url("release_draft", project, draft.pk),
        build_url("download_patterns", project, release.pattern_set_id, "dic"),
    ):
        assert anonymous_client.get(page_url).status_code == 302

    project.deleted_at = timezone.now()
    project.save()
    assert [anonymous_client.get(page_url).status_code for page_url in public_urls] == [404] * 3


@pytest.mark.slow
def test_latest_always_gives_the_newest_release(project, maintainer):
    project.publishes_releases = True
    project.save()
    page_url = build_url("public_download", project, "latest", "pat")
    assert Client().get(page_url).status_code == 404
    for name, pattern in ("2.0", b"1n\n"), ("1.1", b"1m\n"):
        origin = import_patterns(project, pattern, "x.pat")[0]
        publish_draft(create_draft(project, ReleasePlan(name, origin.pk, 2, 2)), maintainer)
        response = Client().get(page_url)
        assert (response.content, response["Cache-Control"]) == (pattern, "no-cache")
    assert page_url in Client().get(build_url("public_release", project, "latest")).text
    with pytest.raises(InputError, match="Choose another name"):
        create_draft(project, ReleasePlan("Latest", origin.pk, 2, 2))
    project.releases.filter(name="2.0").update(name="latest", slug="latest")  # as an older version allowed
    assert Client().get(page_url).content == b"1n\n"
