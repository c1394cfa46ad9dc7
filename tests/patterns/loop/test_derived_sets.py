"""A project whose breaks have kinds: its rounds, releases, pages, commands and API."""

import io
import zipfile

import pytest
from django.core.management import CommandError, call_command

from patterns.lab.comparison.sets import compare_sets
from patterns.loop.rounds import repeat, repeat_companions, run_round
from patterns.releases import builder
from patterns.releases.plans import ReleasePlan
from patterns.training.pattern_sets import export_set
from patterns.training.recipes import load_recipes, set_active_recipe
from tests.factories import make_list, make_member, make_project, review_words
from tests.patterns.formats.programs import run_libhyphen_with_changes
from tests.patterns.generating.word_lists import (
    extract_spellings,
    format_wortliste,
    generate_compounds,
    parse_expected_breaks,
)
from tests.patterns.lab.helpers import build_url
from wordlists.core.text.breaks import to_plain_text
from wordlists.models import Queue, Role
from wordlists.store import analyses

pytestmark = [pytest.mark.django_db, pytest.mark.database_independent]

TEXTS = generate_compounds(2000)
HUNGARIAN = "a{ssz/sz-sz}ony ö{ssz/sz-sz}eg me{nny/ny-ny}i kis-szo-ba ka-lap ba-na-na ko-la"


def make_kinds_project(words, language="de", recipe="correctopt"):
    project = make_project("Kinds", language)
    make_list(project, format_wortliste(words), file="words.wortliste", licence="CC0")
    set_active_recipe(project, recipe, load_recipes(project)[recipe], None)
    return project


def hyphenate_dic_data(data, texts, directory):
    (directory / "x.dic").write_bytes(data)
    return run_libhyphen_with_changes(directory / "x.dic", extract_spellings(texts))


def test_a_plain_project_has_no_derived_sets(client):
    project = make_kinds_project(list(map(to_plain_text, TEXTS[:200])))
    round_ = run_round(project)
    assert (project.pattern_sets.count(), round_.trial) == (1, None)
    client.force_login(make_member(project))
    assert "kinds of breaks" not in client.get(round_.get_absolute_url()).text
    with pytest.raises(CommandError, match="no set of better breaks"):
        call_command("export_patterns", project.slug, "--better", "-o", "never.tex")


@pytest.mark.slow
def test_a_round_and_its_release(client, tmp_path):
    project = make_kinds_project(TEXTS)
    maintainer = make_member(project, Role.MAINTAINER)
    early_decisions = ["ol-bul=ber-gen", "mo-ta{ck/k-k}a-le", *extract_spellings(TEXTS[:1])]
    review_words(project, maintainer, *early_decisions)
    round_ = run_round(project)
    pattern_set = round_.pattern_set
    assert round_.trial.level_count == 2

    call_command("export_patterns", project.slug, "-o", tmp_path / "out.dic")
    data = (tmp_path / "out.dic").read_bytes()
    assert hyphenate_dic_data(data, early_decisions, tmp_path) == list(
        map(parse_expected_breaks, early_decisions)
    )
    assert zipfile.ZipFile(io.BytesIO(export_set(pattern_set, "oxt")[1])).read("hyph_de.dic") == data
    words = extract_spellings(TEXTS)
    engine_results = zip(words, pattern_set.for_libhyphen.get_hyphenator().readings(words), strict=True)
    assert hyphenate_dic_data(data, TEXTS, tmp_path) == [
        (breaks, [change.apply_to(word) for change in changes]) for word, (breaks, changes) in engine_results
    ]
    assert pattern_set.get_hyphenator().hyphenate("motackale") == "mo-tacka-le"
    assert pattern_set.better.get_hyphenator().hyphenate("olbulbergen motackale") == "olbul-bergen motackale"
    call_command("export_patterns", project.slug, "--better", "-o", tmp_path / "better.tex")
    assert "de-x-better" in (tmp_path / "better.tex").read_text()

    # One decision is changed after the round, and another is made after the check.
    late_decisions = ["mo-tac-ka-le", "sa-ru{tt/tt-t}o-len"]
    review_words(project, maintainer, late_decisions[0])
    repeated = repeat_companions(round_)
    assert repeat(round_).patterns == tuple(pattern_set.patterns.split())
    assert (repeated.libhyphen_set.patterns, repeated.libhyphen_set.rules) == (
        tuple(pattern_set.for_libhyphen.patterns.split()),
        pattern_set.for_libhyphen.rules,
    )
    assert list(repeated.preferred_patterns) == pattern_set.better.patterns.split()
    draft = builder.create_draft(project, ReleasePlan("1", pattern_set.pk, 2, 2))
    review_words(project, maintainer, late_decisions[1])
    release = builder.publish_draft(draft, maintainer)
    files = {file.format: bytes(file.data) for file in release.files.all()}
    decided_texts = [early_decisions[0], early_decisions[2], *late_decisions]
    assert hyphenate_dic_data(files["dic"], decided_texts, tmp_path) == list(
        map(parse_expected_breaks, decided_texts)
    )
    assert release.pattern_set.for_libhyphen.rules.splits_compounds
    assert b"de-x-better" in files["better"]

    client.force_login(maintainer)
    assert "Two levels do better" in client.get(round_.get_absolute_url()).text
    assert "hyph-de-x-better.tex" in client.get(release.get_absolute_url()).text
    assert client.get(build_url("download_release", project, "1", "better")).content == files["better"]
    assert "CC0" in client.get(pattern_set.better.get_absolute_url()).text
    assert "better breaks" not in client.get(build_url("lab", project)).text
    default = client.get(build_url("compare", project))
    assert default.url.endswith(f"a={pattern_set.pk}&b={release.pattern_set.pk}")


@pytest.mark.slow
def test_a_lossless_release_holds_every_word_in_libhyphen(tmp_path):
    project = make_kinds_project(TEXTS)
    plan = ReleasePlan("1", run_round(project).pattern_set.pk, 2, 2, lossless=True)
    release = builder.publish_draft(builder.create_draft(project, plan), None)
    data = export_set(release.pattern_set, "dic")[1]
    assert hyphenate_dic_data(data, TEXTS, tmp_path) == list(map(parse_expected_breaks, TEXTS))


def test_the_first_change_can_be_decided_after_the_round(tmp_path):
    project = make_kinds_project(["ka-lap", "ba-na-na"], "hu")
    origin = run_round(project).pattern_set
    review_words(project, make_member(project), "ö{ssz/sz-sz}eg")
    release = builder.publish_draft(builder.create_draft(project, ReleasePlan("1", origin.pk, 2, 2)), None)
    data = export_set(release.pattern_set, "dic")[1]
    assert hyphenate_dic_data(data, ["összeg"], tmp_path) == [((), [("ösz", "szeg")])]


@pytest.mark.slow
def test_changes_show_in_the_playground_and_in_comparisons(client):
    project = make_kinds_project(HUNGARIAN.split(), "hu", "automatic")
    make_list(project, "összegek hosszú", name="bare", file="words.wls")
    maintainer = make_member(project, Role.MAINTAINER)
    old = run_round(project).pattern_set
    review_words(project, maintainer, "ho{ssz/sz-sz}ú")
    new = run_round(project).pattern_set

    client.force_login(maintainer)
    page = client.post(build_url("playground", project), {"text": "Asszony", "first": new.pk}).text
    assert 'aria-label="Asz-szony"' in page
    assert "hosz-szú" in client.get(build_url("why", project), {"w": "hosszú"}).text
    analysis = compare_sets(old, new)
    assert [list(row) for row in analyses.load_rows(analysis, "respelt")] == [
        ["hosszú", [], ["hosz-szú"], ["hosz-szú"]]
    ]
    assert [metrics["missed"] for metrics in analysis.result["respelt"]["pair"]] == [1, 0]
    assert "hosz-szú" in client.get(build_url("analysis_rows", project, analysis.pk, "respelt")).text


def test_a_plain_break_right_after_a_change_is_shown_as_libhyphen_makes_it(client, tmp_path):
    texts = ["ru{ï/-i}-ne", "ru{ï/-i}-nes", "ka-ne", "ma-tor", "lo-nen"]
    project = make_kinds_project(texts, "nl")
    pattern_set = run_round(project).pattern_set
    assert hyphenate_dic_data(export_set(pattern_set, "dic")[1], texts[:1], tmp_path) == [
        ((3,), [("ru", "ine")])
    ]
    client.force_login(make_member(project))
    for shown_set in pattern_set, pattern_set.for_libhyphen:
        assert [breaks for breaks, _changes in shown_set.compute_hyphenations(["ruïne", "kane"])] == [
            (3,),
            (2,),
        ]
        page = client.get(build_url("why", project), {"w": "ruïne", "set": shown_set.pk}).text
        assert 'aria-label="ru-i-ne"' in page
        assert "It is not made" not in page


def test_a_change_is_sent_for_review_in_its_printed_form(client):
    project = make_kinds_project(HUNGARIAN.split(), "hu")
    run_round(project)
    client.force_login(make_member(project, Role.LINGUIST))
    assert 'name="text" value="asz-szony"' in client.get(build_url("why", project), {"w": "asszony"}).text
    client.post(build_url("dispute", project), {"found": "hosszú", "text": "hosz-szú"})
    item = project.review_items.get(reason=Queue.SENT)
    assert (item.key, item.proposed) == ("hosszú", "ho{ssz/sz-sz}ú")


@pytest.mark.slow
def test_a_draft_shows_what_changes_only_in_libreoffice(client):
    project = make_kinds_project([*HUNGARIAN.split(), "hosszú"], "xx")
    maintainer = make_member(project, Role.MAINTAINER)
    origin = run_round(project).pattern_set
    builder.publish_draft(builder.create_draft(project, ReleasePlan("1", origin.pk, 2, 2)), maintainer)
    assert (
        builder.create_draft(project, ReleasePlan("2", origin.pk, 2, 2)).result["totals"]["libreoffice"] == 0
    )

    review_words(project, maintainer, "ho{ssz/sz-sz}ú")
    draft = builder.create_draft(project, ReleasePlan("2", origin.pk, 2, 2))
    assert draft.result["totals"] == {"fixed": 0, "broken": 0, "changed": 0, "unlisted": 0, "libreoffice": 1}
    client.force_login(maintainer)
    page = client.get(build_url("release_draft", project, draft.pk)).text
    assert "Further changes in LibreOffice" in page
    assert "change the spelling at some breaks" in page
    rows = client.get(build_url("analysis_rows", project, draft.pk, "libreoffice")).text
    assert 'aria-label="ho{ssz/sz-sz}ú"' in rows
    assert "w=hossz%C3%BA&" in rows
