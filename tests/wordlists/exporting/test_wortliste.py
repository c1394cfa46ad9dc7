import pytest

from tests.external_resources import require_shared_file

NACKET_LINE = "nacket;-2-;na{ck/k-k}et;na-cket  # alt"
# The line, the orthography, the decision, and the line afterwards.
EDITS = [
    (NACKET_LINE, "reformed", "nac-ket", "nacket;-2-;na{ck/k-k}et;nac-ket  # alt"),
    (NACKET_LINE, "traditional", "nacke-t", "nacket;-2-;na{ck/k-k}e-t;na-cket  # alt"),
    (NACKET_LINE, "traditional", "nac-ke-t", "nacket;-2-;nac-ke-t;na-cket  # alt"),
    ("Alterthume;Al-ter--thu-me", "reformed", "Alt-er-thu-me", "Alterthume;Alt-er--thu-me"),
    ("Amtsgehülfen ; Amts=ge<hül-fen", "swiss", "Amts-ge-hü-lfen", "Amtsgehülfen ; Amts=ge<hü-lfen"),
    ("Urinstinkt;Ur<in<.stinkt", "reformed", "Ur-in-stinkt", "Urinstinkt;Ur<in<stinkt"),
    ("Urinstinkt;Ur<in<.stinkt", "reformed", "Urinstinkt", "Urinstinkt;Urin<.stinkt"),
    ("Wachstube;Wach[=s/s=]tu-be", "reformed", "Wachstub-e", "Wachstube;Wach[=s/s=]tub-e"),
    ("Cystin;-2-;Cy·stin;Cys·tin", "reformed", "Cyst-in", "Cystin;-2-;Cy·stin;Cyst·in"),
    ("E-Mailer;E-Mai-ler", "reformed", "E--Mail-er", "E-Mailer;E-Mail-er"),
    ("Masse;-2-;-3-;-4-;Mas-se;Ma-sse", "traditional", "Mass-e", "Masse;-2-;-3-;-4-;Mas-se;Mass-e"),
]


def export_wortliste(keeper, *options):
    keeper.run_command("export_list", keeper.list_path, "-o", keeper.directory / "out.wortliste", *options)
    return (keeper.directory / "out.wortliste").read_text()


@pytest.mark.slow
@pytest.mark.parametrize(("line", "orthography", "decision", "edited"), EDITS)
def test_an_edit_changes_its_own_gaps_in_every_export(runner, line, orthography, decision, edited):
    runner.import_file(f"{line}\n", "--orthography", orthography, name="de.wortliste")
    runner.review_words(decision)
    assert (
        runner.write_back_text()
        == export_wortliste(runner)
        == export_wortliste(runner, "--status", "reviewed")
        == f"{edited}\n"
    )


def test_alternatives_are_preserved_if_one_of_them_is_the_decision(runner):
    runner.import_file("Wachstube;Wach[=s/s=]tu-be", name="de.wortliste")
    runner.review_words("Wach-stub-e")
    assert runner.write_back_text() == "Wachstube;Wach[=s/s=]tub-e" and "edit it yourself" in runner.output
    assert (
        export_wortliste(runner)
        == export_wortliste(runner, "--search", "w").strip()
        == "Wachstube;Wach[=s/s=]tub-e"
    )
    assert runner.sync_file(runner.write_back_text()).endswith("nothing changed")


def test_an_export_replaces_alternatives_that_both_differ_from_the_decision(runner):
    runner.import_file("Wachstube;Wach[=s/s=]tu-be", name="de.wortliste")
    runner.review_words("Wach-s-tu-be")
    assert export_wortliste(runner).strip() == "Wachstube;Wach-s-tu-be"


def test_words_are_added_and_removed_in_one_orthography(runner):
    runner.import_file(
        f"Ähre;Äh-re\nAuto;Au-to\nBett;-2-;Bett;-4-\nmuth;-2-;muth\n{NACKET_LINE}\n", name="de.wortliste"
    )
    runner.review_words("Bett Bä-ren Mut-ter")
    runner.exclude_words("nacket", "auto")
    lines = ["Ähre;Äh-re", "Bären;Bä-ren", "Bett;-2-;Bett;Bett", "muth;-2-;muth", "Mutter;Mut-ter"]
    assert runner.write_back_text().splitlines() == [*lines, "nacket;-2-;na{ck/k-k}et;-4-  # alt"]
    assert export_wortliste(runner) == runner.write_back_text()


@pytest.mark.slow
def test_an_export_follows_syncs_and_has_the_words_of_other_files(runner):
    runner.import_file("# one\nAuto;Au-to\nZeile;Zei-le\n", name="de.wortliste")
    runner.sync_file("# two\nAuto;Au=to\nZeile;Zei-le\n")
    runner.sync_file("# the third and longest version\nAuto;Au<to\nZeile;Zei-le\n")
    runner.import_other_file(NACKET_LINE, name="more.wortliste")
    runner.import_other_file("Ha-se", "--predicted")
    assert export_wortliste(runner, "--search", "au") == "Auto;Au<to\n"
    assert (
        export_wortliste(runner)
        == f"# the third and longest version\nAuto;Au<to\nHase;Ha-se\n{NACKET_LINE}\nZeile;Zei-le\n"
    )


@pytest.mark.slow
@pytest.mark.parametrize("name", ["de-pre-1901.wortliste", "de-arzneiwirkstoffnamen-supplement"])
@pytest.mark.parametrize("orthography", ["reformed", "traditional"])
def test_a_real_file_is_exported_unchanged(runner, name, orthography):
    text = require_shared_file(f"data/{name}").read_text()
    runner.import_file(text, "--orthography", orthography, name=name)
    assert export_wortliste(runner) == text
