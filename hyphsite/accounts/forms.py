"""Forms for signing in, creating an account and creating an API token."""

import regex
from django import forms
from django.contrib.auth.forms import AuthenticationForm, SetPasswordMixin, UsernameField
from django.contrib.auth.models import User
from django.utils.translation import gettext_lazy as _

from hyphsite.accounts.users import find_user, validate_username
from hyphsite.forms import catch_input_errors

PASSWORD_HELP = _("At least 8 characters, and not a common password.")


class SignInForm(AuthenticationForm):
    """A sign-in form that ignores the case of the username."""

    error_messages = {**AuthenticationForm.error_messages, "invalid_login": _("Wrong username or password.")}

    def clean_username(self) -> str:
        """Return the stored form of the username.

        Names are unique in any case, and phones capitalise the first letter.
        """
        username: str = self.cleaned_data["username"]
        return user.username if (user := find_user(username)) else username


class NewAccountForm(SetPasswordMixin, forms.Form):  # type: ignore[type-arg]
    """Creates an account. Django's own form rejects combining marks, and so most names in Indic scripts."""

    username = UsernameField(
        label=_("Username"),
        max_length=150,
        help_text=_("Shown beside your changes. Letters, digits and @.+-_ only."),
        widget=forms.TextInput({"autofocus": True}),
    )
    password1, password2 = SetPasswordMixin.create_password_fields()
    password1.help_text, password2.help_text = PASSWORD_HELP, ""

    def clean_username(self) -> str:
        name: str = self.cleaned_data["username"]
        if not regex.fullmatch(r"([\p{L}\p{N}]\p{M}*|[@.+_-])+", name):
            raise forms.ValidationError(_("Use only letters, digits and @.+-_ in a username."))
        with catch_input_errors(self, "username"):
            validate_username(name)
        return name

    def clean(self) -> None:
        self.user = User(username=self.cleaned_data.get("username", ""))
        self.validate_passwords()
        self.validate_password_for_user(self.user)


class TokenForm(forms.Form):
    """Asks for the name of a new API token."""

    name = forms.CharField(label=_("Name for a new token"), max_length=100)
