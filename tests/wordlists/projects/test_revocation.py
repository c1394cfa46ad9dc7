"""A link that has become invalid never becomes valid again."""

import pytest
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.test import Client

from hyphsite.accounts.links import create_link
from hyphsite.accounts.models import Link, LinkPurpose
from hyphsite.accounts.users import issue_reset_link, set_user_flags
from tests.factories import make_member, make_project
from tests.html_forms import find_secret
from wordlists.models import Role
from wordlists.projects.lists import restore_deleted, soft_delete
from wordlists.projects.members import add_member, change_role, issue_link

NEW_PASSWORD = {"new_password1": "discretionary", "new_password2": "discretionary"}


@pytest.fixture
def maintainer(project):
    return make_member(project, Role.MAINTAINER)


def sign_in(user):
    client = Client()
    client.force_login(user)
    return client


def issue_links(issuer, member):
    """Return the URLs of an invitation to `czech` and of a password link for `member`, from `issuer`."""
    client, member_id = sign_in(issuer), member.memberships.get(project__slug="czech").pk
    return [
        find_secret(client.post("/p/czech/members/", {"role": Role.MAINTAINER}, follow=True)),
        find_secret(client.post(f"/p/czech/members/{member_id}/", {"action": "reset"}, follow=True)),
    ]


def get_statuses(urls):
    return [Client().get(url).status_code for url in urls]


@pytest.mark.slow
@pytest.mark.parametrize("role", [Role.LINGUIST, None])
def test_regaining_the_role_restores_no_link(project, maintainer, linguist, superuser, role):
    urls, other_urls = issue_links(maintainer, linguist), issue_links(superuser, linguist)
    assert get_statuses(urls) == [200, 200]
    change_role(maintainer.memberships.get(), role, superuser)
    add_member(project, maintainer, Role.MAINTAINER)
    assert get_statuses(urls) == [404, 404]
    assert get_statuses(other_urls + issue_links(maintainer, linguist)) == [200] * 4


@pytest.mark.parametrize(("role", "expected_status"), [(Role.VIEWER, 404), (Role.MAINTAINER, 200)])
def test_a_demoted_site_maintainer_keeps_only_the_links_of_her_role(
    project, linguist, superuser, role, expected_status
):
    issuer = User.objects.create_superuser("issuer")
    add_member(project, issuer, role)
    site_url = find_secret(sign_in(issuer).post(f"/people/{linguist.pk}/", {"action": "reset"}, follow=True))
    urls = issue_links(issuer, linguist)
    set_user_flags(issuer, superuser, is_superuser=False)
    set_user_flags(issuer, superuser, is_superuser=True)
    assert get_statuses([site_url, *urls]) == [404, expected_status, expected_status]


@pytest.mark.parametrize("change", ["left", "joined elsewhere", "promoted", "issuer demoted elsewhere"])
def test_a_password_link_stays_revoked_after_a_temporary_change(
    project, maintainer, linguist, superuser, change
):
    slovak = make_project("Slovak")
    if change == "issuer demoted elsewhere":
        add_member(slovak, maintainer, Role.MAINTAINER)
        add_member(slovak, linguist, Role.VIEWER)
    urls = issue_links(maintainer, linguist)
    if change == "left":
        change_role(linguist.memberships.get(), None, superuser)
        add_member(project, linguist, Role.LINGUIST)
    elif change == "joined elsewhere":
        add_member(slovak, linguist, Role.VIEWER)
        change_role(slovak.memberships.get(), None, superuser)
    elif change == "promoted":
        set_user_flags(linguist, superuser, is_superuser=True)
        set_user_flags(linguist, superuser, is_superuser=False)
    else:
        change_role(slovak.memberships.get(user=maintainer), Role.VIEWER, superuser)
        add_member(slovak, maintainer, Role.MAINTAINER)
    assert get_statuses(urls) == [200, 404]


def test_a_rejected_demotion_revokes_nothing(maintainer, linguist):
    urls = issue_links(maintainer, linguist)
    sign_in(maintainer).post(f"/p/czech/members/{maintainer.memberships.get().pk}/", {"role": Role.VIEWER})
    assert get_statuses(urls) == [200, 200]


def test_restoring_a_project_restores_no_link(project, maintainer, linguist):
    urls = issue_links(maintainer, linguist)
    soft_delete(project, project.name)
    restore_deleted(project)
    assert get_statuses(urls) == [404, 404]


@pytest.mark.slow
@pytest.mark.parametrize("method", ["reset", "change"])
def test_a_new_password_revokes_the_links_that_the_account_issued(maintainer, linguist, superuser, method):
    maintainer.set_password("old")
    maintainer.save()
    urls, other_urls = issue_links(maintainer, linguist), issue_links(superuser, linguist)
    if method == "reset":
        Client().post(f"/reset/{create_link(LinkPurpose.RESET, user=maintainer)}/", NEW_PASSWORD)
    else:
        sign_in(maintainer).post("/account/password/", {"old_password": "old", **NEW_PASSWORD})
    assert get_statuses(urls + other_urls) == [404, 404, 200, 200]


def test_a_request_that_began_before_the_demotion_issues_no_link(project, linguist, superuser):
    stale_issuer = User.objects.create_superuser("issuer")
    set_user_flags(stale_issuer, superuser, is_superuser=False)
    with pytest.raises(PermissionDenied):
        issue_link(project, LinkPurpose.INVITATION, stale_issuer, role="viewer")
    with pytest.raises(PermissionDenied):
        issue_reset_link(linguist, stale_issuer)
    assert not Link.objects.exists()
