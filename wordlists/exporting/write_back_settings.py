"""The options of a write-back. The form, the API and the command all derive their fields from these."""

from collections.abc import Iterator
from typing import Annotated, Any

from msgspec import Struct

from wordlists.formats.options import OptionSpec, ReadOptions, iter_option_specs
from wordlists.models import MAX_HYPHEN_MINIMUM

READ_OPTION_NAMES = (
    "format",
    "encoding",
    "word_column",
    "hyphenation_column",
    "frequency_column",
    "orthography",
    "middle_dot",
    "hyphen",
    "equals",
)
OVERWRITE_HELP = "Only for a file of which no version was imported."


class WriteBackSettings(Struct, frozen=True):
    """Options that select which words and breaks are written."""

    predictions: Annotated[
        bool, OptionSpec("Write predictions too", "They will look like breaks that people gave.")
    ] = False
    no_new_words: Annotated[bool, OptionSpec("Add no new words")] = False
    left: Annotated[
        int, OptionSpec("Fewest letters before a break that is added", limit=MAX_HYPHEN_MINIMUM)
    ] = 1
    right: Annotated[int, OptionSpec("Fewest letters after it", limit=MAX_HYPHEN_MINIMUM)] = 1
    overwrite: Annotated[bool, OptionSpec("The list's words replace the file's", OVERWRITE_HELP)] = False


def iter_write_back_options() -> Iterator[tuple[str, OptionSpec, Any]]:
    """Yield (name, spec, default) for each option of a write-back."""
    yield from iter_option_specs(WriteBackSettings)
    yield from (option for option in iter_option_specs(ReadOptions) if option[0] in READ_OPTION_NAMES)
