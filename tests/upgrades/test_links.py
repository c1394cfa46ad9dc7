"""The migration that revokes the one-time links which earlier releases only disabled."""

import pytest
from django.contrib.auth.models import User
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

from hyphsite.accounts.links import create_link
from hyphsite.accounts.models import Link, LinkPurpose
from tests.factories import make_member, make_project
from tests.upgrades.migration_state import run_data_migration
from wordlists.models import Membership, Role

MIGRATION = ("wordlists", "0021_revoke_links")


@pytest.mark.slow
@pytest.mark.django_db(transaction=True)
def test_only_unauthorized_links_are_deleted(project, linguist, superuser):
    maintainer, viewer = make_member(project, Role.MAINTAINER), make_member(project, Role.VIEWER)
    non_member = User.objects.create_user("removed")
    suspended, recovered = (
        make_member(project, Role.MAINTAINER, name) for name in ("suspended", "recovered")
    )
    User.objects.filter(pk=suspended.pk).update(is_active=False)
    Membership.objects.create(project=make_project("Slovak"), user=viewer)
    deleted_project = make_project("Polish", deleted_at=timezone.now())
    cases = [  # issuer, user, scope, used_by, whether the link stays
        (maintainer, None, project.scope, None, True),
        (superuser, None, project.scope, None, True),
        (linguist, None, project.scope, None, False),
        (linguist, None, project.scope, viewer, True),
        (non_member, None, project.scope, None, False),
        (suspended, None, project.scope, None, False),
        (superuser, None, deleted_project.scope, None, False),
        (maintainer, linguist, project.scope, None, True),
        (superuser, viewer, project.scope, None, True),
        (maintainer, viewer, project.scope, None, False),
        (maintainer, non_member, project.scope, None, False),
        (maintainer, superuser, project.scope, None, False),
        (non_member, linguist, project.scope, None, False),
        (superuser, linguist, "", None, True),
        (maintainer, linguist, "", None, False),
        (None, linguist, "", None, True),
        (recovered, None, project.scope, None, False),
        (None, recovered, "", recovered, True),
        (recovered, None, project.scope, None, True),
    ]
    for index, (issuer, user, scope, used_by, _stays) in enumerate(cases):
        purpose = LinkPurpose.RESET if user else LinkPurpose.INVITATION
        create_link(purpose, issuer=issuer, user=user, scope=scope, used_by=used_by, note=str(index))

    run_data_migration(*MIGRATION, MigrationLoader(connection).project_state(MIGRATION).apps)

    expected_indexes = [index for index, case in enumerate(cases) if case[-1]]
    assert [int(link.note) for link in Link.objects.order_by("pk")] == expected_indexes
