"""Documents: the non-words that Debian's manuals bring in, and the time and memory for soft hyphens."""

import random
import subprocess
import tempfile
from collections import Counter
from itertools import cycle, islice
from pathlib import Path

import pytest
from wordfreq import get_frequency_dict

from benchmarks.inputs import write_list
from benchmarks.measurement import Row, report_time_ratio, run_hyphsite
from tests.external_resources import require_program, require_shared_file
from tests.wordlists.formats.documents import samples
from tests.wordlists.formats.helpers import build_zip, parse_file
from wordlists.core.text.spelling import split_spelling_at_hyphens
from wordlists.formats.documents.reading import read_prose
from wordlists.formats.documents.words import iter_words

MANUALS = [  # (language, package, files)
    ("en", "debian-reference-en", "*.en.html"),
    ("en", "developers-reference", "*.epub"),
    ("de", "debian-reference-de", "*.de.html"),
    ("de", "developers-reference-de", "*.epub"),
    ("ru", "maint-guide-ru", "*.ru.html"),
    ("ru", "developers-reference-ru", "*.epub"),
]
HUNSPELL_DICTIONARIES = {"en": "en_US", "de": "de_DE", "ru": "ru_RU"}
ONE_LETTER_WORDS = {"en": "ai", "de": "", "ru": "авикосуя"}
TOP_WORD_COUNT, BOOK_WORD_COUNT, WORDS_PER_RUN = 1000, 200_000, 10


def iter_rows():
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        archives = [download_manual(directory, package, pattern) for _, package, pattern in MANUALS]
        for (language, package, _), archive in zip(MANUALS, archives, strict=True):
            yield report_non_words(directory, package, archive, language)
        paragraphs = [text for archive in archives[:2] for text in read_prose(archive, "manual.zip", "en")]
        for word_count in BOOK_WORD_COUNT, 10 * BOOK_WORD_COUNT:
            yield from iter_timing_rows(directory, build_book(paragraphs, word_count))


def download_package(directory, package):
    """Unpack the Debian `package` into `directory`, and return the root of its files."""
    if not (directory / package).exists():
        command = [require_program("apt-get"), "download", package]
        if subprocess.run(command, cwd=directory, capture_output=True).returncode:
            pytest.skip(f"needs Debian's {package}")
        subprocess.run(["dpkg", "-x", *directory.glob(f"{package}_*.deb"), directory / package], check=True)
    return directory / package


def download_manual(directory, package, pattern):
    """Return a zip archive of the files of `package` that match `pattern`."""
    paths = download_package(directory, package).rglob(pattern)
    return build_zip({path.name: path.read_bytes() for path in paths if path.is_file()})


def report_non_words(directory, package, archive, language):
    """List the frequent words that are stray letters, or have a part unknown to Hunspell and wordfreq."""
    counts = Counter()
    for word in parse_file(archive, "manual.zip", language=language)[1]:
        counts[word.key] += word.frequency
    parts_by_word = {word: split_spelling_at_hyphens(word) for word, _ in counts.most_common(TOP_WORD_COUNT)}
    parts = {part for word_parts in parts_by_word.values() for part in word_parts}
    unknown = find_misspellings(directory, parts - get_frequency_dict(language).keys(), language)
    unknown |= {word for word in parts_by_word if len(word) == 1 and word not in ONE_LETTER_WORDS[language]}
    words = [word for word, word_parts in parts_by_word.items() if unknown.intersection(word_parts)]
    return Row(f"{package}: unknown words among {TOP_WORD_COUNT:,}", f"{len(words)}: {' '.join(words)}")


def find_misspellings(directory, words, language):
    """Return those of the lower-case `words` that Hunspell rejects even with a capital."""
    name = HUNSPELL_DICTIONARIES[language]
    root = download_package(
        directory, "hunspell-ru" if language == "ru" else f"hunspell-{name.lower().replace('_', '-')}"
    )
    command = [require_program("hunspell"), "-l", "-i", "utf-8", "-d", root / "usr/share/hunspell" / name]
    text = "\n".join(map(str.capitalize, words))
    return set(
        subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout.lower().split()
    )


def build_book(paragraphs, word_count):
    """Return about `word_count` words, as a list for each paragraph. The shuffled `paragraphs` recur."""
    word_lists = [words for text in paragraphs if (words := [word for _, word in iter_words(text)])]
    random.Random(1).shuffle(word_lists)
    return list(islice(cycle(word_lists), -(-word_count * len(word_lists) // sum(map(len, word_lists)))))


def build_documents(book):
    """Return `book` in each format, by file name, with a formatting run for every WORDS_PER_RUN words."""

    def build_body(paragraph_tag, build_run):
        return "".join(
            f"<{paragraph_tag}>"
            + "".join(
                build_run(" ".join(words[i : i + WORDS_PER_RUN]) + ". ")
                for i in range(0, len(words), WORDS_PER_RUN)
            )
            + f"</{paragraph_tag}>"
            for words in book
        )

    html = build_body("p", "<span>{}</span>".format)
    return {
        "book.html": samples.build_xhtml(html).encode(),
        "book.epub": samples.build_epub(html),
        "book.docx": samples.build_docx(build_body("w:p", lambda text: samples.build_run(text, "<w:i/>"))),
        "book.odt": samples.build_odt(build_body("text:p", "<text:span>{}</text:span>".format)),
    }


def iter_timing_rows(directory, book):
    """Compare whole commands: `hyphenate_document` on `book` in each format, and `hyphenate` on its words."""
    patterns = require_shared_file("data/hyph-utf8/hyph-en-us.tex")
    words = [word for paragraph in book for word in paragraph]
    reference = run_hyphsite("hyphenate", patterns, write_list(directory / "book.wls", words), repeats=3)
    for name, data in build_documents(book).items():
        (directory / name).write_bytes(data)
        result = run_hyphsite("hyphenate_document", patterns, directory / name, "-o", directory / "out")
        title = f"{name}, {len(words):,} words, {result.megabytes:,.0f} MB of memory"
        yield report_time_ratio(title, result.seconds, reference.seconds, "hyphenate")
