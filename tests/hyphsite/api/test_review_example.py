from hyphsite.accounts.models import create_token
from hyphsite.api.urls import api
from tests.factories import make_list


def test_the_example_of_a_decision_gives_the_example_of_its_answer(client, project, linguist):
    make_list(project, "ko-lo")
    schemas = api.get_openapi_schema()["components"]["schemas"]
    body = client.post(
        "/api/projects/czech/decisions",
        schemas["DecisionsIn"]["examples"][0],
        content_type="application/json",
        headers={"Authorization": f"Bearer {create_token(linguist, 'trial')}"},
    ).json()
    fields = schemas["OutcomeOut"]["properties"]
    assert body == {"change": project.changes.latest("pk").pk} | {
        name: field["examples"][0] for name, field in fields.items() if name != "change"
    }
