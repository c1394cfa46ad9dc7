import subprocess
import sys

import pytest

# Runs in a subprocess, so that no other test has loaded a kernel yet.
SCRIPT = """
import sys
import numpy as np
from numba.core.dispatcher import Dispatcher
from hyphsite import threads
from patterns.engine import kernels, warmup
from patterns.engine.corpus import encode
from patterns.engine.train import cross_validate
from patterns.engine.hyphenator import Hyphenator
from patterns.engine.opinion.model import train_tagger
from patterns.engine.recipe import PROFILES, Recipe, DistillationConfig
from patterns.engine.train import train
from patterns.engine.tuning.distillation import train_recipe

def count_signatures():
    modules = [module for name, module in sys.modules.items() if name.startswith("patterns.engine")]
    values = [value for module in modules for value in vars(module).values()]
    return {value: len(value.signatures) for value in values if isinstance(value, Dispatcher)}

warmup.warm_up()
initial_counts = count_signatures()
threads.THREAD_COUNT, kernels.CHUNK_SIZE, kernels.MIN_CHUNKS_PER_THREAD = 3, 2, 1
corpus = encode("ba-na-na\\n3ta-ble\\nα--βγ-δε\\n" * 9, np.arange(27, dtype=np.int32) * 9, 2, [3] * 27)
training = train(corpus, PROFILES["german"], np.int32(1), np.int8(2), ["1n"])
cross_validate(corpus, PROFILES["liang"], 3)
train_recipe(Recipe(PROFILES["correctopt"], DistillationConfig(100, 1.0, 1.0)), corpus, base=["1n"])
train_tagger(corpus, None, 2, 2).hyphenate_utf8(memoryview(bytearray(b"banana")))
for hyphenator in Hyphenator(training.patterns, ["ta-ble"]), Hyphenator([]):
    hyphenator.hyphenate("ΑΣ\\nbanana"), hyphenator.marked(corpus), hyphenator.disagreements(corpus)
recompiled = [kernel for kernel, count in count_signatures().items() if count != initial_counts[kernel]]
print(sum(initial_counts.values()) > 0, recompiled)
"""


@pytest.mark.slow
def test_a_second_process_loads_every_kernel_and_compiles_none():
    command = [sys.executable, "-c", "from patterns.engine import warmup; warmup.warm_up()"]
    for _ in range(2):
        completed = subprocess.run(command, capture_output=True, text=True, check=True)
    assert completed.stderr == ""


@pytest.mark.slow
def test_nothing_compiles_after_the_warm_up():
    completed = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True, check=False)
    assert completed.stdout == "True []\n", completed.stderr
