"""The options of an import. The form, the API and the command all derive their fields from these."""

from collections.abc import Iterator
from typing import Annotated, Any

import msgspec

from wordlists.formats.options import OptionSpec, ReadOptions, iter_option_specs
from wordlists.models import MAX_HYPHEN_MINIMUM
from wordlists.projects.lists import USE_DESCRIPTIONS

EDITED_EXPORT_HELP = (
    "Lines that repeat an export leave their words as they are. Say no if people checked every line."
)
MARGINS_HELP = "With margins of 2, the lack of a break beside the first or last letter says nothing."
OVERWRITE_HELP = "Otherwise a disagreement becomes a conflict for a linguist to resolve."
PREDICTED_HELP = "They count as predictions, and the list is pinned so that a round keeps them."
SYNC_HELP = (
    "Its corrections and removals come in too. One that meets a decision made here becomes a conflict."
)
VERSION_OF_HELP = "For a newer version. Its name confirms the removal of many words, or of the last ones."
SOURCE_HELP = "Who made it and where it is published. Exports and releases give this credit."


class ImportSettings(msgspec.Struct, frozen=True):
    """The source of a file, and how its words are merged. `ReadOptions` controls how it is parsed."""

    use: Annotated[str, OptionSpec("Use of the new list", choices=USE_DESCRIPTIONS)] = ""  # "" means training
    sync: Annotated[bool, OptionSpec("It is a newer version of an imported file", SYNC_HELP)] = False
    citation: Annotated[str, OptionSpec("Source", SOURCE_HELP, flag="source")] = ""
    licence: Annotated[str, OptionSpec("Licence", limit=200)] = ""
    predicted: Annotated[bool, OptionSpec("A machine made its breaks", PREDICTED_HELP)] = False
    overwrite: Annotated[bool, OptionSpec("Its breaks replace sourced and reviewed ones", OVERWRITE_HELP)] = (
        False
    )
    edited_export: Annotated[
        bool | None, OptionSpec("It is an edited export from this site", EDITED_EXPORT_HELP)
    ] = None
    version_of: Annotated[str, OptionSpec("The imported file that it replaces", VERSION_OF_HELP)] = ""
    left: Annotated[int, OptionSpec("Left margin", limit=MAX_HYPHEN_MINIMUM)] = 2
    right: Annotated[int, OptionSpec("Right margin", MARGINS_HELP, limit=MAX_HYPHEN_MINIMUM)] = 2


def iter_import_options() -> Iterator[tuple[str, OptionSpec, Any]]:
    """Return (name, spec, default) for each option of `ImportSettings` and `ReadOptions`."""
    return iter_option_specs(ImportSettings, ReadOptions)
