"""Data migrations, run on the historical models."""

import ast
from importlib import import_module

import msgspec
import pytest
import zstandard

from hyphsite.files import compress_bytes, decompress_bytes
from tests.factories import add_words, make_list, make_member, make_project
from tests.installations import ROOT
from tests.upgrades.migration_state import (
    downgrade_to_format_1,
    migrate_back_to,
    migrate_to_latest,
    run_data_migration,
)
from wordlists import store
from wordlists.importing.imports import run_import
from wordlists.importing.stored_lines import unpack_lines
from wordlists.migrations._wortliste import derive_marked
from wordlists.models import FileVersion, PagePatch, PendingImport, Upload

WORTLISTE = "Anbeter;An<be-ter\nHaustür;Haus=tür\nnacket;-2-;na{ck/k-k}et;na-cket\nRose;Ro-se\n"


def load_version_lines():
    return [
        unpack_lines(version.words).tolist() for version in FileVersion.objects.order_by("revision", "pk")
    ]


def load_patches(model):
    """Return the decoded data of every row of `model`, by id."""
    rows = model.objects.values_list("pk", "data")
    return {pk: msgspec.msgpack.decode(decompress_bytes(data)) for pk, data in rows}


def test_no_migration_imports_live_code():
    for path in ROOT.glob("*/migrations/*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                module = getattr(node, "module", None) or node.names[0].name
                is_local = module.startswith(("wordlists", "patterns", "hyphsite"))
                assert not is_local or ".migrations._" in module, path.name


@pytest.mark.parametrize(
    ("line", "text", "options", "expected"),
    [
        ("Rose;Ro-se", "Ro-se", {}, ""),
        ("Alterthum;Al-ter--thum # old", "Al-ter-thum", {}, "Al-ter~~thum"),
        ("Urinstinkt;Ur<in<.stinkt", "Ur-instinkt", {}, "Ur<in<.stinkt"),
        ("Urinstinkt;Ur<in<.stinkt", "Urin-stinkt", {}, "Urin<stinkt"),
        ("Zuckerhut;Zu{ck/k-k}er=hut", "ZUCKER-HUT", {}, "ZU{CK/K-K}ER=HUT"),
        ("Zuckerhut;Zu{ck/k=k}er=hut", "Zuc-ker-hut", {}, "Zuc=ker=hut"),
        ("Wachstube;Wach[=s/s=]tu>be", "Wachstu-be", {}, "Wachstu>be"),
        ("Abend-rot;A·bend=rot", "A-bend--rot", {}, ""),
        ("Abendrot;A·bend=rot", "Abend-rot", {"middle_dot": "none"}, "Abend=rot"),
        ("dass;-2-;-3-;da=ss", "da-ss", {"orthography": "traditional"}, ""),
        ("Haustür;Haus=tür", "Haus-tor", {}, ""),
    ],
)
def test_the_frozen_parser_gives_the_results_of_release_0_2_0(line, text, options, expected):
    assert derive_marked(line, text, options) == expected


@pytest.mark.slow
@pytest.mark.django_db(transaction=True)
def test_kinds_come_from_the_stored_source_lines():
    nacket_by_orthography = {"reformed": "", "traditional": "na{ck/k-k}et"}
    projects = {orthography: make_project(orthography, "de") for orthography in nacket_by_orthography}

    def import_text(text, **options):
        for name, project in projects.items():
            run_import((project.slug, "main"), "wortliste", text.encode, {"orthography": name, **options})

    newer_text = WORTLISTE.replace("Ro-se", "Ro>se")
    import_text(WORTLISTE)
    import_text(newer_text, sync=True)
    version_lines = load_version_lines()
    with downgrade_to_format_1() as apps:
        for version in apps.get_model("wordlists", "FileVersion").objects.exclude(words=b""):
            lines = msgspec.msgpack.decode(decompress_bytes(version.words))
            without_kinds = {key: [word[:10] for word in words] for key, words in lines.items()}
            version.words = compress_bytes(msgspec.msgpack.encode(without_kinds))
            version.save()
        run_data_migration("wordlists", "0012_columns", apps)

    for orthography, nacket in nacket_by_orthography.items():
        marked_texts = [entry.marked for entry in store.iter_entries(projects[orthography].lists.get())]
        assert marked_texts == ["An<be-ter", "Haus=tür", nacket, "Ro>se"]
    assert load_version_lines() == version_lines != []
    import_text(newer_text + "# a comment\n", sync=True)
    assert [project.changes.count() for project in projects.values()] == [2, 2]


@pytest.mark.slow
@pytest.mark.django_db(transaction=True)
def test_patches_are_converted_atomically_to_the_current_format(monkeypatch):
    monkeypatch.setattr(import_module("wordlists.migrations.0019_patch_column_names"), "BATCH_SIZE", 2)
    word_list = make_list(make_project(language="de"), WORTLISTE.encode(), file="wortliste", left=1, right=3)
    add_words(word_list, "An-be-ter R-ose", "second.wlh", left=1, right=1)
    add_words(word_list, "Ros-e", "third.wlh", left=1, right=1)
    expected = load_patches(PagePatch)

    with migrate_back_to("wordlists", "0018_standard_names") as apps:
        model = apps.get_model("wordlists", "PagePatch")
        old_patches = load_patches(model)
        names = {name for _version, _size, columns in old_patches.values() for name in columns}
        assert names >= {"also", "rivals", "original", "left", "right"}
        for pk, (version, size, columns) in old_patches.items():
            if "rivals" in columns:
                assert b',false,""' in columns["rivals"]
                columns["rivals"] = columns["rivals"].replace(b',false,""', b"")  # as in release 0.1.0
            data = compress_bytes(msgspec.msgpack.encode((version, size, columns)))
            model.objects.filter(pk=pk).update(data=data)

        last_patch = model.objects.get(pk=max(old_patches))
        model.objects.filter(pk=last_patch.pk).update(data=b"corrupt")
        with pytest.raises(zstandard.ZstdError):
            migrate_to_latest()
        last_patch.save()
        assert load_patches(model) == old_patches

    assert load_patches(PagePatch) == expected


@pytest.mark.slow
@pytest.mark.django_db(transaction=True)
def test_import_previews_get_the_current_keys():
    project = make_project()
    preview = PendingImport.objects.create(
        upload=Upload.objects.create(project=project),
        answers={},
        preview_data={"first": [{"original": "Rose;Ro-se"}]},
        report={"counts": {"added": 1}, "examples": {}},
    )
    failed = PendingImport.objects.create(upload=Upload.objects.create(project=project), answers={})
    with migrate_back_to("wordlists", "0019_patch_column_names"):
        pass
    preview.refresh_from_db()
    failed.refresh_from_db()
    assert preview.preview_data == {"first": [{"source_line": "Rose;Ro-se"}]}
    assert preview.report == {"counts": {"added": 1, "skipped": 0}, "examples": {"skipped": []}}
    assert (failed.preview_data, failed.report) == ({}, None)


@pytest.mark.slow
@pytest.mark.django_db(transaction=True)
def test_old_votes_get_the_hyphenation_that_a_card_started_with():
    project = make_project("Latin", "la")
    linguist = make_member(project)
    with migrate_back_to("wordlists", "0023_fill_file_versions") as apps:
        submission = apps.get_model("wordlists", "Submission").objects.create(
            project_id=project.pk, author_id=linguist.pk
        )
        for was_listed, offered in (True, "pat-er"), (False, "pat-er"), (False, ""):
            submission.votes.create(
                project_id=project.pk, written=True, before="pa-ter", offered=offered, was_listed=was_listed
            )
    assert [vote.shown for vote in project.votes.order_by("pk")] == ["pa-ter", "pat-er", "pa-ter"]
