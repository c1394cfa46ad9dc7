"""Profiles as files: hyph-bench's `.in`, cshyphen's `.par`, and the answers typed to patgen."""

import re
from pathlib import PurePath

from hyphsite.errors import InputError
from patterns.engine.recipe import Profile, build_profile
from patterns.formats.pattern_file import build_line_error, format_excerpt
from wordlists.formats.decoding import decode_text

MAX_BYTES = 100_000

_VALUE_COUNTS = {"hyph_start_finish": 2, "pat_start_finish": 2, "good_bad_thres": 3}
_FINAL_ANSWER = re.compile("y|n|yes|no", re.IGNORECASE)  # To patgen's “hyphenate word list?”.
_ASSIGNMENT_TARGET = re.compile(rf"({'|'.join(_VALUE_COUNTS)})(?:\[[^]]{{0,20}}\])?\s*=")
_ASSIGNMENT = re.compile(rf"""({"|".join(_VALUE_COUNTS)})\[([0-9]{{1,3}})\]\s*=\s*['"‘“]([^'"’”]*)['"’”]""")


def read_profile(data: bytes, name: str) -> Profile:
    """Parse `data` in any of the formats, or raise InputError.

    A `.par` file is a shell script, but is never executed.
    """
    if len(data) > MAX_BYTES:
        raise InputError(f"{name}: this is too long to be a profile.")
    try:
        text = decode_text(data, "")
    except InputError:
        raise InputError(f"{name}: a profile must be text in UTF-8.") from None
    stripped_lines = (line.partition("#")[0].strip() for line in text.split("\n"))
    lines = {line_number: line for line_number, line in enumerate(stripped_lines, 1) if line.strip(",;")}
    is_par = PurePath(name).suffix.lower() == ".par" or any(map(_ASSIGNMENT.match, lines.values()))
    parse_rows = _parse_par_rows if is_par else _parse_answer_rows if _are_answers(lines) else _parse_in_rows
    rows = parse_rows(lines, name)
    if not rows:
        raise InputError(f"{name}: there is no level in this profile.")
    levels = []
    for line_number, row in rows:
        levels.append(row)
        try:
            profile = build_profile(levels)
        except InputError as error:
            raise build_line_error(name, line_number, str(error)) from None
    return profile


def format_in_profile(profile: Profile) -> str:
    """Return `profile` in hyph-bench's `.in` format."""
    return "".join(" ".join(map(str, level)) + "\n" for level in profile)


def format_par_profile(profile: Profile) -> str:
    """Return `profile` in cshyphen's `.par` format."""
    return "\n".join(
        f"hyph_start_finish[{level_number}]='{level_number} {level_number}'\n"
        f"pat_start_finish[{level_number}]='{level.shortest} {level.longest}'\n"
        f"good_bad_thres[{level_number}]='{level.good_weight} {level.bad_weight} {level.threshold}'\n"
        for level_number, level in enumerate(profile, 1)
    )


def _parse_in_rows(lines: dict[int, str], name: str) -> list[tuple[int, list[int]]]:
    """Return the line number and the parameters of each level of an `.in` file."""
    rows: list[tuple[int, list[int]]] = []
    for line_number, line in lines.items():
        is_heading = not rows and not re.search("[0-9]", line)
        if not is_heading and not line.startswith("%"):
            rows.append((line_number, _parse_integers(line, name, line_number)))
    return rows


def _are_answers(lines: dict[int, str]) -> bool:
    """Return whether `lines` start with a range of levels, or end with patgen's final answer."""
    texts = list(lines.values())
    return len(texts) > 1 and bool(
        re.fullmatch(r"[0-9]+\s+[0-9]+", texts[0]) or _FINAL_ANSWER.fullmatch(texts[-1])
    )


def _parse_answer_rows(lines: dict[int, str], name: str) -> list[tuple[int, list[int]]]:
    """Return the line number and the parameters of each level in the answers to one run of patgen.

    They are the first and the last level, five numbers for each level, and optionally `y` or `n`.
    """
    *_, last_line_number = lines
    numbers = [
        (line_number, value)
        for line_number, line in lines.items()
        if line_number != last_line_number or not _FINAL_ANSWER.fullmatch(line)
        for value in _parse_integers(line, name, line_number)
    ]
    if len(numbers) < 2:
        return []
    (first_line_number, first_level), (_, last_level), *parameters = numbers
    if first_level % 2 == 0 or last_level < first_level:
        reason = f"patgen's levels must ascend from an odd one, not go from {first_level} to {last_level}."
        raise build_line_error(name, first_line_number, reason)
    if len(parameters) != (expected_count := 5 * (last_level - first_level + 1)):
        reason = (
            f"patgen's levels {first_level} to {last_level} need {expected_count} numbers, five for each, "
            f"and there are {len(parameters)}."
        )
        raise build_line_error(name, last_line_number, reason)
    return [
        (parameters[start][0], [value for _, value in parameters[start : start + 5]])
        for start in range(0, expected_count, 5)
    ]


def _parse_par_rows(lines: dict[int, str], name: str) -> list[tuple[int, list[int]]]:
    """Return the line number and the parameters of each level of a `.par` file."""
    steps: dict[int, dict[str, list[int]]] = {}
    last_line_numbers = {}
    for line_number, line in lines.items():
        assignments = _ASSIGNMENT.findall(line)
        if _ASSIGNMENT_TARGET.search(_ASSIGNMENT.sub("", line)):
            raise build_line_error(
                name,
                line_number,
                f"{format_excerpt(line)} is not an assignment such as good_bad_thres[1]='1 5 1'.",
            )
        for variable, index, value in assignments:
            values = _parse_integers(value, name, line_number)
            if len(values) != _VALUE_COUNTS[variable]:
                raise build_line_error(
                    name, line_number, f"{variable} needs {_VALUE_COUNTS[variable]} numbers."
                )
            steps.setdefault(int(index), {})[variable] = values
            last_line_numbers[int(index)] = line_number

    rows = []
    expected_level = None
    for index, step in sorted(steps.items()):
        for variable in ("pat_start_finish", "good_bad_thres"):
            if variable not in step:
                raise build_line_error(name, last_line_numbers[index], f"{variable}[{index}] is missing.")
        first_level, last_level = step.get("hyph_start_finish", (index, index))
        # A profile for use on top of other patterns starts above 1, and keeps its meaning from any odd level.
        if last_level != first_level or (
            first_level % 2 == 0 if expected_level is None else first_level != expected_level
        ):
            reason = "each step must train one level: first an odd one, then the next, and so on."
            raise build_line_error(name, last_line_numbers[index], reason)
        expected_level = first_level + 1
        rows.append((last_line_numbers[index], step["pat_start_finish"] + step["good_bad_thres"]))
    return rows


def _parse_integers(text: str, name: str, line_number: int) -> list[int]:
    fields = re.findall(r'[^\s,;|"]+', text)
    for value in fields:
        if not re.fullmatch("[0-9]{1,10}", value):
            raise build_line_error(
                name, line_number, f"{format_excerpt(value)} is not a whole number of at most ten digits."
            )
    return [int(value) for value in fields]
