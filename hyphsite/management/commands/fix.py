import re
from argparse import ArgumentParser
from typing import TYPE_CHECKING, Any

from hyphsite.errors import InputError
from hyphsite.management import arguments, base, file_io
from patterns.formats.editable_file import EditablePatternFile, format_unified_diff
from patterns.formats.writer import FORMATS, parse_extension
from wordlists.core.text.spelling import compute_key, parse_breaks, strip_breaks, to_lower
from wordlists.core.text.spelling_changes import strip_spelling_changes
from wordlists.formats.decoding import decompress
from wordlists.formats.readers import read_training_text

if TYPE_CHECKING:
    from patterns.engine.hyphenator import Hyphenator
    from patterns.engine.opinion.model import Priors


class Command(base.FileCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("patterns", metavar="PATTERNS", help="a .pat, .tex or .dic file")
        parser.add_argument("corrections", metavar="CORRECTIONS", help="words, hyphenated as they should be")
        parser.add_argument("-o", "--output", required=True, metavar="OUT", help="may be PATTERNS itself")
        parser.add_argument(
            "--vocabulary",
            metavar="FILE",
            help="words of the language, best with frequencies: the more the safer",
        )
        parser.add_argument("--keep", metavar="WORDS", help="hyphenated words that must not get worse")
        parser.add_argument("--patch", metavar="FILE", help="also write the change as a unified diff")
        arguments.add_minimum_options(parser, default=None)
        arguments.add_word_options(parser)
        arguments.add_pattern_encoding_option(parser)

    def run(self, **options: Any) -> None:
        list_paths = options["corrections"], options["vocabulary"], options["keep"]
        file_io.validate_output_path(options["output"], *list_paths)
        if options["patch"]:
            file_io.validate_output_path(
                options["patch"], options["output"], options["patterns"], *list_paths
            )
        file = file_io.load_editable_file(options["patterns"], options)
        self.report_pattern_notes(options["patterns"], file.contents)
        _validate_output_format(options["output"], file)
        options["language"] = language = options["language"] or file.contents.language
        minimums = arguments.resolve_minimums(options, file.contents)
        corrections = _read_corrections(options)
        keep_text = self.read_training_text(options["keep"], options) if options["keep"] else ""
        protected_texts = [
            text for text in re.sub("[0-9]", "", keep_text).split() if strip_breaks(text) not in corrections
        ]
        vocabulary, frequencies = (
            self.read_vocabulary(options["vocabulary"], options) if options["vocabulary"] else ("", [])
        )

        from patterns.patching.patch import patch_file
        from patterns.patching.words import HyphenatedWords

        words = (
            HyphenatedWords.from_texts(list(corrections.values())),
            HyphenatedWords.from_texts(protected_texts),
        )
        keys = to_lower(vocabulary, language)
        result = patch_file(file, *words, keys, minimums, priors=_build_priors(keys, frequencies))
        if result.failed_words:
            examples = ", ".join(word.expected for word in result.failed_words[:10])
            raise InputError(
                f"These words cannot come out as given: {examples}. A word contradicts a part of a word with "
                "a real hyphen, has a letter that the file's encoding lacks, or needs a break that the "
                "file's own rules forbid, as beside an apostrophe."
            )
        all_spellings = vocabulary + strip_breaks("\n".join(protected_texts))
        changes = (
            result.old_hyphenator.find_differences(result.new_hyphenator, all_spellings, changes=True)
            if result.file is not file
            else []
        )
        side_effects = [
            (old, new)
            for old, new in changes
            if compute_key(strip_spelling_changes(new), language) not in corrections
        ]
        file_io.write_file(options["output"], result.file.data)
        if options["patch"]:
            file_io.write_file(
                options["patch"],
                format_unified_diff(file, result.file, result.fixed_words, len(side_effects)),
            )
        self.stdout.write("".join(f"{old}\t{new}\n" for old, new in side_effects), ending="")
        for text in result.regressed_words:
            self.write_note(f"{text} gets worse: programs cannot tell it from a part of a corrected word.")
        self.report_suppressed_breaks(list(corrections.values()), result.new_hyphenator)
        self.report_line_changes(file, result.file)
        suffix = "; the others were right" * (len(result.fixed_words) < len(corrections))
        self.write_note(f"Words corrected: {len(result.fixed_words):,} of {len(corrections):,}{suffix}.")
        if all_spellings:
            self.write_note(f"Other words that change: {len(side_effects):,}.")
        elif result.fixed_words:
            self.write_note(
                "Other words may change too. Give --vocabulary to see them, and for safer patterns."
            )

    def report_suppressed_breaks(self, texts: list[str], hyphenator: "Hyphenator") -> None:
        """Write a note if the minimums of `hyphenator` suppress a break in any of `texts`."""
        left, right = hyphenator.left, hyphenator.right
        affected_parts = [
            part
            for text in texts
            for part in hyphenator.split_text(text)
            if any(not left <= gap <= len(strip_breaks(part)) - right for gap in parse_breaks(part))
        ]
        if affected_parts:
            self.write_note(
                f"The minimums of {left} and {right} leave out a break near the edge of some corrections: "
                f"{len(affected_parts):,}, such as {affected_parts[0]}."
            )

    def report_line_changes(self, old: EditablePatternFile, new: EditablePatternFile) -> None:
        """Write how many lines `new` adds to `old` or changes, and which letters are new to TeX."""
        before, after = old.data.splitlines(), new.data.splitlines()
        self.write_note(f"Lines added: {len(after) - len(before):,}.")
        if changed_count := len(set(before) - set(after)):
            self.write_note(f"Lines changed, since no added line could do it: {changed_count:,}.")
        if letters := new.find_new_tex_letters(old):
            self.write_note(f"New letters, which TeX must know when it loads the file: {' '.join(letters)}")


def _read_corrections(options: dict[str, Any]) -> dict[str, str]:
    """Return the texts of CORRECTIONS, by spelling.

    An invalid line raises InputError, because skipping it would leave a word wrong.
    """
    name, data = (
        file_io.get_display_name(options["corrections"]),
        decompress(file_io.read_file(options["corrections"])),
    )
    if not re.sub(rb"^\xef\xbb\xbf|[#%].*|\s", b"", data):
        return {}
    lines, rejected_lines = read_training_text(data, name, arguments.build_read_options(options))
    if rejected_lines:
        raise InputError(
            f"{name}, line {rejected_lines[0].line}: {rejected_lines[0].text!r} {rejected_lines[0].reason}."
        )
    corrections: dict[str, str] = {}
    for text in re.sub("[0-9]", "", lines).split():
        if (other := corrections.setdefault(strip_breaks(text), text)) != text:
            raise InputError(f"{name} has both {other} and {text}. Keep one of them.")
    return corrections


def _build_priors(keys: str, frequencies: list[int]) -> "Priors":
    """Return the model's priors for `keys`, one per line, and their `frequencies`."""
    import numpy as np

    from patterns.engine.opinion.model import Priors
    from patterns.generating.lexicon import build_lexicon
    from wordlists.core.text.strings import Strings

    return Priors(lexicon=build_lexicon(Strings.from_lines(keys), np.array(frequencies, np.int64)))


def _validate_output_format(output: str, file: EditablePatternFile) -> None:
    """Raise InputError if the extension of `output` names another format than that of `file`."""
    output_extension, input_extension = parse_extension(output), parse_extension(file.name)
    if output_extension != input_extension and output_extension in FORMATS and input_extension in FORMATS:
        raise InputError(
            f"{output}: “fix” keeps the file's format. Name a .{input_extension} file, and then convert that."
        )
