from io import BytesIO
from zipfile import ZipFile

from django.core.files.uploadedfile import SimpleUploadedFile

from hyphsite.jobs.models import Job
from tests.factories import load_texts
from tests.synthetic_words import generate_words
from wordlists.core.text.spelling import strip_breaks


def test_a_question_about_the_file_is_answered_without_sending_it_again(client, project, superuser, run_jobs):
    words = list(map(strip_breaks, generate_words(60)))
    with ZipFile(file := BytesIO(), "w") as archive:
        archive.writestr("a.wls", "\n".join(words[:30]))
        archive.writestr("b.wls", "\n".join(words[30:]))
    client.force_login(superuser)
    client.post("/p/czech/start/", {"name": "new", "file": SimpleUploadedFile("two.zip", file.getvalue())})
    run_jobs()
    page_url = Job.objects.get().result["url"]
    page = client.get(page_url)
    assert "A question about two.zip" in page.text and not project.lists.exists()
    assert client.post(page_url, {"answer": "not on offer"}).status_code == 200
    answer = {"answer": page.context["answers"][1][0]}
    # A double click starts one job.
    assert client.post(page_url, answer).url == client.post(page_url, answer).url
    run_jobs()
    assert project.rounds.exists() and list(map(strip_breaks, load_texts(project.lists.get()))) == sorted(
        words[30:]
    )
    assert client.get("/p/czech/start/?upload=999").status_code == 404
