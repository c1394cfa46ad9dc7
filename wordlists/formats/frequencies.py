"""Reading word frequencies from a file that is either a frequency list or running text."""

from msgspec.structs import replace

from hyphsite.errors import InputError
from wordlists.core.blocks import Block
from wordlists.formats.batches import ParsedWord
from wordlists.formats.detection import infer_format_from_name
from wordlists.formats.options import ReadOptions
from wordlists.formats.readers import WordReader, read_words
from wordlists.formats.word_blocks import WordBlock


def read_frequencies(data: bytes, name: str, options: ReadOptions) -> tuple[WordBlock, WordReader]:
    """Return the words of `data` with their frequencies, and the exhausted reader. A key may recur.

    A file is running text unless it has frequencies, or its file name `name` gives another format.
    `options.format` is ignored. Raise InputError if the file is invalid, or is a list without frequencies.
    """
    is_list = bool(infer_format_from_name(name))
    try:
        reader = read_words(data, name, replace(options, format=""))
        is_list |= reader.format in ("frequency", "xlsx")
        words = Block.concat(reader.iter_blocks(), ParsedWord)
        if words.has_value("frequency").any():
            return words, reader
        if is_list:
            raise InputError(f"{name}: its words have no frequencies. Give a frequency list or a text.")
    except InputError:
        if is_list:
            raise
    reader = read_words(data, name, replace(options, format="text"))
    return Block.concat(reader.iter_blocks(), ParsedWord), reader
