"""Request bodies with `Transfer-Encoding: chunked`, decoded by gunicorn's own reader."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart
from gunicorn.http.body import Body, ChunkedReader
from gunicorn.http.unreader import IterUnreader

from hyphsite.jobs.models import Job
from tests.factories import load_texts, make_member
from tests.hyphsite.api.client import PROJECT_URL, ApiClient, parse_response
from wordlists.models import Role

LAST_CHUNK = b"0\r\n\r\n"


@pytest.fixture
def post_chunks(project):
    """Return a function that posts encoded `chunks` to the import route, as gunicorn passes them."""
    client = ApiClient(make_member(project, Role.MAINTAINER)).client

    def post_request(chunks, is_decoded=True):
        environ = {
            "wsgi.input": Body(ChunkedReader(None, IterUnreader(chunks))),
            "wsgi.input_terminated": is_decoded,
            "CONTENT_TYPE": MULTIPART_CONTENT,
            "HTTP_TRANSFER_ENCODING": "chunked",
        }
        return client.generic("POST", f"{PROJECT_URL}lists/main/import", **environ)

    return post_request


def encode_upload(data):
    """Return the chunks, without the last, of a form that uploads `data`."""
    body = encode_multipart(BOUNDARY, {"file": SimpleUploadedFile("words.wlh", data)})
    parts = [body[start : start + 100] for start in range(0, len(body), 100)]
    return [b"%x\r\n%s\r\n" % (len(part), part) for part in parts]


@pytest.mark.slow
@pytest.mark.parametrize("memory_limit", [10, 2**20])
def test_a_chunked_upload_is_imported(post_chunks, project, run_jobs, settings, memory_limit):
    settings.FILE_UPLOAD_MAX_MEMORY_SIZE = memory_limit
    parse_response(post_chunks([*encode_upload(b"ko-lo\nvo-da\n"), LAST_CHUNK]), 202)
    run_jobs()
    assert load_texts(project.lists.get()) == ["ko-lo", "vo-da"]


@pytest.mark.parametrize("ending", [[], [b"ff\r\nko-"], [b"not a size\r\n"]])
def test_an_incomplete_upload_starts_no_job(post_chunks, ending):
    assert "incomplete" in parse_response(post_chunks([*encode_upload(b"ko-lo\n"), *ending]), 400)
    assert not Job.objects.exists()


def test_reading_stops_at_the_upload_limit(post_chunks, settings):
    settings.UPLOAD_LIMIT = 2**20
    chunks = iter(encode_upload(b"ko-lo\n" * 2**18))
    assert "limit of 1 MB" in parse_response(post_chunks(chunks), 413)
    assert next(chunks, None)


def test_a_server_that_does_not_decode_chunks_requires_a_length(post_chunks):
    assert "Content-Length" in parse_response(post_chunks([LAST_CHUNK], is_decoded=False), 411)
