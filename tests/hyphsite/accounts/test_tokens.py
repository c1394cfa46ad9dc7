from hyphsite.accounts.models import ApiToken, authenticate_token, create_token
from tests.html_forms import find_secret


def test_a_token_is_shown_once_and_works_until_revoked(client, superuser):
    client.force_login(superuser)
    secret = find_secret(client.post("/account/", {"name": "nightly export"}, follow=True))
    assert authenticate_token(secret) == superuser
    assert authenticate_token(secret[:-1]) is None
    assert secret not in client.get("/account/").text + str(ApiToken.objects.values().get())
    client.post(f"/account/tokens/{ApiToken.objects.get().pk}/revoke/")
    assert authenticate_token(secret) is None


def test_nobody_else_can_revoke_it(client, superuser, django_user_model):
    secret = create_token(superuser, "script")
    client.force_login(django_user_model.objects.create_user("linguist"))
    assert (
        "no such token"
        in client.post(f"/account/tokens/{ApiToken.objects.get().pk}/revoke/", follow=True).text
    )
    assert authenticate_token(secret) == superuser
