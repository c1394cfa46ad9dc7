"""Code that the load test runs inside its site."""

import json

from django.conf import settings
from django.test import Client

from hyphsite.accounts.models import create_token
from tests.factories import make_member
from wordlists import store
from wordlists.core.entries import Status
from wordlists.models import ChangeSetKind, Role
from wordlists.projects.lists import find_project


def create_reviewers(reviewer_count):
    """Create `reviewer_count` reviewers. Print a maintainer's token and each reviewer's session as JSON."""
    project, sessions = find_project("load"), []
    for number in range(reviewer_count):
        client = Client()
        client.force_login(make_member(project, name=f"linguist-{number}"))
        sessions.append(client.cookies[settings.SESSION_COOKIE_NAME].value)
    print(json.dumps([create_token(make_member(project, Role.MAINTAINER), "load"), sessions]))


def print_decisions():
    """Print the reviewed words and the number of decision change sets as JSON."""
    project = find_project("load")
    reviewed = {
        entry.text
        for word_list in project.lists
        for entry in store.iter_entries(word_list, statuses=[Status.REVIEWED])
    }
    print(json.dumps([list(reviewed), project.changes.filter(kind=ChangeSetKind.DECISION).count()]))
