"""The migration that folds the stream's rows into those of the named queues."""

import pytest

from tests.factories import make_list, make_member, make_project, review_words
from tests.upgrades.migration_state import migrate_back_to


@pytest.mark.slow
@pytest.mark.django_db(transaction=True)
def test_stream_rows_become_positions():
    project = make_project()
    make_list(project, "ko-lo vo-da")
    review_words(project, make_member(project), "ko-lo", "vo-da")
    review_words(project, make_member(project, name="colleague"), "ko-lo")
    rows = [
        ("sestra", "conflicts", "", 9, "se-stra"),
        ("sestra", "next", "conflicts", 0, "se-stra"),
        ("matka", "suspects", "", 0.7, "ma-tka"),
        ("matka", "next", "suspects", -1, "mat-ka"),
        ("dominus", "bad", "", 0.5, "do-mi-nus"),
        ("ruka", "next", "check", -2, "ru-ka"),
        ("okno", "edges", "", 0.5, "o-kno"),
        ("kolo", "second_look", "", 1, "ko-lo"),
        ("voda", "second_look", "", 1, "vo-da"),
    ]
    with migrate_back_to("wordlists", "0025_standard_field_names") as apps:
        for key, queue, reason, rank, proposal in rows:
            fields = {"queue": queue, "reason": reason, "rank": rank, "proposal": proposal}
            fields["text"] = "dom-inus" if queue == "bad" else proposal
            apps.get_model("wordlists", "ReviewItem").objects.create(
                project_id=project.pk, key=key, frequency=9 * (key == "sestra"), **fields
            )
    items = project.review_items.filter(is_open=True).order_by("key")
    assert list(items.values_list("proposal", "reason", "priority", "position", "is_transient")) == [
        ("dom-inus", "bad", 0.5, None, False),
        ("mat-ka", "suspects", 0.7, 1, False),
        ("o-kno", "edges", 0.2, None, False),
        ("ru-ka", "check", 0, 2, True),
        ("se-stra", "conflicts", 8, 0, False),
        ("vo-da", "second_look", 0.6, None, False),
    ]
    assert items.values_list("alternative", "gap")[0] == ("do-mi-nus", 2)
