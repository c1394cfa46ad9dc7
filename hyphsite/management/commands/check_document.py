from argparse import ArgumentParser
from collections import Counter
from typing import Any

from hyphsite.errors import InputError
from hyphsite.management import arguments, base, file_io
from patterns.documents.findings import Finding, Reason, Severity
from patterns.formats.pattern_file import parse_language_tag
from wordlists.formats.documents.reading import read_prose
from wordlists.formats.documents.words import count_words
from wordlists.formats.readers import prefix_errors

SEVERITY_LABELS = {
    Severity.BAD: "bad break",
    Severity.POSSIBLE: "possible bad break",
    Severity.UNLIKELY: "slight doubt",
    Severity.MISSED: "missed break",
}
REASON_TEMPLATES = {
    Reason.HOUSE_WORD: "the house style never breaks it",
    Reason.NAME: "the house style never breaks a name",
    Reason.LISTED: "a trusted list has the word",
    Reason.MODEL: "{:.0%} likely, judging by similar words",
}


class Command(base.FileCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("patterns", metavar="PATTERNS", help="a .pat, .tex, .dic or .xml file")
        parser.add_argument("document", metavar="DOCUMENT", help="a document, a zip of them, or plain text")
        parser.add_argument(
            "--against",
            metavar="WORDS",
            help="a trusted list of hyphenated words",
        )
        parser.add_argument(
            "--top", type=arguments.make_int_parser(1), metavar="N", help="only the first N words"
        )
        arguments.add_house_style_options(parser)
        arguments.add_minimum_options(parser, default=None)
        arguments.add_word_options(parser)
        arguments.add_pattern_encoding_option(parser)

    def run(self, **options: Any) -> None:
        file = self.read_patterns(options["patterns"], options)
        options["language"] = language = (
            options["language"] or file.language or parse_language_tag(options["patterns"])
        )
        name = file_io.get_display_name(options["document"])
        with prefix_errors(name):
            data = file_io.read_file(options["document"])
            if not (word_counts := count_words(read_prose(data, name, language, options["encoding"]))):
                raise InputError("there are no words in it")
        trusted_text = self.read_training_text(options["against"], options) if options["against"] else ""
        style = self.read_house_style(options)

        from patterns.documents.checking import check_units, count_units
        from patterns.documents.trusted_words import TrustedWords

        hyphenator = file.build_hyphenator(arguments.resolve_minimums(options, file), language)
        self.report_unseen_letters(hyphenator, "\n".join(word_counts))
        counts = count_units(word_counts, hyphenator)
        findings = check_units(counts, hyphenator, TrustedWords.from_text(trusted_text), style)
        self.stdout.write("".join(map(format_finding, findings[: options["top"]])), ending="")
        totals = Counter(finding.severity for finding in findings)
        summary = "; ".join(f"{label}: {totals[severity]:,}" for severity, label in SEVERITY_LABELS.items())
        self.write_note(f"Distinct words checked: {len(counts):,}; {summary}.")
        if not trusted_text:
            self.write_note("Give a trusted list with --against. Without one, most bad breaks go unnoticed.")


def format_finding(finding: Finding) -> str:
    """Return the output line of `finding`."""
    evidence = REASON_TEMPLATES[finding.reason].format(min(finding.probability, 0.99))
    reason = f"{SEVERITY_LABELS[finding.severity]}: {evidence}"
    return f"{finding.text}\t{finding.proposal}\t{finding.frequency}\t{reason}\n"
