from playwright.sync_api import expect

from hyphsite.accounts.links import create_first_maintainer_link
from tests.factories import make_list, make_member, review_words
from wordlists.models import Project


def double_click(page, button):
    """Double-click `button` on a slow network, so that the second click precedes the first response."""
    network = page.context.new_cdp_session(page)
    conditions = {"offline": False, "latency": 500, "downloadThroughput": -1, "uploadThroughput": -1}
    network.send("Network.enable")
    network.send("Network.emulateNetworkConditions", conditions)
    with page.expect_navigation():
        page.get_by_role("button", name=button).dblclick(delay=100, no_wait_after=True)
    network.detach()


def create_account(page, name):
    page.get_by_label("Username").fill(name)
    page.locator("[name=password1]").fill("discretionary")
    page.locator("[name=password2]").fill("discretionary")
    double_click(page, "Create the account")


def test_the_first_maintainer_invites_a_linguist(open_page, check_accessibility):
    project = Project.objects.create(slug="cs", name="Czech")
    maintainer = open_page(permissions=["clipboard-read", "clipboard-write"])
    maintainer.goto(create_first_maintainer_link())
    check_accessibility(maintainer)
    create_account(maintainer, "maintainer")
    maintainer.goto("/p/cs/members/")
    double_click(maintainer, "Create an invitation")
    maintainer.get_by_role("button", name="Copy").click()
    expect(maintainer.get_by_role("button", name="Copied")).to_be_visible()
    check_accessibility(maintainer)
    maintainer.reload()
    expect(maintainer.get_by_role("button", name="Withdraw")).to_have_count(1)

    linguist = open_page()
    linguist.goto(maintainer.evaluate("navigator.clipboard.readText()"))
    create_account(linguist, "linguist")
    expect(linguist.get_by_role("button", name="Sign out")).to_be_visible()
    assert project.memberships.get().get_role_display() == "linguist"

    for path in "/p/cs/members/", "/people/", "/account/", "/account/password/", "/sign-in/":
        maintainer.goto(path)
        check_accessibility(maintainer)


def test_on_a_phone_a_long_name_pushes_nothing_off_the_screen(
    open_page, superuser, project, check_accessibility
):
    make_list(project, "ko-lo")
    review_words(project, make_member(project, name="m" * 150), "kol-o")
    page = open_page(superuser, viewport={"width": 360, "height": 640})
    count_overflowing = (
        "controls => controls.filter(control => control.getBoundingClientRect().right > 360).length"
    )
    decision_url = f"/p/czech/activity/{project.changes.latest('pk').pk}/"
    for path in "/people/", "/p/czech/activity/", decision_url, "/p/czech/members/":
        page.goto(path)
        assert page.locator("main :is(button, a, select, time)").evaluate_all(count_overflowing) == 0, path
        assert page.evaluate("document.documentElement.scrollWidth") == 360, path
        check_accessibility(page)
    page.get_by_role("button", name="Remove").click()
    check_accessibility(page)
    assert project.memberships.exists()
    page.get_by_role("button", name="Remove").click()
    expect(page.get_by_text("is no longer a member")).to_be_visible()
