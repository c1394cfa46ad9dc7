"""Where alphabets depart from the order of code points. The orders are those of Unicode's CLDR.

In a group such as `z å ä=æ`, the first letter keeps its position and the others follow it as separate
letters; `=` joins letters that differ only as accents do. An accented letter that no group names sorts with
its base letter. Sort keys are stored, so a change here needs a migration that rebuilds them.
"""

DEFAULT_ALPHABET = (
    "d=đ=ð, e ə ɛ, h=ħ, i ı, l=ł, n ŋ, o=ø ɔ, z ʒ þ, σ=ς, כ=ך, מ=ם, נ=ן, פ=ף, צ=ץ, "
    "а ә, г=ґ ғ, д ђ, е є, ж җ, з ҙ ѕ, и і й ј, к қ ҡ, л љ, н ң њ, о ө, с ҫ, т ћ, у ү ұ, х ҳ һ, ч ҷ џ, ь ѣ"
)
# Letters that sort as several.
LIGATURES = {"ß": "s s", "æ": "a e", "œ": "o e", "ĳ": "i j", "ſ": "s", "և": "ե ւ"}
# Hungarian writes a long `cs` as `ccs`.
LONG_LETTERS = {
    "hu": {
        long[0] + long: f"{long} {long}" for long in ("cs", "dz", "dzs", "gy", "ly", "ny", "sz", "ty", "zs")
    }
}

_DANISH = "y=ü, z æ=ä ø=ö å=aa"
_SWEDISH = "y=ü, z å ä=æ ö=ø"
_CROATIAN = "c č ć, d dž đ, l lj, n nj, s š, z ž"
ALPHABETS = {
    "az": "c ç, e ə, g ğ, h x ı, k q, o ö, s ş, u ü, z w",
    "be": "е ё, у ў",
    "bs": _CROATIAN,
    "cs": "c č, h ch, r ř, s š, z ž",
    "cy": "c ch, d dd, f ff, g ng, l ll, p ph, r rh, t th",
    "da": _DANISH,
    "eo": "c ĉ, g ĝ, h ĥ, j ĵ, s ŝ, u ŭ",
    "es": "n ñ",
    "et": "s š z ž, w õ ä ö ü",
    "fa": "ب پ, ج چ, ز ژ, ق ک=ك گ, ن و ه ی=ي",
    "fi": _SWEDISH,
    "fo": _DANISH,
    "gl": "n ñ",
    "hr": _CROATIAN,
    "hsb": "c č ć, d dź, e ě, h ch, k ł, r ř, s š, z ž ź",
    "hu": "c cs, d dz dzs, g gy, l ly, n ny, o ö=ő, s sz, t ty, u ü=ű, z zs",
    "is": "a á, d ð, e é, i í, o ó, u ú, y ý, z þ æ=ä ö=ø å",
    "kk": "е ё, ы і, у ұ ү",
    "lt": "c č, i=į=y, s š, z ž",
    "lv": "c č, g ģ, i=y, k ķ, l ļ, n ņ, r ŗ, s š, z ž",
    "mk": "д ѓ, т ќ",
    "mt": "b ċ, f ġ, g għ, h ħ, y ż",
    "nb": _DANISH,
    "nn": _DANISH,
    "no": _DANISH,
    "pl": "a ą, c ć, e ę, l ł, n ń, o ó, s ś, z ź ż",
    "ro": "a ă â, i î, s ş=ș, t ţ=ț",
    "sk": "a ä, c č, h ch, o ô, r ř, s š, z ž",
    "sl": "c č ć, d đ, s š, z ž",
    "sq": "c ç, d dh, e ë, g gj, l ll, n nj, r rr, s sh, t th, x xh, z zh",
    "sr": _CROATIAN,
    "sv": _SWEDISH,
    "tr": "c ç, g ğ, h ı, o ö, s ş, u ü",
    "uk": "г ґ, и і ї й",
    "vi": "a ă â, d đ, e ê, o ô ơ, u ư",
}

# Between words that differ only in accents: acute, grave, breve, circumflex, caron, ring, diaeresis...
ACCENT_ORDER = "\u0301\u0300\u0306\u0302\u030c\u030a\u0308\u030b\u0303\u0307\u0327\u0328\u0304"
ACCENT_ORDERS = {"vi": "\u0300\u0309\u0303\u0301\u0323"}
