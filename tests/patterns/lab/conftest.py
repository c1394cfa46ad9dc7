import pytest

from tests.factories import make_member
from wordlists.models import Role


@pytest.fixture
def maintainer(project, client):
    """A signed-in maintainer of `project`."""
    user = make_member(project, Role.MAINTAINER)
    client.force_login(user)
    return user
