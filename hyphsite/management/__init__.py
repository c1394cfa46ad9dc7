"""The help text of every command. It is here so that `hyphsite --help` need not import the commands."""

# These need no database, so they start without loading Django's apps.
FILE_COMMANDS = {
    "train": "Learn patterns from a hyphenated word list, as patgen does.",
    "hyphenate": (
        "Hyphenate words with patterns. One word a line; case is kept, and a real hyphen is written --."
    ),
    "hyphenate_document": "Add soft hyphens to an HTML, EPUB, .docx or .odt file, and change nothing else.",
    "evaluate": "Score patterns on a hyphenated list, or a profile by cross-validation.",
    "suspects": "Rank a list's words by how likely their breaks are wrong. Prints word, proposal and doubt.",
    "tune": "Find the best patterns that the time allows, by their score on held-out words.",
    "convert": (
        "Convert patterns for TeX, LibreOffice, libhyphen or FOP. The output's extension names the format."
    ),
    "fix": "Add a few lines to a pattern file, so that some words come out right. Prints what else changes.",
    "check_document": (
        "List the words of a document that patterns may break wrongly. Prints word, proposal, count, reason."
    ),
    "diff": "List the words that two pattern files break differently, frequent words first.",
}
DATABASE_COMMANDS = {
    "backup": "Write a consistent copy of everything to one file, even while serving.",
    "example": "Create the example projects: frequent Czech and English words, with nothing decided yet.",
    "export_kit": (
        "Write a zip of the words, letters and parameters on which patgen makes the same patterns."
    ),
    "export_list": "Write a word list to a file or to standard output. For a patgen kit, see export_kit.",
    "export_patterns": (
        "Write the patterns of a round or a release. The output's extension names the format."
    ),
    "import_list": "Import a file into a word list. Creates the project and the list if need be.",
    "import_patterns": "Import a pattern file as a project's base file. Creates the project if need be.",
    "migrate": "Back the database up and upgrade it. Other commands do this when they need to.",
    "reset_link": "Print a one-time link with which someone can choose a new password.",
    "restore": "Restore everything from a backup, into SQLite or PostgreSQL.",
    "retrain": "Run one whole round of the loop: train, hyphenate, train again, score and fill the queues.",
    "serve": "Serve the site and run its background jobs until stopped.",
    "worker": "Run background jobs until stopped. `serve` has workers of its own; this adds more.",
}
