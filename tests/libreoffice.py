"""Spreadsheet conversion with the real LibreOffice."""

import subprocess
import tempfile
from functools import cache
from pathlib import Path

from tests.external_resources import require_program

XLSX, ODS = "xlsx:Calc MS Excel 2007 XML", "ods"
CSV_FILTER = "Text - txt - csv (StarCalc)"
# LibreOffice's numbers for encodings.
ENCODINGS = {"utf-8": 76, "windows-1250": 33, "utf-16": 65535}


def build_csv_format(delimiter=",", encoding="utf-8", quote_all=False):
    return f"csv:{CSV_FILTER}:{ord(delimiter)},34,{ENCODINGS[encoding]},1,,0,{str(quote_all).lower()}"


@cache
def create_profile_directory():
    """Return this process's directory for LibreOffice's profile, which takes seconds to fill."""
    return tempfile.TemporaryDirectory(prefix="hyphsite-libreoffice-")


def convert_files(format, files):
    """Open each of `files` in Calc and save it in `format`. `files` and the result map file names to bytes.

    A CSV file is opened as comma-separated UTF-8. A call takes several seconds, whatever the number of files.
    """
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        for file, data in files.items():
            (directory / file).write_bytes(data)
        # A separate profile stops it from delegating to a running LibreOffice instance.
        command = [
            require_program("soffice"),
            f"-env:UserInstallation={Path(create_profile_directory().name).as_uri()}",
            "--headless",
        ]
        if all(file.endswith(".csv") for file in files):
            command.append(f"--infilter={CSV_FILTER}:44,34,76,1")
        command += ["--convert-to", format, "--outdir", "saved", *files]
        result = subprocess.run(
            command, cwd=directory, capture_output=True, text=True, timeout=300, check=True
        )
        output_paths = {
            file: directory / "saved" / f"{Path(file).stem}.{format.partition(':')[0]}" for file in files
        }
        assert all(path.exists() for path in output_paths.values()), result.stdout + result.stderr
        return {file: path.read_bytes() for file, path in output_paths.items()}
