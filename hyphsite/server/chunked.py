"""Accepts request bodies with `Transfer-Encoding: chunked`, which Django would treat as empty."""

from tempfile import SpooledTemporaryFile
from typing import BinaryIO, cast

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _
from gunicorn.http.errors import ParseException

from hyphsite.server.middleware import Handler, reject_large_upload, render_error

READ_SIZE = 2**16


def buffer_chunked_body(get_response: Handler) -> Handler:
    """Return middleware that copies a chunked body to a temporary file, and sets its Content-Length.

    An incomplete body, or one larger than UPLOAD_LIMIT, is rejected without calling `get_response`.
    """

    def middleware(request: HttpRequest) -> HttpResponse:
        if "chunked" not in request.headers.get("Transfer-Encoding", "").lower():
            return get_response(request)
        # Only a WSGI server that decodes the chunks sets this key. gunicorn does; `runserver` does not.
        if not request.META.get("wsgi.input_terminated"):
            return render_error(request, _("This server needs a Content-Length header."), 411)
        with SpooledTemporaryFile(settings.FILE_UPLOAD_MAX_MEMORY_SIZE) as body:
            while body.tell() <= settings.UPLOAD_LIMIT:
                try:
                    data = request.META["wsgi.input"].read(READ_SIZE)
                except (OSError, ParseException):
                    return render_error(request, _("The chunked upload is incomplete or malformed."), 400)
                if not data:
                    break
                body.write(data)
            if body.tell() > settings.UPLOAD_LIMIT:
                return reject_large_upload(request)
            request.META["CONTENT_LENGTH"] = str(body.tell())
            body.seek(0)
            request._stream = cast(BinaryIO, body)  # Django has no public way to replace the stream.
            return get_response(request)

    return middleware
