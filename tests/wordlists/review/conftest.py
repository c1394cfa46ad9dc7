import pytest

from tests.factories import make_list, make_member, make_project
from tests.wordlists.review.helpers import fill_queues
from wordlists.models import Role


@pytest.fixture
def project(db):
    return make_project("Latin", "la")


@pytest.fixture
def main(project):
    word_list = make_list(project, "dom-inus dom-ina dom-inor Ro-ma nar-val ab-er-ro")
    fill_queues(project, bad="dom-inus>do-mi-nus dom-ina>do-mi-na nar-val>na-rval", missed="ab-er-ro>aber-ro")
    return word_list


@pytest.fixture
def colleague(project):
    return make_member(project, name="colleague")


@pytest.fixture
def maintainer(project):
    return make_member(project, Role.MAINTAINER)


@pytest.fixture
def double_review(project):
    project.double_review = True
    project.save()
