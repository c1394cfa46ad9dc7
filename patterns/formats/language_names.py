"""The English names of the languages that have bundled patterns, by tag."""

_LANGUAGE_NAMES_TEXT = """
af Afrikaans, as Assamese, be Belarusian, bg Bulgarian, ca Catalan, cs Czech, da Danish,
de German, de-AT German (Austria), de-CH German (Switzerland), el Greek, en-GB English (United Kingdom),
en-US English (United States), eo Esperanto, es Spanish, et Estonian, eu Basque, fr French, gl Galician,
hr Croatian, hu Hungarian, id Indonesian, is Icelandic, it Italian, kn Kannada, lij Ligurian, lt Lithuanian,
lv Latvian, mn Mongolian, mr Marathi, nb Norwegian Bokmål, nl Dutch, nn Norwegian Nynorsk, or Odia,
pa Punjabi, pl Polish, pt-BR Portuguese (Brazil), pt-PT Portuguese (Portugal), ro Romanian, ru Russian,
sa Sanskrit, sk Slovak, sl Slovenian, sq Albanian, sr Serbian (Cyrillic), sr-Latn Serbian (Latin),
sv Swedish, te Telugu, th Thai, uk Ukrainian, zu Zulu"""
LANGUAGE_NAMES = dict(entry.strip().split(" ", 1) for entry in _LANGUAGE_NAMES_TEXT.split(","))
