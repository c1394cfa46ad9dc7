import pytest
from django.core.cache import cache

from tests.factories import make_list, make_member, make_project
from tests.hyphsite.api.client import ApiClient
from wordlists.models import Role


@pytest.fixture(autouse=True)
def reset_rate_limit():
    cache.clear()


@pytest.fixture
def project(db):
    return make_project()


@pytest.fixture
def word_list(project):
    return make_list(project, "Pra-ha cho-ro-ba ho-ra ci-hla i-gle ko-lo ko-le-no", citation="A primer")


@pytest.fixture
def api(project):
    """An API client with a maintainer's token."""
    return ApiClient(make_member(project, Role.MAINTAINER))
