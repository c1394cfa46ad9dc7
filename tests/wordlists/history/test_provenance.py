"""Undo, rules and validation splits preserve each word's sources and decisions."""

from tests.factories import add_words, load_texts, make_list, review_words
from wordlists import store
from wordlists.history.undo import undo
from wordlists.projects.credits import collect_credits
from wordlists.rules.application import RuleRequest, apply_rule


def load_licences(word_list):
    project = word_list.project
    return [
        credit.licence
        for credit in collect_credits(project, [word_list.pk], store.get_latest_revision(project))
    ]


def test_a_source_is_credited_until_all_its_words_are_gone(project, linguist):
    main = make_list(project, "ko-lo vo-da", licence="CC BY-SA 4.0")
    imported = project.changes.get()
    review_words(project, linguist, "ko-lo")
    decision = project.changes.latest("pk")
    undo(imported, None)
    assert (load_texts(main), load_licences(main)) == (["ko-lo"], ["CC BY-SA 4.0"])
    undo(decision, None)
    undo(imported, None)
    assert (load_texts(main), load_licences(main)) == ([], [])


def test_a_rules_hyphenation_is_not_credited_to_the_source(project):
    main = make_list(project, "ses-tra")
    before = store.get_entry(main, "sestra")
    change = apply_rule(main, RuleRequest("s-t", "-st"), None).change
    after = store.get_entry(main, "sestra")
    assert (after.text, after.source, after.sources) == ("se-stra", 0, before.sources)
    undo(change, None)
    assert store.get_entry(main, "sestra") == before


def test_a_frequency_does_not_keep_a_rule_from_being_undone(project):
    main = make_list(project, "ses-tra")
    change = apply_rule(main, RuleRequest("s-t", "-st"), None).change
    add_words(main, b"sestra 12\nvoda 3", "counts.txt")
    first, second = project.sources.order_by("pk").values_list("pk", flat=True)
    assert undo(change, None).left_alone == 0
    entry = store.get_entry(main, "sestra")
    assert (entry.text, entry.frequency, entry.source, entry.other_sources) == (
        "ses-tra",
        12,
        first,
        (second,),
    )
