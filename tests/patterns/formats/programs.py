"""Drivers of the external programs.

Each takes a package and lower-case words, and returns each word's breaks.
"""

import ctypes
import ctypes.util
import json
import os
import re
import signal
import subprocess
from pathlib import Path
from uuid import uuid4

import pyphen
import pytest

from patterns.formats.writer import export_package
from tests.external_resources import require_program

SYSTEM_PYTHON = "/usr/bin/python3"

# initex knows neither braces nor any letter beyond ASCII.
PREAMBLE = r"\catcode`\{=1 \catcode`\}=2 \lccode`\'=`\' \font\f=cmtt10 \hyphenchar\f=`\- \f "

LUA = """
local found = {}
for word in io.lines("words.txt") do
  local head = node.new("glue")
  for _, code in utf8.codes(word) do
    local glyph = node.new("glyph", 1)
    glyph.char, glyph.font, glyph.lang = code, font.current(), 0
    glyph.left, glyph.right = tex.lefthyphenmin, tex.righthyphenmin
    node.insert_after(head, node.tail(head), glyph)
  end
  node.insert_after(head, node.tail(head), node.new("glue"))
  lang.hyphenate(head)
  local letters, breaks = 0, {}
  for item in node.traverse(head) do
    if item.id == node.id("glyph") then letters = letters + 1 end
    if item.id == node.id("disc") then breaks[#breaks + 1] = letters end
  end
  found[#found + 1] = table.concat(breaks, " ") .. "\\n"
end
local file = io.open("breaks.txt", "w")
file:write(table.concat(found))
file:close()
"""


def save_export(format, package, directory):
    name, data = export_package(format, package)
    (directory / name).write_bytes(data)
    return directory / name


def run_tex(engine, source, directory):
    """Run `engine` on `source` and return the log. Braces are set up, and errors do not stop the run."""
    (directory / "job.tex").write_text(PREAMBLE + source, encoding="utf-8")
    command = [require_program(engine), "-ini", "-interaction=batchmode", "./job.tex"]
    subprocess.run(command, cwd=directory, capture_output=True, timeout=120, check=False)
    return (directory / "job.log").read_text(encoding="utf-8", errors="replace")


def build_tex_loader(package, words, directory):
    path = save_export("tex", package, directory)
    letters = {c for c in path.read_text(encoding="utf-8") + "".join(words) if not c.isascii()}
    codes = "".join(f"\\lccode{ord(c)}={ord(c)}\n" for c in letters)
    left, right = package.typesetting_minimums
    return f"{codes}\\lefthyphenmin={left} \\righthyphenmin={right} \\input ./{path.name}\n"


def hyphenate_with_luatex(package, words, directory):
    (directory / "words.txt").write_text("\n".join(words) + "\n", encoding="utf-8")
    (directory / "job.lua").write_text(LUA)
    log = run_tex(
        "luatex",
        build_tex_loader(package, words, directory) + r'\directlua{dofile("job.lua")}\end',
        directory,
    )
    assert "\n!" not in log, log
    return [tuple(map(int, line.split())) for line in (directory / "breaks.txt").read_text().splitlines()]


def hyphenate_with_knuth_tex(package, words, directory):
    """As \\showhyphens does it, so ASCII only. A typewriter font has no ligatures to hide a break."""
    setup = r"\hsize=16000pt \pretolerance=-1 \tolerance=10000 "
    boxes = "".join(f"\\setbox0\\vbox{{\\noindent\\hskip0pt {word}}}\n" for word in words)
    source = build_tex_loader(package, [], directory).replace("\\lccode8217=8217", "")
    high_bytes = "".join(f"\\lccode{byte}={byte}\n" for byte in "’".encode())
    log = run_tex("tex", high_bytes + source + setup + boxes + r"\end", directory)
    assert "\n!" not in log, log
    hyphenated = re.findall(r"^ ?\\f (\S+)", log, re.MULTILINE)
    assert [text.replace("-", "") for text in hyphenated] == list(words)
    return [tuple(m.start() - n for n, m in enumerate(re.finditer("-", text))) for text in hyphenated]


def run_libhyphen(path, words, encoding="utf-8"):
    """Return libhyphen's breaks of `words` with the file at `path`, except those that change the spelling."""
    return [breaks for breaks, _changes in run_libhyphen_with_changes(path, words, encoding)]


def run_libhyphen_with_changes(path, words, encoding="utf-8"):
    """Return, for each of `words`, its plain breaks and the pair of lines that each spelling change gives."""
    library = ctypes.CDLL(ctypes.util.find_library("hyphen") or pytest.skip("needs libhyphen"))
    library.hnj_hyphen_load.restype = ctypes.c_void_p
    handle = ctypes.c_void_p(library.hnj_hyphen_load(bytes(path)))
    assert handle
    results = []
    for word in words:
        encoded = word.encode(encoding)
        digits = ctypes.create_string_buffer(len(encoded) + 5)
        changes = ctypes.POINTER(ctypes.c_char_p)()
        starts, cuts = ctypes.POINTER(ctypes.c_int)(), ctypes.POINTER(ctypes.c_int)()
        library.hnj_hyphen_hyphenate2(
            handle, encoded, len(encoded), digits, None, *map(ctypes.byref, (changes, starts, cuts))
        )
        breaks, line_pairs = [], []
        for index in (index for index, digit in enumerate(digits.raw[: len(word)]) if digit & 1):
            if changes and changes[index]:
                before, _sign, after = changes[index].decode(encoding).partition("=")
                start = index + 1 - starts[index]
                line_pairs.append((word[:start] + before, after + word[start + cuts[index] :]))
            else:
                breaks.append(index + 1)
        results.append((tuple(breaks), line_pairs))
    library.hnj_hyphen_free(handle)
    return results


def hyphenate_with_libhyphen_export(package, words, directory):
    return run_libhyphen(save_export("dic", package, directory), words)


def run_pyphen(path, words, minimums=(2, 2)):
    hyphenator = pyphen.Pyphen(path, left=minimums[0], right=minimums[1], cache=False)
    return [tuple(map(int, hyphenator.positions(word))) for word in words]


def hyphenate_with_pyphen_dic(package, words, directory):
    return run_pyphen(save_export("dic", package, directory), words, package.typesetting_minimums)


def hyphenate_with_pyphen_pat(package, words, directory):
    """Return Pyphen's breaks with the `.pat` export.

    It applies patterns as TeX does, so it represents any reader.
    """
    path = save_export("pat", package, directory)
    path.write_bytes(b"UTF-8\n" + path.read_bytes())
    return run_pyphen(path, words, package.typesetting_minimums)


PROGRAMS = [
    hyphenate_with_luatex,
    hyphenate_with_libhyphen_export,
    hyphenate_with_pyphen_dic,
    hyphenate_with_pyphen_pat,
]


def hyphenate_with_libreoffice(packages, words_by_locale, directory, respelt=False):
    """Install `packages` as extensions in a new profile, and return LibreOffice's hyphenations by locale.

    With `respelt`, a word's result is every pair of lines that it can be set as.
    """
    if subprocess.run([SYSTEM_PYTHON, "-c", "import uno"], capture_output=True, check=False).returncode:
        pytest.skip("needs python3-uno")
    profile, pipe = f"-env:UserInstallation={(directory / 'profile').as_uri()}", f"hyphsite-{uuid4().hex}"
    extensions = [save_export("oxt", package, directory) for package in packages]
    # As root, unopkg installs only for all users, so the shared directory is moved into `directory` too.
    shared_option = f"-env:UNO_SHARED_PACKAGES={(directory / 'shared').as_uri()}"
    options = [profile, shared_option, shared_option.replace("PACKAGES=", "PACKAGES_CACHE=") + "/cache"]
    install_command = [
        require_program("unopkg"),
        "add",
        *["--shared"] * (os.geteuid() == 0),
        *options,
        *extensions,
    ]
    subprocess.run(install_command, capture_output=True, timeout=300, check=True)
    start_command = [require_program("soffice"), *options, "--headless", f"--accept=pipe,name={pipe};urp;"]
    with subprocess.Popen(start_command, start_new_session=True) as office:
        try:
            client_command = [SYSTEM_PYTHON, "-I", Path(__file__).with_name("libreoffice_client.py"), pipe]
            client_command += ["respelt"] * respelt
            output = subprocess.check_output(
                client_command, input=json.dumps(words_by_locale), text=True, timeout=300
            )
            office.wait(60)
        finally:
            if office.poll() is None:
                os.killpg(office.pid, signal.SIGKILL)
    return json.loads(output)
