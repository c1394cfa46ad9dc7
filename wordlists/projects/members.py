"""A project's memberships, and the links that its maintainers issue.

Every change of rights deletes the links that it invalidates, so that no later change makes them valid again.
"""

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from hyphsite.accounts import links
from hyphsite.accounts.models import Link, LinkPurpose, hash_secret
from hyphsite.accounts.users import lock_accounts
from hyphsite.errors import InputError
from wordlists.models import Membership, Project, Role


def add_member(project: Project, user: User, role: Role) -> None:
    """Make `user` a member with `role`. An existing higher role is kept."""
    with lock_accounts():
        Membership.objects.get_or_create(project=project, user=user, defaults={"role": role})
        project.memberships.filter(user=user, role__lt=role).update(role=role)
        revoke_unauthorized_links(user)


def change_role(membership: Membership, role: Role | None, actor: User) -> None:
    """Change a member's `role` or, with None, remove the member. Their changes stay in the history.

    Raise InputError if no active maintainer would remain, unless `actor` is a superuser.
    """
    memberships = membership.project.memberships
    with lock_accounts():
        if role is None:
            memberships.filter(pk=membership.pk).delete()
        else:
            memberships.filter(pk=membership.pk).update(role=role)
        maintainers = memberships.filter(role=Role.MAINTAINER, user__is_active=True)
        if not actor.is_superuser and not maintainers.exists():
            raise InputError(_("You are the only maintainer. Make someone else a maintainer first."))
        revoke_unauthorized_links(membership.user)


def issue_link(project: Project, purpose: LinkPurpose, issuer: User, **fields: object) -> str:
    """Create a link of `project` for `purpose`, with the Link's other `fields`, and return its secret.

    Raise PermissionDenied if `issuer` lacks the right, which may have changed since the request began.
    """
    with lock_accounts():
        secret = links.create_link(purpose, issuer=issuer, scope=project.scope, **fields)
        if not is_link_authorized(Link.objects.get(digest=hash_secret(secret))):
            raise PermissionDenied
    return secret


def is_link_authorized(link: Link) -> bool:
    """Return whether the issuer of `link`, which belongs to a project, has the right to issue it now."""
    project = Project.objects.exclude_deleted().filter_scope(link.scope).first()
    if not (project and link.issuer and link.issuer.is_active):
        return False
    if project.get_role(link.issuer) != Role.MAINTAINER:
        return False
    return not link.user or (bool(project.get_role(link.user)) and can_reset_password(link.issuer, link.user))


def revoke_unauthorized_links(user: User, **_signal_arguments: object) -> None:
    """Delete the unused project links, issued by or for `user`, that are no longer authorized.

    Call it inside `lock_accounts`, after the rights of `user` change. It also receives `site_role_changed`.
    """
    unused_links = Link.objects.filter(Q(issuer=user) | Q(user=user), used_by=None).exclude(scope="")
    for link in unused_links.select_related("issuer", "user"):
        if not is_link_authorized(link):
            link.delete()


def revoke_project_links(project: Project) -> None:
    """Delete the unused links of `project`."""
    Link.objects.filter(scope=project.scope, used_by=None).delete()


def find_valid_links(project: Project, purpose: LinkPurpose) -> QuerySet[Link]:
    """Return the project's valid links for `purpose`. Their issuer must still be a maintainer."""
    maintainers = project.memberships.filter(role=Role.MAINTAINER).values("user")
    project_links = links.filter_valid_links(purpose).filter(scope=project.scope).order_by("pk")
    return project_links.filter(Q(issuer__in=maintainers) | Q(issuer__is_superuser=True))


def withdraw_invitation(project: Project, link_id: int) -> None:
    """Delete the invitation `link_id`. Raise InputError if it was used or no longer exists."""
    invitation = Link.objects.filter(pk=link_id, purpose=LinkPurpose.INVITATION, scope=project.scope)
    if invitation.filter(used_by=None).delete()[0]:
        return
    if used_invitation := invitation.first():
        message = _("Too late: %(name)s has already joined with that invitation. You can remove them below.")
        raise InputError(message % {"name": used_invitation.used_by})
    raise InputError(_("That invitation was no longer open. Check who is a member below."))


def can_reset_password(issuer: User, user: User) -> bool:
    """Return whether `issuer` may issue a reset link for `user`.

    Whoever has the link can sign in as `user`, which must give `issuer` no new rights.
    """
    if issuer == user or not user.is_active:
        return False
    if issuer.is_superuser:
        return True
    maintained_projects = issuer.memberships.filter(role=Role.MAINTAINER).values("project")
    return not user.is_superuser and not user.memberships.exclude(project__in=maintained_projects).exists()
