import io
import zipfile

from wordlists.formats.archives import Sidecars
from wordlists.formats.options import ReadOptions
from wordlists.formats.readers import read_words


def parse_file(content, name="list.wlh", affixes=b"", **options):
    """Parse `content`, assert that every line is accounted for, and return the file and its words."""
    data = content.encode() if isinstance(content, str) else content
    file = read_words(data, name, ReadOptions(**options), Sidecars(affixes))
    words, stats = list(file), file.stats
    non_word_count = stats.repeat_count + len(stats.rejected_lines) + sum(count_skipped_lines(file).values())
    assert stats.line_count + stats.extra_word_count == len(words) + non_word_count
    return file, words


def parse_texts(content, name="list.wlh", **options):
    return [word.text for word in parse_file(content, name, **options)[1]]


def parse_rejected_line_numbers(content, name="list.wlh", **options):
    return [rejected_line.line for rejected_line in parse_file(content, name, **options)[0].rejected_lines]


def count_skipped_lines(file):
    return {reason: lines.count for reason, lines in file.stats.skipped_by_reason.items()}


def build_zip(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as file:
        for name, content in members.items():
            file.writestr(name, content)
    return buffer.getvalue()
