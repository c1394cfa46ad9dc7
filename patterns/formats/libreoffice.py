"""Writing libhyphen's `.dic`, and the LibreOffice extension that installs it."""

import hashlib
import re
import textwrap
from collections.abc import Iterable
from dataclasses import replace

from hyphsite.errors import InputError
from patterns.engine.dic_rules import TEX_APOSTROPHE_RULES, DicRules, derive_tex_rules, get_libhyphen_rules
from patterns.engine.pattern_table import PatternTable, format_pattern_table
from patterns.formats.libhyphen import (
    APOSTROPHE_JOINT,
    HYPHEN_JOINT,
    MAX_LINE_BYTES,
    prepare_table,
    resolve_codec,
)
from patterns.formats.locales import expand_locales
from patterns.formats.package import (
    PatternPackage,
    PortablePackage,
    add_curly_patterns,
    add_curly_variants,
    build_zip,
    encode_lines,
    format_comment_lines,
    has_non_ascii_digit,
    list_nearby_characters,
    sanitise_lines,
)
from patterns.formats.pattern_file import can_encode, format_excerpt

COMBINING_ACCENTS = "".join(map(chr, range(0x300, 0x370)))


def format_dic_stem(package: PatternPackage) -> str:
    """Return the file name without its extension, such as `hyph_cs_CZ`."""
    return f"hyph_{package.tag.replace('-', '_')}"


def write_dic(source: PortablePackage) -> bytes:
    """Return `source` as a `.dic` file.

    Raises InputError if a line is too long, or if it has exceptions and rules that TeX cannot express.
    """
    package, rules = source.package, get_libhyphen_rules(source.package.rules)
    left, right = package.typesetting_minimums
    if rules and package.exceptions and rules.tex_loss_reason:
        raise InputError(f"{rules.tex_loss_reason} Such a file takes its exceptions from the command “fix”.")
    if not rules or package.exceptions:
        # Without a first level of our own, libhyphen would always split words at apostrophes.
        rules = DicRules((HYPHEN_JOINT,), left, right, ("-",))
        if package.rules == TEX_APOSTROPHE_RULES and derive_tex_rules([*source.table, *source.exceptions]):
            rules = DicRules((HYPHEN_JOINT, APOSTROPHE_JOINT), left, right, ("-", "'"))
        source = add_short_word_exceptions(
            PortablePackage(replace(package, patterns=format_pattern_table(source.table), rules=None))
        )
    if rules.longest_only:
        patterns = add_curly_variants([*package.patterns, *rules.changes, *rules.blanks])
    else:
        table = build_dic_table(PortablePackage(replace(source.package, rules=None)))
        # Pyphen does not support levels, and would break beside the separators at which words are split.
        separators = [text for text in rules.no_hyphen if f"1{text}1" in rules.joints and text not in table]
        patterns = [
            *add_curly_variants(f"2{separator}2" for separator in separators),
            *format_pattern_table(prepare_table(add_curly_patterns(table))),
        ]
    # Pyphen would take a digit of another script for a level. It keeps what follows a space, where
    # libhyphen stops, so this ending hides the pattern from Pyphen alone.
    lines = [f"{pattern} %" if has_non_ascii_digit(pattern) else pattern for pattern in patterns]
    joints = add_curly_variants(rules.joints)
    # Pyphen also mixes the levels, so a digit that forbids a joint would forbid a plain break there.
    if rules.splits_compounds and re.search("[2468]", "".join(line.partition("/")[0] for line in joints)):
        joints = [line if "/" in line else f"{line} %" for line in joints]
    codec = resolve_codec(rules.encoding, "")

    def filter_encodable(texts: Iterable[str]) -> list[str]:
        return [text for text in texts if can_encode(text, codec)]

    no_hyphen = ",".join(filter_encodable(add_curly_variants(rules.no_hyphen)))
    lines = [
        f"LEFTHYPHENMIN {left}",
        f"RIGHTHYPHENMIN {right}",
        f"COMPOUNDLEFTHYPHENMIN {rules.compound_left}",
        f"COMPOUNDRIGHTHYPHENMIN {rules.compound_right}",
        *[f"NOHYPHEN {no_hyphen}"] * bool(no_hyphen),
        *filter_encodable([*joints, "NEXTLEVEL", *lines]),
    ]
    if overlong_lines := [line for line in lines if len(line.encode(codec)) > MAX_LINE_BYTES]:
        raise InputError(
            f"libhyphen cannot read lines of over {MAX_LINE_BYTES} bytes, and this set has "
            f"{len(overlong_lines):,}, such as {format_excerpt(overlong_lines[-1])}. "
            "Leave out the longest exceptions."
        )
    credits = format_comment_lines(chunk for line in package.credits for chunk in _wrap_comment(line))
    return "\n".join([rules.encoding, *credits, *lines, ""]).encode(codec, "replace")


def write_oxt(source: PortablePackage) -> bytes:
    """Return `source` as a LibreOffice extension. Raises InputError if it has no language tag."""
    from xml.sax.saxutils import escape, quoteattr  # slow to load: it imports urllib

    package = source.package
    if package.tag == "und":
        raise InputError("A LibreOffice extension needs a language tag, such as cs or en-GB.")
    name = format_dic_stem(package)
    dic = write_dic(source)
    locales = " ".join(expand_locales(package.tag))
    # LibreOffice replaces an installed extension that has the same identifier.
    identifier = f"org.hyphsite.{name}"
    version = " ".join(sanitise_lines([package.version])) or hashlib.sha256(dic).hexdigest()[:8]
    return build_zip(
        {
            "META-INF/manifest.xml": _MANIFEST_XML.encode(),
            "description.xml": _DESCRIPTION_TEMPLATE.format(
                identifier=identifier,
                version=quoteattr(version),
                title=escape(" ".join(sanitise_lines([package.full_title]))),
            ).encode(),
            "dictionaries.xcu": _REGISTRY_TEMPLATE.format(
                identifier=identifier, name=name, locales=locales
            ).encode(),
            f"{name}.dic": dic,
            f"README_{name}.txt": encode_lines(package.credits),
        }
    )


def build_dic_table(source: PortablePackage) -> PatternTable:
    """Return the patterns of `source` with its exceptions inlined, and guards for combining marks."""
    return source.inline_exceptions(COMBINING_ACCENTS + list_nearby_characters(source.letters))


def add_short_word_exceptions(source: PortablePackage) -> PortablePackage:
    """Return `source` with exceptions for two-letter words, if its minimums require them.

    libhyphen does not apply the right minimum after a word's first byte, so it could break `ab`.
    """
    left, right = source.package.typesetting_minimums
    if left > 1 or right == 1:
        return source
    words = [first + second for first in source.letters if first.isascii() for second in source.letters]
    return PortablePackage(replace(source.package, exceptions=(*words, *source.package.exceptions)))


def _wrap_comment(line: str) -> list[str]:
    """Wrap `line` to fit MAX_LINE_BYTES: libhyphen 2.8.8 reads the end of a longer comment as a pattern."""
    max_character_bytes = max((len(character.encode()) for character in line), default=1)
    return textwrap.wrap(line, (MAX_LINE_BYTES - len("% ")) // max_character_bytes) or [""]


_MANIFEST_XML = """<?xml version="1.0" encoding="UTF-8"?>
<manifest:manifest xmlns:manifest="http://openoffice.org/2001/manifest">
  <manifest:file-entry manifest:full-path="dictionaries.xcu"
    manifest:media-type="application/vnd.sun.star.configuration-data"/>
</manifest:manifest>
"""

_DESCRIPTION_TEMPLATE = """<?xml version="1.0" encoding="UTF-8"?>
<description xmlns="http://openoffice.org/extensions/description/2006">
  <identifier value="{identifier}"/>
  <version value={version}/>
  <display-name><name lang="en">{title}</name></display-name>
  <platform value="all"/>
</description>
"""

_REGISTRY_TEMPLATE = """<?xml version="1.0" encoding="UTF-8"?>
<oor:component-data xmlns:oor="http://openoffice.org/2001/registry"
    oor:name="Linguistic" oor:package="org.openoffice.Office">
  <node oor:name="ServiceManager">
    <node oor:name="Dictionaries">
      <node oor:name="{identifier}" oor:op="fuse">
        <prop oor:name="Locations" oor:type="oor:string-list"><value>%origin%/{name}.dic</value></prop>
        <prop oor:name="Format"><value>DICT_HYPH</value></prop>
        <prop oor:name="Locales" oor:type="oor:string-list"><value>{locales}</value></prop>
      </node>
    </node>
  </node>
</oor:component-data>
"""
