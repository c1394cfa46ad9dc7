"""Views for sign-in, the user's own account, one-time links and the list of all accounts."""

from collections.abc import Callable
from typing import Any, cast

from axes.utils import reset as reset_lockout
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import authenticate, login, update_session_auth_hash
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import AuthenticationForm, PasswordChangeForm, SetPasswordForm
from django.contrib.auth.models import User
from django.contrib.auth.views import LoginView
from django.core.exceptions import BadRequest, PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from hyphsite.accounts import links
from hyphsite.accounts.device_cookies import set_device_cookie
from hyphsite.accounts.forms import PASSWORD_HELP, NewAccountForm, SignInForm, TokenForm
from hyphsite.accounts.models import ApiToken, Link, LinkPurpose, create_token
from hyphsite.accounts.users import (
    find_user,
    issue_reset_link,
    lock_accounts,
    set_user_flags,
    validate_username,
)
from hyphsite.errors import InputError
from hyphsite.forms import catch_input_errors, render_confirmation

USER_ACTIONS = {
    "promote": ({"is_superuser": True}, gettext_lazy("%s is now a site maintainer.")),
    "demote": (
        {"is_superuser": False},
        gettext_lazy("%s is no longer a site maintainer. Their roles in projects stay."),
    ),
    "suspend": ({"is_active": False}, gettext_lazy("%s is suspended.")),
    "reinstate": ({"is_active": True}, gettext_lazy("%s can sign in again.")),
}


class SignInView(LoginView):
    """The sign-in page."""

    template_name = "accounts/sign_in.html"
    form_class = SignInForm

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(**kwargs, new_site=not links.has_site_maintainer())

    def form_valid(self, form: AuthenticationForm) -> HttpResponse:
        return set_device_cookie(super().form_valid(form), form.get_user())


@never_cache
def account(request: HttpRequest) -> HttpResponse:
    """Show the user's API tokens, and create one on POST."""
    user = cast(User, request.user)
    form = TokenForm(request.POST or None)
    if form.is_valid():
        secret = create_token(user, form.cleaned_data["name"])
        show_secret(request, _("Copy your new token now. It is not shown again."), secret)
        return redirect("account")
    context = {"form": form, "tokens": ApiToken.objects.filter(user=user).order_by("pk")}
    return render(request, "accounts/account.html", context)


@require_POST
def revoke_token(request: HttpRequest, token_id: int) -> HttpResponse:
    """Delete the user's API token `token_id`."""
    if token := ApiToken.objects.filter(pk=token_id, user=cast(User, request.user)).first():
        token.delete()
        messages.success(request, _("The token “%s” no longer works.") % token.name)
    else:
        messages.info(request, _("You have no such token. It may have been revoked already."))
    return redirect("account")


def change_password(request: HttpRequest) -> HttpResponse:
    """Change the user's password, which ends their other sessions and revokes their unused links."""
    user = cast(User, request.user)
    form = PasswordChangeForm(user, request.POST or None)
    form.fields["new_password1"].help_text = PASSWORD_HELP
    if not form.is_valid():
        return render(request, "accounts/password.html", {"form": form})
    form.save(commit=False)
    with lock_accounts():
        user.save(update_fields=["password"])
        links.revoke_links(user)
    update_session_auth_hash(request, user)
    messages.success(request, _("Your password is changed, and your other sessions are signed out."))
    return set_device_cookie(redirect("account"), user)


@login_not_required
@never_cache
def first_maintainer(request: HttpRequest, secret: str) -> HttpResponse:
    """Create the first site maintainer, through the one-time link with `secret`."""
    link = links.find_site_link(LinkPurpose.FIRST, secret)
    if link is None or links.has_site_maintainer():
        return handle_expired_link(request)

    def promote_user(user: User) -> None:
        user.is_superuser = True
        user.save()
        Link.objects.filter(purpose=LinkPurpose.FIRST, used_by=None).delete()

    return sign_up(request, link, promote_user, _("Create the first maintainer"))


@login_not_required
@never_cache
def reset_password(request: HttpRequest, secret: str) -> HttpResponse:
    """Set a new password through the link with `secret`, unless its issuer has been demoted."""
    link = links.find_site_link(LinkPurpose.RESET, secret)
    if link is None or (link.issuer and not link.issuer.is_superuser):
        return handle_expired_link(request)
    return choose_password(request, link)


def sign_up(
    request: HttpRequest, link: Link, grant: Callable[[User], None], heading: str, next_url: str = ""
) -> HttpResponse:
    """Show the sign-up form for `link`.

    On a valid POST, create the account, pass it to `grant` and sign it in.
    """
    form = NewAccountForm(request.POST or None)
    if form.is_valid():
        user = form.set_password_and_save(form.user, commit=False)
        with catch_input_errors(form, "username"), lock_accounts():
            validate_username(user.username)
            user.save()
            if not links.consume_link(link, user):
                raise InputError(_("The link no longer works."))
            grant(user)
        if not form.errors:
            return sign_in_and_redirect(request, user, next_url)
    # Another request, such as the first half of a double click, may have used the link meanwhile.
    if not links.filter_valid_links(LinkPurpose(link.purpose)).filter(pk=link.pk).exists():
        return handle_expired_link(request)
    context = {"form": form, "heading": heading, "invited": link.purpose == LinkPurpose.INVITATION}
    return render(request, "accounts/sign_up.html", context)


def choose_password(request: HttpRequest, link: Link) -> HttpResponse:
    """Show the password form for the reset `link`. On a valid POST, set the password and sign the user in."""
    assert link.user is not None
    form = SetPasswordForm(link.user, request.POST or None)
    form.fields["new_password1"].help_text = PASSWORD_HELP
    if not form.is_valid():
        return render(request, "accounts/reset.html", {"form": form, "account": link.user})
    user = form.save(commit=False)
    with lock_accounts():
        if is_consumed := links.consume_link(link, user):
            user.save(update_fields=["password"])
            # Revoke all access that the old password gave. Sessions end with the password.
            links.revoke_links(user)
            ApiToken.objects.filter(user=user).delete()
    if not is_consumed:
        return handle_expired_link(request)
    reset_lockout(username=user.username)
    messages.success(request, _("Your password is set."))
    return sign_in_and_redirect(request, user)


def sign_in_and_redirect(request: HttpRequest, user: User, next_url: str = "") -> HttpResponse:
    """Sign `user` in, and redirect to `next_url` or to the projects."""
    login(request, user, "django.contrib.auth.backends.ModelBackend")
    return set_device_cookie(redirect(next_url or settings.LOGIN_REDIRECT_URL), user)


def handle_expired_link(request: HttpRequest) -> HttpResponse:
    """Respond to a link that is no longer valid.

    The user who has just used it, and repeats the request, is signed in.
    """
    assert request.resolver_match
    if user := links.find_link_consumer(request.resolver_match.kwargs["secret"]):
        if request.user == user:
            messages.info(request, _("You have already used that link, and are signed in."))
            return redirect(settings.LOGIN_REDIRECT_URL)
        # The response to the first request was lost. This is a sign-in, with the same rate limit.
        password = request.POST.get("password1") or request.POST.get("new_password1")
        is_same_user = find_user(request.POST.get("username", user.username).strip()) == user
        if password and is_same_user and authenticate(request, username=user.username, password=password):
            return sign_in_and_redirect(request, user)
    return render(request, "accounts/expired.html", status=404)


def show_secret(request: HttpRequest, description: str, secret: str) -> None:
    """Show `description` and `secret` once, on the next page, so that a reload creates no second secret."""
    messages.success(request, description)
    messages.success(request, secret, extra_tags="secret")


def show_link(request: HttpRequest, purpose: LinkPurpose, path: str, heading: str) -> None:
    """Show the absolute URL of the one-time link at `path` on the next page, with its lifetime."""
    description = ngettext(
        "%(heading)s. Send it privately. It works once, within a day, and is not shown again.",
        "%(heading)s. Send it privately. It works once, within %(days)d days, and is not shown again.",
        days := links.LIFETIME_BY_PURPOSE[purpose].days,
    )
    url = settings.SITE_URL + path if settings.SITE_URL else request.build_absolute_uri(path)
    show_secret(request, description % {"heading": heading, "days": days}, url)


def require_site_maintainer(request: HttpRequest) -> None:
    """Raise PermissionDenied unless the user is a site maintainer."""
    if not request.user.is_superuser:
        raise PermissionDenied


@require_safe
@never_cache
def user_list(request: HttpRequest) -> HttpResponse:
    """List all accounts, for a site maintainer."""
    require_site_maintainer(request)
    return render(
        request, "accounts/people.html", {"people": User.objects.order_by("-is_active", "username")}
    )


@require_POST
def change_user(request: HttpRequest, user_id: int) -> HttpResponse:
    """Apply the posted action to the user `user_id`: one of USER_ACTIONS, or "reset" for a password link."""
    require_site_maintainer(request)
    # Exclude the current user, so that the site always keeps a maintainer.
    user = get_object_or_404(User.objects.exclude(username=request.user.get_username()), pk=user_id)
    action = request.POST.get("action", "")
    if action == "suspend" and "confirmed" not in request.POST:
        effect = _("This ends the account’s sessions, API tokens and invitations for good. Its work stays.")
        return render_confirmation(request, _("Suspend %s?") % user, effect, _("Suspend"), reverse("people"))
    if action in USER_ACTIONS:
        flags, success_message = USER_ACTIONS[action]
        set_user_flags(user, cast(User, request.user), **flags)
        messages.success(request, success_message % user)
    elif action != "reset":
        raise BadRequest
    elif user.is_active:
        path = reverse("reset_password", args=[issue_reset_link(user, cast(User, request.user))])
        show_link(request, LinkPurpose.RESET, path, _("Password link for %s") % user)
    else:
        messages.error(request, _("%s is suspended. Reinstate the account first.") % user)
    return redirect("people")
