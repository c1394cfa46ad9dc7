"""Sample `.dic` files, and libhyphen's own output for them."""

import random
import re

import pyphen
import wordfreq

from patterns.formats.editable_file import EditablePatternFile
from patterns.formats.libhyphen import parse_dic
from patterns.patching.patch import build_hyphenator
from tests.external_resources import import_reference_tool
from wordlists.core.text.spelling import strip_breaks
from wordlists.core.text.spelling_changes import apply_spelling_changes

GERMAN = b"""UTF-8
COMPOUNDLEFTHYPHENMIN 2
COMPOUNDRIGHTHYPHENMIN 3
NOHYPHEN -,'
1-1
1'1
haus1
motor1
schif1fahrt/ff=f,5,2
NEXTLEVEL
1to
1te
1de
1re
1se
c1k/k=k,1,2
"""
HUNGARIAN = b"UTF-8\n1ny\n1la\n1sz\ns5s2z/sz=,1,1\nn5ny/ny=ny,1,3\n"
WORDFREQ_LANGUAGES = {"hr": "sh", "nn": "nb", "sr": "sh"}


def build_dic_hyphenator(data, name="x.dic"):
    file = EditablePatternFile.read(data, name)
    return build_hyphenator(file, (file.contents.left or 2, file.contents.right or 2))


def hyphenate_with_libhyphen(data, words, directory):
    """Return `words` as libhyphen prints them with `data`: spelling changes applied, a real hyphen as `-`."""
    path = directory / "oracle.dic"
    path.write_bytes(data)
    return list(import_reference_tool("libhyphen_oracle").printed(path, words))


def list_libreoffice_files():
    return sorted(set(pyphen.LANGUAGES.values()))


def load_frequent_words(path, count):
    """Return up to `count` frequent words in the encoding of `path`; none if wordfreq lacks the language."""
    language = path.stem.split("_")[1]
    language = WORDFREQ_LANGUAGES.get(language, language)
    if language not in wordfreq.available_languages():
        return []
    codec = parse_dic(path.read_bytes().splitlines()[0], path.name).encoding
    words = (word for word in wordfreq.top_n_list(language, count * 5 // 4) if word == strip_breaks(word))
    words = (word for word in words if re.fullmatch(r"[^\W\d_]+(['·][^\W\d_]+)*", word))
    return [word for word in words if word.encode(codec, "replace").decode(codec) == word][:count]


def generate_dic_file(seed):
    """Return a small two-level file that uses every feature of the format, and test words for it."""
    rng = random.Random(seed)
    letters = "abcé"

    def generate_letters(min_length, max_length):
        return "".join(rng.choices(letters, k=rng.randint(min_length, max_length)))

    def generate_level(count, digits, change_probability):
        for _ in range(count):
            text = generate_letters(2, 4)
            gaps = [rng.choice(digits) for _ in range(len(text) + 1)]
            change = ""
            if rng.random() < change_probability:
                start = rng.randrange(len(text) - 1)
                gaps = [""] * len(gaps)
                gaps[start + 1] = rng.choice("357")
                change = f"/{generate_letters(1, 1)}={generate_letters(0, 1)},{start + 1},1"
            pattern = "".join(gap + letter for gap, letter in zip(gaps, [*text, ""], strict=True))
            dots = rng.choice(["{}", "{}", "{}", ".{}", "{}."])
            if "." in dots:
                pattern = pattern.lstrip("1234") if dots[0] == "." else pattern.rstrip("1234")
            yield dots.format(pattern) + change

    encoding = rng.choice(["UTF-8", "ISO8859-1"])
    names = "LEFT", "RIGHT", "COMPOUNDLEFT", "COMPOUNDRIGHT"
    lines = [
        encoding,
        *(f"{name}HYPHENMIN {rng.randint(1, 3)}" for name in names if rng.random() < 0.8),
    ]
    if seed % 4:
        lines += [
            f"NOHYPHEN ',{generate_letters(2, 3)}",
            "1'1",
            "a1bc",
            *generate_level(6, ["", "", "", "1", "2"], 0.15),
            "NEXTLEVEL",
        ]
    lines += [*generate_level(25, ["", "", "1", "2", "3", "4"], 0.15), "c5ca/b=,1,1"]
    words = [
        generate_letters(1, 12) + rng.choice(["", "", "", f"'{generate_letters(1, 6)}"]) for _ in range(200)
    ]
    data = "\n".join([*lines, ""]).encode(encoding)
    texts = build_dic_hyphenator(data).hyphenate("\n".join(words), changes=True).split()
    return data, [
        word for word, text in zip(words, texts, strict=True) if fits_libhyphen_buffer(word, text, encoding)
    ]


def fits_libhyphen_buffer(word, text, encoding):
    """Tell whether libhyphen can print `text`.

    Version 2.8.8 truncates the output, or crashes, if a change ends far beyond the length of `word`.
    """
    return (
        len(apply_spelling_changes(text[: text.rfind("}") + 1]).encode(encoding))
        <= len(word.encode(encoding)) + 3
    )
