import pytest

from tests.factories import make_project
from tests.upgrades.migration_state import migrate_back_to
from wordlists.models import ExampleSample


@pytest.mark.slow
@pytest.mark.django_db(transaction=True)
def test_the_migration_deletes_the_samples_that_have_predictions():
    sourced, predicted = make_project("Sourced"), make_project("Predicted")
    with migrate_back_to("wordlists", "0028_policy_exceptions") as apps:
        for project in sourced, predicted:
            apps.get_model("wordlists", "ExampleSample").objects.create(
                project_id=project.pk, total_count=0, verified=project is sourced, packed=b""
            )
    assert [sample.project for sample in ExampleSample.objects.all()] == [sourced]
