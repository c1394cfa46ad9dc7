"""Ten-fold cross-validation compared with one training, both from the text."""

import tempfile
from pathlib import Path

from benchmarks.inputs import get_big_list_path, list_real_lists
from benchmarks.measurement import REPEAT_COUNT, report_time_ratio, run_hyphsite, time_call
from patterns.engine.corpus import encode
from patterns.engine.recipe import PROFILES
from patterns.engine.train import cross_validate, train
from tests.external_resources import require_shared_file
from tests.patterns.engine.word_lists import join_lines, load_real_words


def iter_rows():
    for name in list_real_lists():
        yield measure_in_process(name, join_lines(load_real_words(name)))
    yield measure_in_process("cs-3m", get_big_list_path().read_text(encoding="utf-8"))
    with tempfile.TemporaryDirectory() as directory:
        for path in require_shared_file("data/cs-ujc.wlh"), get_big_list_path():
            training_result = run_hyphsite(
                "train", path, "-o", Path(directory, "out.pat"), repeats=REPEAT_COUNT
            )
            validation_result = run_hyphsite(
                "evaluate", path, "--profile", "correctopt", "--folds", 10, repeats=REPEAT_COUNT
            )
            yield report_time_ratio(
                f"{path.stem}, whole process",
                validation_result.seconds,
                training_result.seconds,
                "one training",
            )


def measure_in_process(name, text):
    training_time, _ = time_call(lambda: train(encode(text), PROFILES["correctopt"]))
    validation_time, _ = time_call(lambda: cross_validate(encode(text), PROFILES["correctopt"], 10))
    return report_time_ratio(f"{name}, warm process", validation_time, training_time, "one training")
