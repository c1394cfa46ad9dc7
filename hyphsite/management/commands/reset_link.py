from argparse import ArgumentParser
from typing import Any

from django.contrib.auth.models import User
from django.urls import reverse

from hyphsite.accounts import links
from hyphsite.accounts.models import LinkPurpose
from hyphsite.accounts.users import find_user
from hyphsite.errors import InputError
from hyphsite.management.base import DatabaseCommand
from hyphsite.server.site_url import get_site_url


class Command(DatabaseCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username")

    def handle(self, username: str, **options: Any) -> None:
        user = find_user(username)
        if user and not user.is_active:
            raise InputError(f"The account “{user}” is suspended. A site maintainer can reinstate it.")
        if user is None:
            maintainers = User.objects.filter(is_active=True, is_superuser=True)
            names = ", ".join(maintainers.values_list("username", flat=True)) or "none"
            raise InputError(f"There is no account “{username}”. Site maintainers: {names}.")
        path = reverse("reset_password", args=[links.create_link(LinkPurpose.RESET, user=user)])
        self.stdout.write(get_site_url() + path)
