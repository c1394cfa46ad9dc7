"""The project that every stored database has, and its checks after an upgrade. Both run inside a site."""

import hashlib

from django.contrib.auth.models import User
from django.test import Client

from hyphsite.accounts.models import ApiToken, authenticate_token, hash_secret
from patterns.engine.recipe import AUTOMATIC, AUTOMATIC_RECIPE
from patterns.loop.rounds import repeat, run_round
from patterns.loop.stream import refresh_stream
from patterns.releases import builder
from patterns.releases.plans import ReleasePlan
from tests.factories import add_words, load_texts, make_list, make_member, make_project
from wordlists import store
from wordlists.browse.query import Query
from wordlists.browse.search import search
from wordlists.browse.words import load_provenance
from wordlists.history.undo import undo
from wordlists.models import Role
from wordlists.projects.lists import find_list
from wordlists.review.decisions.verdicts import Decision, Verdict
from wordlists.review.decisions.writer import save_decisions
from wordlists.review.items.queries import find_open_items
from wordlists.rules.application import RuleRequest, apply_rule

PASSWORD, TOKEN = "only for a stored database", "only-for-a-stored-database"
INITIAL_WORDS = ["ci-mo-la", "cho-lu-ma", "du-stra-mo", "Ho-la-mu", "ke-sto-la", "mo-lu-ke", "ža-lo-mu"]


def create_project():
    project = make_project("Invented")
    maintainer, linguist = make_member(project, Role.MAINTAINER), make_member(project, Role.LINGUIST)
    linguist.set_password(PASSWORD)
    linguist.save()
    ApiToken.objects.create(user=maintainer, name="script", digest=hash_secret(TOKEN))
    word_list = make_list(
        project, " ".join(INITIAL_WORDS), citation="Invented for this test", licence="CC0-1.0"
    )
    add_words(word_list, "mol-u-ke", "second.wlh", licence="CC0-1.0")
    add_words(word_list, "molamu", "bare.wls", licence="CC0-1.0")
    save_decisions(project, linguist, [Decision("dustramo", Verdict.BREAKS, ("dust-ra-mo",))], note="By ear")
    undo(save_decisions(project, linguist, [Decision("cimola", Verdict.NOT_A_WORD)]).change, linguist)
    apply_rule(word_list, RuleRequest("-sto", "s-to"), maintainer, save=True)
    round_ = run_round(project, maintainer)
    builder.publish_draft(
        builder.create_draft(project, ReleasePlan("1.0", round_.pattern_set_id, 2, 2, licence="CC0-1.0")),
        maintainer,
    )


def check_database():
    word_list = find_list("invented/main")
    check_accounts(word_list.project)
    check_words(word_list)
    check_patterns(word_list.project)
    check_pages(word_list)
    check_further_changes(word_list)


def check_accounts(project):
    assert dict(project.memberships.values_list("user__username", "role")) == {
        "maintainer": Role.MAINTAINER,
        "linguist": Role.LINGUIST,
    }
    assert User.objects.get(username="linguist").check_password(PASSWORD)
    assert authenticate_token(TOKEN).username == "maintainer"


def check_words(word_list):
    project = word_list.project
    changes = list(project.changes.order_by("pk"))
    kinds = "import import import decision decision undo rule prediction"
    assert " ".join(change.kind for change in changes) == kinds
    assert changes[5].reversal.reverted_changes.get() == changes[4]
    assert sorted(load_texts(word_list, revision=changes[0].pk)) == sorted(INITIAL_WORDS)
    assert [(entry.text, entry.status.name) for entry in search(word_list, Query()).entries] == [
        ("ci-mo-la", "SOURCED"),
        ("dust-ra-mo", "REVIEWED"),
        ("Ho-la-mu", "SOURCED"),
        ("cho-lu-ma", "SOURCED"),
        ("kes-to-la", "SOURCED"),
        ("mo-la-mu", "PREDICTED"),
        ("mo-lu-ke", "SOURCED"),
        ("ža-lo-mu", "SOURCED"),
    ]
    assert [word_list.counts[name] for name in ("total", "sourced", "conflicts")] == [8, 6, 1]
    conflict, decided = load_provenance(word_list, "moluke"), load_provenance(word_list, "dustramo")
    assert (conflict.source.citation, conflict.source.licence) == ("Invented for this test", "CC0-1.0")
    assert [(hyphenation.text, source.name) for hyphenation, source in conflict.conflicts] == [
        ("mol-u-ke", "second.wlh")
    ]
    assert [item.key for item in find_open_items(project, "conflicts")] == ["moluke"]
    assert (decided.reviewer.username, decided.set_by.note) == ("linguist", "By ear")
    assert list(project.rules.values_list("search", "replacement")) == [("-sto", "s-to")]


def check_patterns(project):
    round_, release = project.rounds.get(), project.releases.get()
    assert round_.pattern_set.size > 0
    assert list(repeat(round_).patterns) == round_.pattern_set.patterns.split()
    assert release.pattern_set.get_hyphenator().breaks("dustramo") == (4, 6)
    assert {file.format for file in release.files.all()} >= {"tex", "oxt", "dic", "zip", "xml", "pat"}
    assert all(hashlib.sha256(file.data).hexdigest() == file.sha256 for file in release.files.all())


def check_pages(word_list):
    project, client = word_list.project, Client(SERVER_NAME="localhost")
    client.force_login(User.objects.get(username="maintainer"))
    instances = [
        project,
        word_list,
        project.rounds.get(),
        project.releases.get(),
        *project.pattern_sets.all(),
    ]
    for instance in instances:
        assert client.get(instance.get_absolute_url()).status_code == 200, instance


def check_further_changes(word_list):
    project = word_list.project
    undo(project.changes.get(kind="rule"), None)
    assert store.get_entry(word_list, "kestola").text == "ke-sto-la"
    first, second = project.rounds.get(), run_round(project)
    # The built-in default may have improved since the database was made.
    expected_recipe = AUTOMATIC_RECIPE if first.recipe_name == AUTOMATIC else first.recipe
    assert (second.number, second.recipe_name, second.recipe) == (2, first.recipe_name, expected_recipe)
    refresh_stream(project, 5)
    assert find_open_items(project, "next").count() == 5
