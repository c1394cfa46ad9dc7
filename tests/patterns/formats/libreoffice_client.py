"""Query a running LibreOffice for breaks. The system's Python runs this script, since only it has `uno`.

Arguments: the name of LibreOffice's pipe, and optionally `respelt`.

Input: JSON, words by locale. Output: JSON, hyphenations by locale.
"""

import json
import sys
import time

import uno
from com.sun.star.connection import NoConnectException
from com.sun.star.lang import Locale


def connect_to_office(pipe):
    local_context = uno.getComponentContext()
    resolver = local_context.ServiceManager.createInstanceWithContext(
        "com.sun.star.bridge.UnoUrlResolver", local_context
    )
    for _ in range(600):
        try:
            return resolver.resolve(f"uno:pipe,name={pipe};urp;StarOffice.ComponentContext")
        except NoConnectException:
            time.sleep(0.2)
    sys.exit("LibreOffice did not start.")


def build_locale(tag):
    """Return the UNO locale for `tag`. A tag with more than a language and a region is a variant of `qlt`."""
    language, *subtags = tag.split("-")
    region = next((subtag for subtag in subtags if len(subtag) == 2), "")
    return Locale(language, region, "") if subtags in ([], [region]) else Locale("qlt", region, tag)


def query_hyphenation(hyphenator, word, tag):
    hyphens = hyphenator.createPossibleHyphens(word, build_locale(tag), ())
    return hyphens.getPossibleHyphens().replace("=", "-") if hyphens else word


def query_line_pairs(hyphenator, word, tag):
    """Return the pair of lines for each maximum length of the first. Only this call changes the spelling."""
    pairs = set()
    for max_leading in range(1, len(word)):
        if hyphenated := hyphenator.hyphenate(word, build_locale(tag), max_leading, ()):
            text, end = hyphenated.getHyphenatedWord(), hyphenated.getHyphenPos() + 1
            pairs.add((text[:end], text[end:]))
    return sorted(pairs)


query = query_line_pairs if sys.argv[2:] == ["respelt"] else query_hyphenation
context = connect_to_office(sys.argv[1])
services = context.ServiceManager
hyphenator = services.createInstanceWithContext(
    "com.sun.star.linguistic2.LinguServiceManager", context
).getHyphenator()
words_by_locale = json.load(sys.stdin)
json.dump(
    {tag: [query(hyphenator, word, tag) for word in words] for tag, words in words_by_locale.items()},
    sys.stdout,
)
services.createInstanceWithContext("com.sun.star.frame.Desktop", context).terminate()
