"""Run Apache FOP. It takes seconds to start, so one run tests many files."""

import os
import re
import subprocess
from itertools import accumulate
from string import ascii_lowercase
from xml.etree import ElementTree
from xml.sax.saxutils import escape

from tests.external_resources import require_program

DOCUMENT = """<root xmlns="http://www.w3.org/1999/XSL/Format">
<layout-master-set><simple-page-master master-name="page" page-height="5000mm" page-width="{width}">
<region-body/></simple-page-master></layout-master-set>{sequences}</root>"""
SEQUENCE = (
    '<page-sequence master-reference="page"><flow flow-name="xsl-region-body">{}</flow></page-sequence>'
)
BLOCKS_PER_SEQUENCE = 200
# A run is too short to gain from Java's optimising compiler or its concurrent garbage collector.
JAVA_OPTIONS = {"JAVA_TOOL_OPTIONS": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"}


def typeset_words(configuration, blocks, directory):
    """Return FOP's breaks for `blocks`, pairs of attributes and a word. The zero width forces all breaks."""
    elements = [
        f'<block id="{index}" {attributes}>{escape(word)}</block>'
        for index, (attributes, word) in enumerate(blocks)
    ]
    sequences = (
        SEQUENCE.format("".join(elements[start : start + BLOCKS_PER_SEQUENCE]))
        for start in range(0, len(elements), BLOCKS_PER_SEQUENCE)
    )
    (directory / "words.fo").write_text(DOCUMENT.format(width="1pt", sequences="".join(sequences)), "utf-8")
    (directory / "fop.xconf").write_text(configuration, "utf-8")
    command = [require_program("fop"), "-c", "fop.xconf", "words.fo", "-at", "areas.xml"]
    completed = subprocess.run(
        command,
        cwd=directory,
        env=os.environ | JAVA_OPTIONS,
        capture_output=True,
        text=True,
        timeout=600,
        check=False,
    )
    assert completed.returncode == 0, re.findall(r"\w+(?:Exception|Error)\b.*", completed.stderr)[:3]
    lines = [[] for _ in blocks]
    for block in ElementTree.parse(directory / "areas.xml").iterfind(".//block[@prod-id]"):
        for line in block.iter("lineArea"):
            lines[int(block.get("prod-id"))].append("".join(word.text for word in line.iter("word")))
    return [tuple(accumulate(len(chunk) - 1 for chunk in chunks[:-1])) for chunks in lines]


def hyphenate_with_fop(trials, directory):
    """Return the breaks for each of `trials`, tuples of a file's bytes, its minimums and words."""
    blocks = []
    for index, (data, (left, right), words) in enumerate(trials):
        language = "q" + ascii_lowercase[index // 26] + ascii_lowercase[index % 26]
        (directory / f"{language}.xml").write_bytes(data)
        attributes = (
            f'language="{language}" hyphenate="true" '
            f'hyphenation-remain-character-count="{left}" hyphenation-push-character-count="{right}"'
        )
        blocks += [(attributes, word) for word in words]
    breaks = iter(typeset_words("<fop><hyphenation-base>.</hyphenation-base></fop>", blocks, directory))
    return [[next(breaks) for _ in words] for _, _, words in trials]
