"""A project's members, and the links that its maintainers issue."""

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.models import User
from django.core.exceptions import BadRequest, PermissionDenied
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from hyphsite.accounts import links
from hyphsite.accounts.models import Link, LinkPurpose, hash_secret
from hyphsite.accounts.users import lock_accounts
from hyphsite.accounts.views import choose_password, handle_expired_link, show_link, sign_up
from hyphsite.errors import InputError
from hyphsite.forms import ConcurrentEditForm, render_confirmation
from wordlists.models import Membership, Project, Role
from wordlists.projects.members import (
    add_member,
    can_reset_password,
    change_role,
    find_valid_links,
    is_link_authorized,
    issue_link,
    withdraw_invitation,
)
from wordlists.projects.web import ProjectRequest, flash_input_errors, require_role

SITE_RIGHTS_MESSAGE = gettext_lazy(
    "%(name)s is a site maintainer, and keeps every right here until that is changed under All accounts."
)


class InvitationForm(forms.Form):
    """The role and the note of a new invitation."""

    note = forms.CharField(label=gettext_lazy("For whom?"), max_length=100, required=False)
    role = forms.TypedChoiceField(label=gettext_lazy("Role"), choices=Role, coerce=int, initial=Role.LINGUIST)


class RoleForm(ConcurrentEditForm):
    """A member's role."""

    role = forms.TypedChoiceField(choices=Role, coerce=int)

    class Meta:
        model = Membership
        fields = ["role"]

    def __init__(self, data: QueryDict | None, member: Membership) -> None:
        super().__init__(data, member, auto_id=False)
        self.fields["role"].widget.attrs["aria-label"] = _("Role of %(name)s") % {"name": member.user}


@require_role(Role.MAINTAINER)
@never_cache
def members(request: ProjectRequest, project: Project) -> HttpResponse:
    """List the members and open invitations. A POST issues an invitation."""
    form = InvitationForm(request.POST or None)
    if form.is_valid():
        role = Role(form.cleaned_data["role"])
        fields = {"role": role.name.lower(), "note": form.cleaned_data["note"]}
        secret = issue_link(project, LinkPurpose.INVITATION, request.user, **fields)
        heading = _("Invitation to %(project)s as a %(role)s") % {"project": project, "role": role.label}
        show_link(request, LinkPurpose.INVITATION, reverse("join", args=[project.slug, secret]), heading)
        return redirect("members", project.slug)
    memberships = project.memberships.select_related("user").order_by("-role", "user__username")
    context = {
        "project": project,
        "form": form,
        "members": [
            (member, RoleForm(None, member), can_reset_password(request.user, member.user))
            for member in memberships
        ],
        "site_maintainers": User.objects.filter(is_superuser=True, is_active=True)
        .order_by("username")
        .values_list("username", flat=True),
        "invitations": find_valid_links(project, LinkPurpose.INVITATION),
    }
    return render(request, "wordlists/members.html", context)


@require_role(Role.MAINTAINER)
@require_POST
def change_member(request: ProjectRequest, project: Project, member_id: int) -> HttpResponse:
    """Change a member's role, remove the member, or issue a password reset link."""
    action, members_url = request.POST.get("action"), reverse("members", args=[project.slug])
    with flash_input_errors(request):
        if not (member := project.memberships.filter(pk=member_id).first()):
            raise InputError(_("That person is no longer a member."))
        if action == "reset":
            _issue_password_link(request, member)
        elif action != "remove":
            _save_role(request, member)
        elif "confirmed" in request.POST:
            change_role(member, None, request.user)
            if member.user.is_superuser:
                _warn_of_site_rights(request, member, _("The role in this project is removed."))
            else:
                messages.success(request, _("%s is no longer a member.") % member.user)
        else:
            heading = _("Remove %(name)s from %(project)s?") % {"name": member.user, "project": project}
            effect = _("Their work stays in the history. To come back, they need a new invitation.")
            if member.user.is_superuser:
                heading = _("Remove the role of %(name)s in %(project)s?") % {
                    "name": member.user,
                    "project": project,
                }
                effect = SITE_RIGHTS_MESSAGE % {"name": member.user}
            return render_confirmation(request, heading, effect, _("Remove"), members_url)
    return redirect(members_url if project.get_role(request.user) == Role.MAINTAINER else "projects")


def _warn_of_site_rights(request: ProjectRequest, member: Membership, outcome: str) -> None:
    """Show `outcome`, and that it does not limit `member`, who is a site maintainer."""
    messages.warning(request, f"{outcome} {SITE_RIGHTS_MESSAGE % {'name': member.user}}")


def _issue_password_link(request: ProjectRequest, member: Membership) -> None:
    if not can_reset_password(request.user, member.user):
        raise PermissionDenied(_("This account is suspended or has rights elsewhere. Ask a site maintainer."))
    secret = issue_link(member.project, LinkPurpose.RESET, request.user, user=member.user)
    path = reverse("member_reset", args=[member.project.slug, secret])
    show_link(request, LinkPurpose.RESET, path, _("Password link for %s") % member.user)


def _save_role(request: ProjectRequest, member: Membership) -> None:
    form = RoleForm(request.POST, member)
    if form.conflicting_fields:
        message = _("Someone has made %(name)s a %(role)s meanwhile. Choose again to replace that.")
        raise InputError(message % {"name": member.user, "role": member.get_role_display()})
    if not form.is_valid():
        raise BadRequest
    if form.has_changed():
        change_role(member, Role(member.role), request.user)
    if member.user.is_superuser:
        _warn_of_site_rights(request, member, _("The role in this project is saved."))
        return
    messages.success(
        request, _("%(name)s is a %(role)s.") % {"name": member.user, "role": member.get_role_display()}
    )


@require_role(Role.MAINTAINER)
@require_POST
def withdraw(request: ProjectRequest, project: Project, link_id: int) -> HttpResponse:
    """Withdraw an unused invitation."""
    with flash_input_errors(request):
        withdraw_invitation(project, link_id)
        messages.success(request, _("The invitation is withdrawn."))
    return redirect("members", project.slug)


def resolve_link(purpose: LinkPurpose, slug: str, secret: str) -> tuple[Project, Link] | None:
    """Return the project `slug` and its valid link with `secret`, or None if either does not exist."""
    project = Project.objects.exclude_deleted().filter(slug=slug).first()
    link = find_valid_links(project, purpose).filter(digest=hash_secret(secret)).first() if project else None
    return (project, link) if project and link and is_link_authorized(link) else None


@login_not_required
@never_cache
def join(request: HttpRequest, project: str, secret: str) -> HttpResponse:
    """Accept an invitation, signing up first if necessary."""
    resolved = resolve_link(LinkPurpose.INVITATION, project, secret)
    if resolved is None:
        return handle_expired_link(request)
    target_project, link = resolved
    role = Role[link.role.upper()]
    heading = _("Join %(project)s as a %(role)s") % {"project": target_project, "role": role.label}
    if not isinstance(request.user, User):
        return sign_up(
            request,
            link,
            lambda user: add_member(target_project, user, role),
            heading,
            target_project.get_absolute_url(),
        )
    current_role = target_project.get_role(request.user)
    if current_role and current_role >= role:
        context = {
            "heading": heading,
            "current_role": current_role,
            "project_url": target_project.get_absolute_url(),
        }
        return render(request, "accounts/join.html", context)
    if request.method != "POST":
        return render(request, "accounts/join.html", {"heading": heading})
    with lock_accounts():
        if is_consumed := links.consume_link(link, request.user):
            add_member(target_project, request.user, role)
    return redirect(target_project) if is_consumed else handle_expired_link(request)


@login_not_required
@never_cache
def member_reset(request: HttpRequest, project: str, secret: str) -> HttpResponse:
    """Let a member choose a new password through a maintainer's link."""
    if resolved := resolve_link(LinkPurpose.RESET, project, secret):
        _project, link = resolved
        return choose_password(request, link)
    return handle_expired_link(request)
