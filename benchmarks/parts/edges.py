"""How many of the breaks next to a word's first and last letter are recovered after they are stripped."""

from benchmarks.measurement import Row
from patterns.engine.corpus import encode
from patterns.engine.opinion.edges import propose_edges
from tests.patterns.engine.word_lists import join_lines, load_real_words
from wordlists.core.text.spelling import insert_breaks, parse_breaks, strip_breaks


def measure_edge_recovery(words, marked_interval=0):
    """Return precision and recall, when one word in every `marked_interval` keeps its edges."""
    texts, margins, stripped = [], [], set()
    for line, word in enumerate(words):
        spelling, breaks = strip_breaks(word), set(parse_breaks(word))
        keeps_edges = marked_interval and line % marked_interval == 0
        edges = set() if keeps_edges else breaks & {1, len(spelling) - 1}
        stripped |= {(line, offset) for offset in edges}
        texts.append(insert_breaks(spelling, breaks - edges))
        margins.append(1 if keeps_edges else 2)
    proposals = propose_edges(encode(join_lines(texts), None, margins, margins))
    proposed = set(zip(proposals.lines.tolist(), proposals.offsets.tolist(), strict=True))
    return len(proposed & stripped) / len(proposed), len(proposed & stripped) / len(stripped)


def iter_rows():
    for name in ("la-liturgical", "uk-wiktionary"):
        words = list({strip_breaks(word): word for word in load_real_words(name)}.values())
        for marked_interval, marked in ((0, "no word"), (5, "a fifth")):
            precision, recall = measure_edge_recovery(words, marked_interval)
            yield Row(f"{name}, {marked} marked", f"precision {precision:.1%}, recall {recall:.1%}")
