"""Deletes the unused one-time links that earlier releases only disabled, and could make valid again."""

from typing import Any

from django.db import migrations

MAINTAINER = 3


def is_authorized(link: Any, apps: Any) -> bool:
    """Return whether the issuer of `link` has the right to issue it now. `apps` has the historical models."""
    issuer, user = link.issuer, link.user
    if any(account and not account.is_active for account in (issuer, user)):
        return False
    if not link.scope:
        return issuer is None or issuer.is_superuser
    project_id = int(link.scope.removeprefix("project:"))
    projects = apps.get_model("wordlists", "Project").objects.using(link._state.db)
    if issuer is None or not projects.filter(pk=project_id, deleted_at=None).exists():
        return False
    memberships = apps.get_model("wordlists", "Membership").objects.using(link._state.db)
    maintained_ids = set(memberships.filter(user=issuer, role=MAINTAINER).values_list("project", flat=True))
    if not issuer.is_superuser and project_id not in maintained_ids:
        return False
    if user is None:
        return True
    if user.is_superuser:
        return bool(issuer.is_superuser)
    joined_ids = set(memberships.filter(user=user).values_list("project", flat=True))
    return project_id in joined_ids and (issuer.is_superuser or joined_ids <= maintained_ids)


def revoke_links(apps: Any, schema_editor: Any) -> None:
    """Delete the unused links that are not authorized, or that predate a used reset link of their issuer."""
    links = apps.get_model("accounts", "Link").objects.using(schema_editor.connection.alias)
    for reset_link in links.filter(purpose="reset").exclude(used_by=None):
        links.filter(issuer=reset_link.user_id, used_by=None, pk__lt=reset_link.pk).delete()
    for link in links.filter(used_by=None).select_related("issuer", "user"):
        if not is_authorized(link, apps):
            link.delete()


class Migration(migrations.Migration):
    dependencies = [("wordlists", "0020_pending_import_keys"), ("accounts", "0003_api_token")]

    operations = [migrations.RunPython(revoke_links, migrations.RunPython.noop)]
