"""The user's options for reading a word list. The tables of choices map each value to its label."""

import shlex
from collections.abc import Callable, Iterator, Mapping
from typing import Annotated, Any, NamedTuple

import msgspec

from hyphsite.errors import InputError

FORMATS = {
    "wlh": "Hyphenated words (.wlh, pattmp)",
    "wls": "Bare words (.wls)",
    "wl": "Word and hyphenation (.wl)",
    "wortliste": "German wortliste",
    "frequency": "Frequency list",
    "csv": "CSV table",
    "tsv": "Tab-separated table",
    "xlsx": "Excel workbook (.xlsx)",
    "dic": "Hunspell dictionary (.dic)",
    "tex": "TeX \\hyphenation blocks",
    "paratext": "Paratext's hyphenatedWords.txt",
    "libreoffice": "LibreOffice user dictionary (.dic)",
    "indesign": "InDesign word list",
    "hyphenopoly": "Hyphenopoly exceptions (.json)",
    "wiktionary": "Wiktionary JSONL",
    "text": "Running text",
    "document": "Document (.docx, .odt, .epub, HTML, Markdown, LaTeX, USFM)",
}
HYPHENATED_FORMATS = ("wlh", "wl", "wortliste", "tex", "hyphenopoly")  # in which every word has breaks
ORTHOGRAPHIES = {"reformed": "Reformed", "traditional": "Traditional", "swiss": "Swiss traditional"}
MIDDLE_DOT_CHOICES = {"break": "A break", "none": "No break", "letter": "Part of the word, as in Catalan"}
HYPHEN_CHOICES = {"break": "A break", "letter": "A real hyphen"}
TEX_BRANCH_CHOICES = {"if": "The one before \\else", "else": "The one after \\else", "both": "Both"}
EQUALS_CHOICES = {"break": "A plain break", "joint": "The joint of a compound"}


class OptionSpec(NamedTuple):
    """Metadata of an option, from which forms, the API and commands build their fields."""

    label: str
    help: str = ""
    choices: Mapping[str, str] = {}
    limit: int = 1000  # the maximum length of a string, or the maximum value of a number
    flag: str = ""  # the command-line flag, if it differs from the field's name


def iter_option_specs(*structs: type[msgspec.Struct]) -> Iterator[tuple[str, OptionSpec, Any]]:
    """Yield (name, spec, default) for each field of `structs` that has an `OptionSpec`.

    The option's type is that of its default. A default of None means an optional `bool`.
    """
    for struct in structs:
        for field in msgspec.structs.fields(struct):
            for option in getattr(field.type, "__metadata__", ()):
                yield field.name, option, field.default


class AmbiguousInputError(InputError):
    """A file can be read in several ways, and the user must choose.

    `option` names the field that resolves the ambiguity. `choices` maps its valid values to their labels.
    `file_option` names an additional file that would resolve it better.
    """

    def __init__(self, message: str, option: str, choices: Mapping[str, str], file_option: str = "") -> None:
        super().__init__(message)
        self.option, self.choices, self.file_option = option, choices, file_option

    def format_for_shell(self) -> str:
        """Return the message, with the choices as command-line options."""

        def format_flag(option: str, value: str) -> str:
            flag = option.replace("_", "-")
            return {"true": f"--{flag}", "false": f"--no-{flag}"}.get(value, f"--{flag} {shlex.quote(value)}")

        return f"{self}. Give {self._format_choices(format_flag)}."

    def format_for_api(self) -> str:
        """Return the message, with the choices as request parameters."""
        return f"{self}. Send {self._format_choices('{}={}'.format)}."

    def format_for_page(self, *structs: type[msgspec.Struct]) -> str:
        """Return the message for a page that has no buttons for `choices`.

        Its fields are those of `ReadOptions` and `structs`.
        """
        specs = iter_option_specs(ReadOptions, *structs)
        label = next(option.label for name, option, _default in specs if name == self.option)
        if list(self.choices) == ["true"]:
            return f"{self}. Go back, and tick “{label}”."
        return f"{self}. Go back, and set “{label}” to {self._format_choices(lambda _option, value: value)}."

    def _format_choices(self, format_choice: Callable[[str, str], str]) -> str:
        alternatives = [format_choice(self.file_option, "FILE")] if self.file_option else []
        for value, label in self.choices.items():
            meaning = "" if label == value else f" ({label[0].lower()}{label[1:]})"
            alternatives.append(format_choice(self.option, value) + meaning)
        return " or ".join(alternatives)


FORMS_HELP = "For a Hunspell dictionary with its .aff file. Otherwise only the stems are read."
ATTESTED_HELP = (
    "A list of the project, such as a frequency list. It helps with a dictionary of too many forms."
)
ENTRY_LANGUAGE_HELP = "Its code in the file, if that differs from the project's language: sh for hr."
NO_COLUMN = "none"
COLUMN_HELP = f"Name a column by its header or its number, or say “{NO_COLUMN}”."


class ReadOptions(msgspec.Struct, frozen=True):
    """Options for reading a word list. An empty string means that the value is detected from the file."""

    format: Annotated[str, OptionSpec("Format", choices=FORMATS)] = ""
    language: str = ""
    encoding: Annotated[str, OptionSpec("Encoding", "If it is not UTF-8: windows-1250, for example.")] = ""
    word_column: Annotated[str, OptionSpec("Column of words", COLUMN_HELP)] = ""
    hyphenation_column: Annotated[str, OptionSpec("Column of hyphenated words")] = ""
    frequency_column: Annotated[str, OptionSpec("Column of frequencies")] = ""
    weight_column: Annotated[str, OptionSpec("Column of weights")] = ""
    lemma_column: str = ""
    sheet: Annotated[str, OptionSpec("Sheet of a workbook")] = ""
    orthography: Annotated[str, OptionSpec("Orthography of a wortliste", choices=ORTHOGRAPHIES)] = "reformed"
    middle_dot: Annotated[str, OptionSpec("A middle dot is", choices=MIDDLE_DOT_CHOICES)] = ""
    hyphen: Annotated[str, OptionSpec("A single hyphen is", choices=HYPHEN_CHOICES)] = ""
    member: Annotated[str, OptionSpec("File to read in a zip archive")] = ""
    without_affixes: Annotated[bool, OptionSpec("Read a Hunspell dictionary without its .aff file")] = False
    forms: Annotated[bool, OptionSpec("Make all inflected forms", FORMS_HELP)] = False
    attested_in: Annotated[
        str, OptionSpec("Make only the forms that are in this list", ATTESTED_HELP, limit=200)
    ] = ""
    equals: Annotated[str, OptionSpec("An equals sign is", choices=EQUALS_CHOICES)] = ""
    entry_language: Annotated[
        str, OptionSpec("Language to read in a dump or a document", ENTRY_LANGUAGE_HELP, limit=50)
    ] = ""
    tex_branch: Annotated[str, OptionSpec("Branch of a TeX conditional", choices=TEX_BRANCH_CHOICES)] = ""

    @property
    def generates_forms(self) -> bool:
        return self.forms or bool(self.attested_in)
