"""Loading an input file from disk within the size limit."""

from pathlib import Path

from wordlists.formats import decoding


def read_input_file(path: Path) -> bytes:
    """Return the bytes of the file at `path`, or those of `compact_dump` for a dump over the size limit.

    Raise `InputError` for any other file over the limit, after reading only its start.
    """
    size = path.stat().st_size
    if size <= decoding.MAX_BYTES:
        return path.read_bytes()
    # The readers are slow to load, and a command on pattern files needs none.
    from wordlists.formats.dumps import is_dump, iter_dump_lines
    from wordlists.formats.readers import prefix_errors
    from wordlists.formats.wiktionary import compact_dump

    with prefix_errors(path.name), path.open("rb") as stream:
        if not is_dump(stream):
            decoding.validate_size(size, "the file")
        return compact_dump(iter_dump_lines(stream))
