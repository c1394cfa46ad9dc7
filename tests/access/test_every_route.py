"""Request every route, by GET and by POST, with every rank."""

import re
from dataclasses import dataclass
from urllib.parse import urlencode

import pytest
from django.contrib.auth.models import User
from django.db import connection, transaction
from django.test import Client
from django.urls import URLResolver, get_resolver

from hyphsite.accounts.models import ApiToken, authenticate_token, create_token
from hyphsite.jobs.models import Job
from tests.access import routes
from tests.access.resources import CONSTANTS, build_post_arguments, make_populated_project
from tests.access.routes import ANYONE, LINGUIST, MAINTAINER, NOBODY, OWNER, READ_ONLY, SIGNED_IN, VIEWER
from tests.factories import make_member
from wordlists.models import Role
from wordlists.projects.lists import soft_delete
from wordlists.review.items.queries import count_open_items

PARAMETER_PATTERN = re.compile(r"<(?:\w+:)?(\w+)>")
# The writes allowed in a read request: the queues' sync state, and the record of a list or queue download.
BOOKKEEPING_SQL = re.compile(
    r'UPDATE "wordlists_queuestate"|INSERT INTO "wordlists_exportedrevision"'
    r'|INSERT .*INTO "wordlists_downloadedrow"'
)
# These two routes update the stream's model, which changes no user data.
LEARNING_ROUTES = "next_words", "letters"
LEARNING_SQL = re.compile(
    r'(INSERT INTO|UPDATE|DELETE FROM) "(patterns_(pool|stream)|wordlists_(reviewitem|examplesample))"'
)


@dataclass
class Route:
    pattern: str
    name: str

    @property
    def ranks(self):
        table = next(
            table for prefix, table in routes.ROUTES_BY_PREFIX.items() if self.pattern.startswith(prefix)
        )
        matches = [ranks for ranks, names in table.items() if self.name in names.split()]
        assert matches, f"Say in tests/access/routes.py who may use {self.name} ({self.pattern})."
        return dict(zip(("GET", "POST"), matches[0], strict=True))

    def get_resource_name(self, parameter):
        return routes.PARAMETER_ALIASES.get(parameter, {}).get(self.name, parameter)

    def build_url(self, resources):
        path = PARAMETER_PATTERN.sub(
            lambda match: str(resources[self.get_resource_name(match[1])]), self.pattern
        )
        query = {
            name: resources[resource_name]
            for name, resource_name in routes.QUERIES.get(self.name, {}).items()
        }
        return f"/{path}{'nowhere' * (self.name == 'api_nowhere')}?{urlencode(query)}"


def iter_routes(patterns=None, prefix=""):
    for entry in get_resolver().url_patterns if patterns is None else patterns:
        if isinstance(entry, URLResolver):
            yield from iter_routes(entry.url_patterns, prefix + str(entry.pattern))
        else:
            yield Route(prefix + str(entry.pattern), entry.name)


class Actor:
    def __init__(self, rank, user=None):
        self.rank, self.user = rank, user
        self.client, self.headers, self.own_resources = Client(), {}, {"token_id": 1}
        if user:
            self.client.force_login(user)
            secret = create_token(user, "script")
            authenticate_token(secret)
            self.headers = {"Authorization": f"Bearer {secret}"}
            self.own_resources = {"token_id": ApiToken.objects.get(user=user).pk}

    def send_request(self, method, route, resources):
        """Return the response, and the SQL statements that changed rows. The changes are rolled back."""
        resources, writes = self.own_resources | resources, []

        def record_write(execute, sql, params, many, context):
            result = execute(sql, params, many, context)
            has_changed_rows = sql.startswith("INSERT") or (
                re.match("UPDATE|DELETE", sql) and context["cursor"].rowcount
            )
            if (
                has_changed_rows
                and not BOOKKEEPING_SQL.match(sql)
                and not (route.name in LEARNING_ROUTES and LEARNING_SQL.match(sql))
            ):
                writes.append(sql[:60])
            return result

        client = Client(raise_request_exception=False)
        if route.pattern.startswith("api/projects"):
            client = Client(raise_request_exception=False, headers=self.headers)
        else:
            client.cookies.load({name: cookie.value for name, cookie in self.client.cookies.items()})
        with transaction.atomic(), connection.execute_wrapper(record_write):
            url = route.build_url(resources)
            response = (
                client.get(url)
                if method == "GET"
                else client.post(url, **build_post_arguments(route.name, resources))
            )
            response.body = response.getvalue()
            transaction.set_rollback(True)
        if response.get("Location", "").startswith("/sign-in/?"):
            response.status_code = 401
        return response, writes


def find_access_error(actor, method, route, resources):
    required_rank = route.ranks[method]
    is_read_only = required_rank is READ_ONLY
    required_rank = route.ranks["GET"] if is_read_only else required_rank
    response, writes = actor.send_request(method, route, resources)
    status = response.status_code
    if required_rank is NOBODY:
        expected = {401, 403, 404, 405}
    elif actor.rank >= required_rank:
        expected = {200, 302} if method == "GET" or is_read_only else {200, 202, 302, 400}
    elif actor.rank == ANYONE:
        expected = {401}
    else:
        # A non-member gets 404, as if the project did not exist.
        expected = {404 if actor.rank == SIGNED_IN and "project>" in route.pattern else 403}
    if status not in expected and not (is_read_only and status == 405):
        return f"{status}, not {sorted(expected)}"
    if writes and (method == "GET" or is_read_only or status >= 400):
        return f"wrote {writes}"
    if b'href="/docs/" rel="help"' in response.body and not route.pattern.startswith("docs/"):
        return "has no section in hyphsite/manual/help_links.py"
    return None


def iter_cross_project_leaks(maintainer, route, own_resources, foreign_resources):
    """Request `route` in the maintainer's project with each id in turn taken from another project, and yield
    each leak.
    """
    path_resource_names = {
        route.get_resource_name(parameter) for parameter in PARAMETER_PATTERN.findall(route.pattern)
    }
    swappable = foreign_resources.keys() - {
        "user_id",
        "reset_password",
        "first_maintainer",
        "word",
        "pattern",
    }
    for resource_name in swappable & {*path_resource_names, *routes.QUERIES.get(route.name, {}).values()}:
        for method, required_rank in route.ranks.items():
            # An import into a list that the project lacks creates it.
            if required_rank is not NOBODY and route.name != "import_words":
                response, writes = maintainer.send_request(
                    method, route, own_resources | {resource_name: foreign_resources[resource_name]}
                )
                body = response.body.replace(str(foreign_resources[resource_name]).encode(), b"")
                allowed_statuses = (
                    (302, 404, 405)
                    if resource_name in path_resource_names
                    else (200, 302, 400, 404, 405, 422)
                )
                if writes or response.status_code not in allowed_statuses or b"theirs" in body:
                    yield f"{method} {route.name} with their {resource_name}: {response.status_code} {writes}"


def test_the_access_table_lists_exactly_the_existing_routes():
    assert all(route.ranks for route in iter_routes())
    listed_names = [
        name
        for table in routes.ROUTES_BY_PREFIX.values()
        for names in table.values()
        for name in names.split()
    ]
    assert sorted(listed_names) == sorted(route.name for route in iter_routes())


@pytest.mark.slow
def test_each_role_has_exactly_its_permissions(db):
    (project, own_resources), (other_project, foreign_resources) = (
        make_populated_project("ours", rounds=1),
        make_populated_project("theirs", rounds=2),
    )
    own_resources |= CONSTANTS | {"project": project.slug}
    actors = {
        "stranger": Actor(ANYONE),
        "outsider": Actor(SIGNED_IN, make_member(other_project, Role.MAINTAINER, "outsider")),
        "viewer": Actor(VIEWER, make_member(project, Role.VIEWER)),
        "linguist": Actor(LINGUIST, make_member(project, Role.LINGUIST)),
        "maintainer": Actor(MAINTAINER, make_member(project, Role.MAINTAINER)),
        "owner": Actor(OWNER, User.objects.create_superuser("owner")),
    }
    # Linguists may cancel and undo only their own work.
    linguist, maintainer = actors["linguist"].user, actors["maintainer"]
    Job.objects.filter(pk=own_resources["job_id"]).update(user=linguist)
    project.changes.filter(pk=own_resources["change_id"]).update(author=linguist, kind="decision")
    count_open_items(project)

    errors = []
    for route in iter_routes():
        errors += [
            f"{method} {route.name} as {actor_name}: {error}"
            for method in route.ranks
            for actor_name, actor in actors.items()
            if (error := find_access_error(actor, method, route, own_resources))
        ]
        errors += iter_cross_project_leaks(maintainer, route, own_resources, foreign_resources)
        if route.name == "revoke_token":
            assert (
                maintainer.send_request("POST", route, own_resources | actors["owner"].own_resources)[1] == []
            )

    def find_accessible_routes(actor, predicate):
        return [
            f"{route.name} is open"
            for route in filter(predicate, iter_routes())
            if actor.send_request("GET", route, own_resources)[0].status_code not in (404, 405)
        ]

    project.publishes_releases = False
    project.save()
    errors += find_accessible_routes(actors["stranger"], lambda route: route.pattern.startswith("releases/"))
    project.publishes_releases = True
    project.save()
    soft_delete(project, project.name)
    errors += find_accessible_routes(maintainer, lambda route: "project>" in route.pattern)
    assert not errors, "\n".join(errors)
