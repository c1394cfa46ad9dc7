"""The app's configuration."""

from django.apps import AppConfig


class WordlistsConfig(AppConfig):
    """Connects the app's signal receivers."""

    name = "wordlists"

    def ready(self) -> None:
        # These modules import models, which are not loaded when this one is.
        from hyphsite.accounts.users import site_role_changed
        from wordlists.projects.members import revoke_unauthorized_links

        site_role_changed.connect(revoke_unauthorized_links)
