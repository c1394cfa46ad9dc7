"""Reading a Hunspell dictionary: its stems, or all the forms that its .aff file generates from them."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import accumulate, islice
from typing import NamedTuple

from hyphsite.errors import InputError
from wordlists.core.text.spelling import to_lower
from wordlists.formats.affixes import AffixFile, Flags, Inflector
from wordlists.formats.batches import (
    BLANK_REASON,
    COMMENT_REASON,
    InputFile,
    NormalisedBatch,
    RawRow,
    normalise_rows,
)
from wordlists.formats.decoding import iter_numbered_lines
from wordlists.formats.form_counts import FormCounter
from wordlists.formats.options import AmbiguousInputError

MAX_FORMS = 20_000_000
STEM_SAMPLE_STEP = 200  # among the stems that have the same flags
# After a stem come its flags, then fields such as `po:noun`.
_STEM_LINE = re.compile(r"(?P<stem>.*?)(?:/(?<!\\/)(?P<flags>\S*)|\t| \w\w:|$)")
_STEM_FIELD = re.compile(r"(?<!\S)st:(\S+)")


class DictionaryStem(NamedTuple):
    """One line of a .dic file. `line` is its line number."""

    line: int
    text: str
    flags: Flags
    fields: str  # the text of the line after the stem


def read_hunspell(file: InputFile) -> Iterator[NormalisedBatch]:
    """Return batches of the dictionary's stems, or of all their forms if the options request them.

    Raise `AmbiguousInputError` if the .aff file is needed and missing.
    """
    options, affix_data = file.options, file.sidecars.affixes
    if options.generates_forms and not affix_data:
        raise AmbiguousInputError(
            "the forms of a Hunspell dictionary come from its .aff file", "affixes", {}, "affixes"
        )
    if not (affix_data or options.without_affixes) and re.search(r"\w/\S", file.text):
        message = "a Hunspell dictionary also lists misspellings, and only its .aff file says which they are"
        raise AmbiguousInputError(
            message, "without_affixes", {"true": "Take every line as a word"}, "affixes"
        )
    affix_file = AffixFile(affix_data, options.encoding)
    if options.generates_forms:
        return _deduplicate_rejections(
            file, normalise_rows(file, FormGenerator(file, affix_file).iter_rows())
        )
    file.notes.append("Only a Hunspell dictionary's stems are read, unless you ask for all their forms.")
    return normalise_rows(file, _iter_stem_rows(file, affix_file))


def _iter_stems(file: InputFile, affix_file: AffixFile) -> Iterator[DictionaryStem]:
    """Yield the stems of `file`, and record its other lines as skipped."""
    is_past_header, deletion_table = False, dict.fromkeys(map(ord, affix_file.get_setting("IGNORE")))
    for line_number, line in iter_numbered_lines(file.text):
        match = _STEM_LINE.match(line)
        assert match
        if not line.strip():
            file.skip_line(line_number, line, BLANK_REASON)
        elif not is_past_header and (is_past_header := bool(re.match(r"\s*[0-9]+(\s|$)", line))):
            file.skip_line(line_number, line, "the number of stems")
        elif not match["stem"].strip() or line[0] == "#":
            file.skip_line(line_number, line, COMMENT_REASON)
        else:
            is_past_header, text = True, match["stem"].strip()
            text = text.translate(deletion_table) if deletion_table and file.options.generates_forms else text
            yield DictionaryStem(
                line_number, text, affix_file.parse_flags(match["flags"] or ""), line[match.end("stem") :]
            )


def _get_skip_reason(stem: DictionaryStem, affix_file: AffixFile, inflector: Inflector | None = None) -> str:
    """Return why `stem` is not a word by itself, or "" if it is one.

    A stem that needs an affix is a word if `inflector` generates it, as with an empty suffix.
    """
    if not affix_file.forbidden_flags.isdisjoint(stem.flags):
        return "a forbidden word, which is a misspelling"
    if affix_file.special_flags["ONLYINCOMPOUND"] in stem.flags:
        return "only part of compounds"
    if affix_file.need_affix_flags.isdisjoint(stem.flags) or (
        inflector and stem.text in inflector.iter_forms(stem.text, stem.flags)
    ):
        return ""
    return "a stem that is no word without an affix"


def _iter_stem_rows(file: InputFile, affix_file: AffixFile) -> Iterator[RawRow]:
    convert_output = affix_file.build_converter("OCONV")
    inflector = Inflector(affix_file, only_empty=True) if any(affix_file.need_affix_flags) else None
    for stem in _iter_stems(file, affix_file):
        if reason := _get_skip_reason(stem, affix_file, inflector):
            file.skip_line(stem.line, stem.text + stem.fields, reason)
        else:
            yield RawRow(stem.line, convert_output(stem.text))


def _deduplicate_rejections(file: InputFile, batches: Iterator[NormalisedBatch]) -> Iterator[NormalisedBatch]:
    """Yield `batches`, keeping one rejection for each line.

    A stem such as `3D` is rejected in each of its forms.
    """
    stats, start = file.stats, 0
    for batch in batches:
        rejection_by_line = {
            rejected_line.line: rejected_line for rejected_line in reversed(stats.rejected_lines[start:])
        }
        stats.extra_word_count -= len(stats.rejected_lines) - start - len(rejection_by_line)
        stats.rejected_lines[start:] = reversed(rejection_by_line.values())
        start = max(len(stats.rejected_lines) - 1, 0)  # its line may continue in the next batch
        yield batch


class FormGenerator:
    """Generates the forms of all stems.

    A form of a forbidden stem is omitted, unless it is itself a valid stem.
    """

    def __init__(self, file: InputFile, affix_file: AffixFile) -> None:
        self.file, self.affix_file, self.inflector = file, affix_file, Inflector(affix_file)
        self.convert_input = affix_file.build_converter("ICONV")
        self.convert_output = affix_file.build_converter("OCONV")
        self.forbidden_flags = affix_file.forbidden_flags
        self.stems = list(_iter_stems(file, affix_file))
        self.field_aliases = affix_file.get_table("AM")
        self.forbidden_words = {stem.text for stem in self.stems if self.forbidden_flags & stem.flags}
        self.standalone_stems = {
            stem.text for stem in self.stems if not _get_skip_reason(stem, affix_file)
        } - self.forbidden_words
        self.attested_forms: dict[tuple[str, Flags], list[str]] | None = None
        self.form_count = 0
        if list_slug := file.options.attested_in:
            if list_slug not in file.sidecars.spelling_loaders:
                raise InputError(f"there is no list “{list_slug}” to attest its forms")
            self.attested_forms = self._find_attested_forms(file.sidecars.spelling_loaders[list_slug]())
            file.notes.append(f"Only the forms that the list “{list_slug}” has are read.")
        else:
            self._validate_form_count()
            for stem in self.stems:
                if self.forbidden_flags & stem.flags:
                    self.forbidden_words.update(
                        form for form in self._generate_forms(stem) if form not in self.standalone_stems
                    )
        file.notes.append("Each form counts as a further word on its stem's line. Compounds are not formed.")

    def _build_limit_error(self) -> InputError:
        message = (
            f"it has more than the limit of {MAX_FORMS:,} forms, but those that another list has can be kept"
        )
        if not (spelling_loaders := self.file.sidecars.spelling_loaders):
            return InputError(
                f"{message}: import a frequency list first, and name that list as --attested-in"
            )
        return AmbiguousInputError(
            message, "attested_in", {slug: f"Keep the forms in “{slug}”" for slug in spelling_loaders}
        )

    def _validate_form_count(self) -> None:
        """Raise `InputError` if the stems have more than MAX_FORMS forms, without generating any.

        The count is estimated from a sample of the stems of each set of flags. If the estimate is within a
        factor of 2 of MAX_FORMS, all stems are counted.
        """
        count_forms = FormCounter(self.inflector).count_forms
        texts_by_flags = defaultdict[Flags, list[str]](list)
        for stem in self.stems:
            texts_by_flags[stem.flags].append(stem.text)
        estimate = 0.0
        for flags, texts in sorted(texts_by_flags.items(), key=lambda item: -len(item[1])):
            sample = texts[::STEM_SAMPLE_STEP]
            for text in sample:
                estimate += count_forms(text, flags) * len(texts) / len(sample)
                if estimate > 2 * MAX_FORMS:
                    raise self._build_limit_error()
        totals = accumulate(count_forms(stem.text, stem.flags) for stem in self.stems)
        if estimate > MAX_FORMS / 2 and any(total > MAX_FORMS for total in totals):
            raise self._build_limit_error()

    def _generate_forms(self, stem: DictionaryStem) -> list[str]:
        """Return all forms of `stem`. Raise `InputError` once the total exceeds MAX_FORMS."""
        forms = list(
            islice(self.inflector.iter_forms(stem.text, stem.flags), MAX_FORMS + 1 - self.form_count)
        )
        self.form_count += len(forms)
        if self.form_count > MAX_FORMS:
            raise self._build_limit_error()
        return forms

    def _find_attested_forms(self, spellings: Iterable[str]) -> dict[tuple[str, Flags], list[str]]:
        """Return the `spellings` that the dictionary generates, by (stem, flags).

        The spellings are analysed and no form is generated, so MAX_FORMS does not apply.
        """
        flags_by_stem = defaultdict[str, list[Flags]](list)
        for stem in self.stems:
            flags_by_stem[stem.text].append(stem.flags)
        forms_by_stem = defaultdict[tuple[str, Flags], list[str]](list)
        for form in self._iter_case_variants(spellings, flags_by_stem):
            analyses = dict.fromkeys(self.inflector.iter_stems(form, flags_by_stem))
            if form in self.standalone_stems or not any(
                self.forbidden_flags & flags for _stem, flags in analyses
            ):
                for analysis in analyses:
                    forms_by_stem[analysis].append(form)
        return forms_by_stem

    def _iter_case_variants(self, spellings: Iterable[str], stems: Collection[str]) -> Iterator[str]:
        """Yield each of `spellings` unchanged, in lower case, and with the capitals of any matching stem.

        A frequency list is often in lower case, while the dictionary generates `Prahy` and `iPadu`.
        """
        language = self.file.options.language
        # The prefix of each stem up to its last capital, by its lower-case form.
        cased_prefixes = defaultdict[str, dict[str, None]](dict)
        for stem in stems:
            if end := max(
                (position for position, letter in enumerate(stem, 1) if letter.isupper()), default=0
            ):
                cased_prefixes[to_lower(stem[:end], language)][stem[:end]] = None
        for spelling in spellings:
            lowercase = self.convert_input(to_lower(spelling, language))
            capitalised = (
                prefix + lowercase[end:]
                for end in range(1, len(lowercase) + 1)
                for prefix in cased_prefixes.get(lowercase[:end], ())
            )
            yield from dict.fromkeys([self.convert_input(spelling), lowercase, *capitalised])

    def _get_lemma(self, stem: DictionaryStem) -> str:
        """Return the `st:` field of `stem`, or else its text.

        An irregular form has its own line, with such a field.
        """
        fields = stem.fields
        if self.field_aliases and (tokens := fields.split()):
            fields = " ".join(self.field_aliases.get(tokens[-1], ()))
        match = _STEM_FIELD.search(fields)
        return unicodedata.normalize("NFC", self.convert_output(match[1] if match else stem.text))

    def _select_forms(self, stem: DictionaryStem) -> list[str]:
        """Return the distinct forms of `stem` that are valid words, after output conversion."""
        if self.forbidden_flags & stem.flags:
            return []
        candidates = (
            self._generate_forms(stem)
            if self.attested_forms is None
            else self.attested_forms.get((stem.text, stem.flags), [])
        )
        # A form such as `Haus-` is part of a compound that is written with a hyphen.
        forms = [
            form
            for form in dict.fromkeys(candidates)
            if form not in self.forbidden_words and (form == stem.text or form.strip("-") == form)
        ]
        if self.convert_input is self.convert_output:  # the file has no conversions
            return forms
        # Hunspell can never match a form that its input conversion changes.
        return [text for form in forms if self.convert_input(text := self.convert_output(form)) == form]

    def iter_rows(self) -> Iterator[RawRow]:
        """Yield a row for each form, and record a stem that has none as skipped."""
        file = self.file
        for stem in self.stems:
            if forms := self._select_forms(stem):
                file.stats.extra_word_count += len(forms) - 1
                lemma = self._get_lemma(stem)
                yield from [RawRow(stem.line, form, stem=lemma) for form in forms]
            else:
                default_reason = (
                    "a stem with no form" if self.attested_forms is None else "a stem with no attested form"
                )
                file.skip_line(
                    stem.line,
                    stem.text + stem.fields,
                    _get_skip_reason(stem, self.affix_file) or default_reason,
                )
