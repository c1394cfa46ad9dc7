"""Lines read = added + changed + known + repeated + in conflict + rejected + skipped, for every reader."""

import json
import random
from collections import Counter

import pytest

from tests.factories import make_list
from tests.synthetic_words import generate_words
from tests.wordlists.formats.test_tables import build_workbook
from wordlists.formats import decoding
from wordlists.formats.archives import Sidecars
from wordlists.formats.options import FORMATS, ReadOptions
from wordlists.importing.imports import preview_import
from wordlists.importing.parsed_file import read_file
from wordlists.importing.settings import ImportSettings

WORDS = generate_words(60)
INVALID_WORD = "a$b"


def build_wiktionary_line(word, *hyphenations, **fields):
    return json.dumps({"word": word, "lang_code": "cs", "hyphenations": list(hyphenations), **fields})


# For each format: its opening lines, how a word is written, and lines that hold no word to take.
# In a line, {0} is the hyphenated word, {1} the bare one, and {2} has `=` at its breaks.
TEMPLATES_BY_FORMAT = {
    "wlh": ([], ["{0}", " {0} % note", "2{0}"], ["", " ", "# note", "3"]),
    "wls": ([], ["{1}", "{1} # note"], ["", "\u200b", "% note"]),
    "wl": ([], ["{1};{0}"], ["", ";", "# note"]),
    "wortliste": ([], ["{1};{0}", "{1};-2-;{1};{0} # note"], ["", "# note", "ab;-2-;ab;-4-"]),
    "frequency": (["word count"], ["{1} 7"], ["", "# note"]),
    "csv": (["My list", "word,hyphenation,note"], ["{1},{0},", '{1},{0},"', '"{1}",{0},"a, b"'], ["", ",,"]),
    "tsv": (["hyphenation\tnote"], ["{0}", '{0}\t"', '{0}\t5"'], ["", "\t", "#note"]),
    "xlsx": (["word|hyphenation"], ["{1}|{0}", "{1}|{0}|note"], ["", " | "]),
    "dic": (["99"], ["{1}", "{1}/A", "{1} po:noun"], ["", "\tnote", "ab/!"]),
    "tex": (["\\message{x}", "\\hyphenation{"], ["{0}", "{0} % note"], ["", "% note", "}\\hyphenation{"]),
    "paratext": (['SoftHyphen = "="'], ["*{2}", "{2}"], ["", "# note", 'HardHyphen = "-"']),
    "libreoffice": (["OOoUserDict1", "lang: <none>", "---"], ["{2}", "{1}", "{1}="], ["", "# note"]),
    "indesign": ([], ["{1}", "~{1}"], ["", "# note"]),
    "hyphenopoly": (['{"cs": `'], ["{0},"], ["", ","]),
    "wiktionary": (
        [build_wiktionary_line("dog", lang_code="en")],
        ['{{"word": "{1}", "lang_code": "cs", "hyphenation": "{0}"}}'],
        [
            "",
            '{"redirect": "x"}',
            build_wiktionary_line("cat", lang_code="en"),
            build_wiktionary_line("ab", senses=[{"tags": ["misspelling"]}]),
        ],
    ),
    "text": ([], ["{0}", "“{0}”, 12."], ["", "12 …"]),
}


@pytest.mark.slow
# A document has paragraphs instead of lines. Its own tests account for them.
@pytest.mark.parametrize("format", [name for name in FORMATS if name != "document"])
def test_every_line_is_accounted_for(project, format, monkeypatch):
    word_list = make_list(project, " ".join(WORDS[:20]))
    header_lines, word_templates, skipped_lines = TEMPLATES_BY_FORMAT[format]
    total_counts = Counter()
    for seed in range(25):
        rng = random.Random(seed)
        monkeypatch.setattr(decoding, "CHUNK_SIZE", rng.choice([1, 40, 10_000]))
        lines, keys, expected = list(header_lines), [], Counter(skipped=len(header_lines))
        for number in range(rng.randint(20, 50)):
            kind = rng.choice(["word"] * 6 + ["refused", "skipped", "skipped"]) if number > 3 else "word"
            word = rng.choice(WORDS) if kind == "word" else INVALID_WORD
            spelling = word.replace("-", "")
            word = rng.choice([word, word, word, word.replace("-", "", 1) if word.count("-") > 1 else word])
            if kind == "refused" and format == "text":
                word += "b" * number  # running text counts a second one as repeated
            keys += [spelling] * (kind == "word")
            expected[kind] += 1
            lines.append(
                rng.choice(skipped_lines)
                if kind == "skipped"
                else rng.choice(word_templates).format(word, spelling, word.replace("-", "="))
            )
            if format in ("tex", "text") and kind == "word" and rng.random() < 0.3:
                lines[-1] = f"{word} {lines[-1]}"
                expected.update(["word", "further"])
        if format in ("tex", "hyphenopoly", "xlsx"):  # a sheet ends with its last filled row
            lines.append({"tex": "}", "hyphenopoly": "`}", "xlsx": "# end"}[format])
            expected["skipped"] += 1
        text = "".join(line + rng.choice(["\n", "\r\n"]) for line in lines)
        data = build_workbook(A=[line.split("|") for line in lines]) if format == "xlsx" else text.encode()

        file = read_file(data, "words", ReadOptions(format, "cs"), Sidecars(b"FORBIDDENWORD !"))
        report = preview_import(word_list, file, ImportSettings())
        counts = Counter(report.counts)
        assert (report.lines, report.further) == (len(lines), expected["further"]), seed
        assert counts.total() == report.lines + report.further, seed
        assert (counts["refused"], counts["skipped"]) == (expected["refused"], expected["skipped"]), seed
        assert sum(report.skipped.values()) == counts["skipped"]
        assert counts["added"] == len(set(keys) - {word.replace("-", "") for word in WORDS[:20]}), seed
        total_counts += counts
    assert total_counts.keys() >= {"added", "repeated", "refused", "skipped"}
