from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from hyphsite.accounts.models import create_token

PROJECT_URL = "/api/projects/czech/"


class ApiClient:
    """Calls routes of the project `czech` with a token, and asserts each response's status."""

    def __init__(self, user):
        self.user = user
        headers = {"Authorization": f"Bearer {create_token(user, 'script')}"}
        self.client = Client(headers=headers, enforce_csrf_checks=True)

    def get(self, route, status=200, /, **query):
        return parse_response(self.client.get(PROJECT_URL + route, query), status)

    def post(self, route, status=200, /, **body):
        return parse_response(self.client.post(PROJECT_URL + route, body, "application/json"), status)

    def upload_words(self, word_list, data, status=202, /, **fields):
        file = SimpleUploadedFile("words.wlh", data)
        return parse_response(
            self.client.post(f"{PROJECT_URL}lists/{word_list}/import", {"file": file, **fields}), status
        )


def parse_response(response, status):
    """Assert that `response` has `status`, and return its JSON, its file's bytes or its error message."""
    assert response.status_code == status, response.getvalue()
    if status >= 400:
        [(name, message)] = response.json().items()
        assert name == "detail" and isinstance(message, str)
        return message
    return response.getvalue() if "Content-Disposition" in response else response.json()
