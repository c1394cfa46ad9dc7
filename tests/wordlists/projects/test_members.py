import pytest
from django.contrib.auth import get_user
from django.contrib.auth.models import User
from django.test import Client

from hyphsite.accounts.models import Link
from tests.html_forms import find_secret, parse_form_fields
from wordlists.models import Project, Role
from wordlists.projects.members import add_member

NEW_ACCOUNT = {"username": "newcomer", "password1": "discretionary", "password2": "discretionary"}
NEW_PASSWORD = {"new_password1": "discretionary", "new_password2": "discretionary"}


@pytest.fixture
def czech(db, client):
    project = Project.objects.create(slug="cs", name="Czech")
    for role in Role:
        add_member(project, User.objects.create_user(role.name.lower()), role)
    client.force_login(get_user_by_name("maintainer"))
    return project


@pytest.fixture
def slovak(db):
    return Project.objects.create(slug="sk", name="Slovak")


def get_user_by_name(name):
    return User.objects.get(username=name)


def create_invitation(client, role=Role.LINGUIST):
    return find_secret(client.post("/p/cs/members/", {"role": role}, follow=True))


def post_member_change(client, name, **data):
    return client.post(
        f"/p/cs/members/{get_user_by_name(name).memberships.get(project__slug='cs').pk}/", data, follow=True
    )


def test_an_invitation_makes_one_account_with_that_role(client, czech):
    url, newcomer = create_invitation(client), Client()
    newcomer.post(url, NEW_ACCOUNT)
    assert czech.get_role(get_user(newcomer)) == Role.LINGUIST
    assert Client().post(url, {**NEW_ACCOUNT, "username": "second"}).status_code == 404


def test_an_invitation_leads_a_newcomer_into_the_project(client, czech):
    assert Client().post(create_invitation(client), NEW_ACCOUNT).url == czech.get_absolute_url()


@pytest.mark.parametrize(("name", "role"), [("viewer", Role.LINGUIST), ("maintainer", Role.MAINTAINER)])
def test_an_invitation_only_ever_raises_an_existing_members_role(client, czech, name, role):
    url = create_invitation(client)
    client.force_login(get_user_by_name(name))
    client.get(url)
    assert Link.objects.exists()
    client.post(url)
    assert czech.get_role(get_user_by_name(name)) == role


def test_an_invitation_opens_no_other_project(client, czech, slovak):
    add_member(slovak, get_user_by_name("maintainer"), Role.MAINTAINER)
    assert Client().post(create_invitation(client).replace("/cs/", "/sk/"), NEW_ACCOUNT).status_code == 404


def test_an_invitation_can_be_withdrawn_and_ends_with_its_issuers_role(client, czech):
    first, second = create_invitation(client), create_invitation(client)
    client.post(f"/p/cs/invitations/{Link.objects.earliest('pk').pk}/withdraw/")
    assert (Client().get(first).status_code, Client().get(second).status_code) == (404, 200)
    czech.memberships.update(role=Role.LINGUIST)
    assert Client().get(second).status_code == 404
    assert client.post("/p/cs/members/", {"role": Role.MAINTAINER}).status_code == 403


def test_reloading_the_page_of_a_new_invitation_makes_no_other(client, czech):
    page = client.post("/p/cs/members/", {"role": Role.VIEWER}, follow=True)
    assert page.request["REQUEST_METHOD"] == "GET"
    assert find_secret(page) in page.text
    assert find_secret(client.get(page.request["PATH_INFO"])) is None
    assert Link.objects.count() == 1


def test_withdrawing_says_what_became_of_the_invitation(client, czech):
    def withdraw_link(link):
        return client.post(f"/p/cs/invitations/{link.pk}/withdraw/", follow=True).text

    url, _other = create_invitation(client), create_invitation(client)
    used, unused = Link.objects.order_by("pk")
    Client().post(url, NEW_ACCOUNT)
    assert "Too late: newcomer has already joined" in withdraw_link(used)
    assert "is withdrawn" in withdraw_link(unused)
    assert "no longer open" in withdraw_link(unused)


@pytest.mark.parametrize("end", ["used", "demoted", "removed", "suspended"])
def test_only_invitations_that_work_are_listed(client, czech, superuser, end):
    url, issuer = create_invitation(client), get_user_by_name("maintainer")
    client.force_login(superuser)
    assert "Open invitations" in client.get("/p/cs/members/").text
    {
        "used": lambda: Client().post(url, NEW_ACCOUNT),
        "demoted": lambda: post_member_change(client, "maintainer", role=Role.VIEWER),
        "removed": lambda: post_member_change(client, "maintainer", action="remove", confirmed=""),
        "suspended": lambda: client.post(f"/people/{issuer.pk}/", {"action": "suspend", "confirmed": ""}),
    }[end]()
    assert Client().get(url).status_code == 404
    assert "Open invitations" not in client.get("/p/cs/members/").text


def test_an_invitation_that_would_give_a_member_nothing_stays_open(client, czech):
    url = create_invitation(client)
    assert "already a maintainer" in client.post(url).text
    assert Client().get(url).status_code == 200


def test_a_page_opened_earlier_does_not_undo_a_colleagues_change_of_role(client, czech):
    stale_fields, linguist = (
        parse_form_fields(client.get("/p/cs/members/"), "initial-role", 1),
        get_user_by_name("linguist"),
    )
    post_member_change(client, "linguist", role=Role.VIEWER)
    assert "linguist is a viewer" in post_member_change(client, "linguist", **stale_fields).text
    assert (
        "meanwhile" in post_member_change(client, "linguist", **stale_fields | {"role": Role.MAINTAINER}).text
    )
    assert czech.get_role(linguist) == Role.VIEWER
    url = f"/p/cs/members/{linguist.memberships.get().pk}/"
    post_member_change(client, "linguist", action="remove", confirmed="")
    assert "no longer a member" in client.post(url, stale_fields, follow=True).text
    assert czech.get_role(linguist) is None


def test_roles_change_but_the_last_maintainer_stays(client, czech):
    assert "Remove viewer from Czech?" in post_member_change(client, "viewer", action="remove").text
    assert czech.get_role(get_user_by_name("viewer"))
    post_member_change(client, "viewer", action="remove", confirmed="")
    post_member_change(client, "maintainer", role=Role.VIEWER)
    post_member_change(client, "maintainer", action="remove", confirmed="")
    assert post_member_change(client, "linguist", role=9).status_code == 400
    assert [czech.get_role(get_user_by_name(name)) for name in ("viewer", "maintainer")] == [
        None,
        Role.MAINTAINER,
    ]
    post_member_change(client, "linguist", role=Role.MAINTAINER)
    post_member_change(client, "maintainer", action="remove", confirmed="")
    assert [czech.get_role(get_user_by_name(name)) for name in ("linguist", "maintainer")] == [
        Role.MAINTAINER,
        None,
    ]


def test_a_maintainer_can_reset_a_members_password(client, czech):
    Client().post(find_secret(post_member_change(client, "linguist", action="reset")), NEW_PASSWORD)
    assert get_user_by_name("linguist").check_password("discretionary")


@pytest.mark.parametrize("scope", ["project", "site"])
def test_a_maintainer_cannot_reset_the_password_of_a_member_with_other_rights(client, czech, slovak, scope):
    url = find_secret(post_member_change(client, "linguist", action="reset"))
    if scope == "project":
        add_member(slovak, get_user_by_name("linguist"), Role.VIEWER)
    else:
        User.objects.filter(username="linguist").update(is_superuser=True)
    assert post_member_change(client, "linguist", action="reset").status_code == 403
    for reset_url in url, url.replace("/p/cs/", "/"):
        assert Client().post(reset_url, NEW_PASSWORD).status_code == 404
    assert not get_user_by_name("linguist").check_password("discretionary")


@pytest.mark.parametrize(
    "fields", [{"role": Role.VIEWER}, {"action": "remove"}, {"action": "remove", "confirmed": ""}]
)
def test_a_site_maintainer_is_said_to_keep_every_right(client, czech, superuser, fields):
    add_member(czech, superuser, Role.MAINTAINER)
    text = post_member_change(client, "owner", **fields).text
    assert "owner is a site maintainer, and keeps every right" in text
    assert not any(claim in text for claim in ("no longer a member", "owner is a viewer", "new invitation"))
    assert "with any role or none: owner." in client.get("/p/cs/members/").text


def test_a_site_maintainer_does_not_consume_an_invitation(client, czech, superuser):
    url = create_invitation(client)
    client.force_login(superuser)
    assert "already a maintainer" in client.post(url).text
    assert Client().get(url).status_code == 200
