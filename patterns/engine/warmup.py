"""Compiles every kernel in advance, and lets other code observe numba's compiler."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numba.core import event

from patterns.engine import opinion
from patterns.engine.corpus import encode
from patterns.engine.dic_rules import DicRules
from patterns.engine.hyphenator import Hyphenator
from patterns.engine.kernel_cache import KernelCache
from patterns.engine.opinion.active_learning import WordValues
from patterns.engine.opinion.baseline import BaselineModel
from patterns.engine.opinion.model import NO_PRIORS
from patterns.engine.opinion.pattern_checker import PatternChecker
from patterns.engine.recipe import PROFILES
from patterns.engine.train import cross_validate
from patterns.engine.tuning import distillation


def warm_up() -> None:
    """Call every kernel once. The first run after an install compiles them; later runs load the cache."""
    corpus = encode("ba-na-na\nba-nal\n")
    folds = cross_validate(corpus, PROFILES["correctopt"], folds=2)
    hyphenator = Hyphenator(folds[0].training.patterns, ["ta-ble"])
    hyphenator.hyphenate("banana")
    hyphenator.marked(corpus)
    Hyphenator(["1n"], rules=DicRules()).hyphenate("banana")
    opinion.learn(corpus).judge(corpus)
    baseline, line_values = BaselineModel.fit(corpus, NO_PRIORS, (2, 2)), np.ones((3, corpus.line_count))
    PatternChecker(hyphenator, baseline, baseline).check_words(corpus).select_lines(
        WordValues(*line_values), 1
    )
    distillation.warm_up()


class _StartListener(event.Listener):
    """Passes the data of each of numba's start events to `callback`."""

    def __init__(self, callback: Callable[[Any], None]) -> None:
        self.callback = callback

    def on_start(self, start_event: Any) -> None:
        self.callback(start_event.data)

    def on_end(self, end_event: Any) -> None:
        pass


def call_before_loading(callback: Callable[[], None]) -> None:
    """Call `callback` before this process looks a kernel up in the cache. It may block or raise."""
    event.register("numba:compiler_lock", _StartListener(lambda data: callback()))  # type: ignore[no-untyped-call]


@contextmanager
def track_compilation(on_progress: Callable[[float], None]) -> Iterator[None]:
    """Before a kernel is compiled, pass `on_progress` the fraction of the imported kernels that are ready."""

    def report_progress(data: Any) -> None:
        if _is_kernel(data["dispatcher"]):
            modules = [module for name, module in sys.modules.copy().items() if name.startswith(__package__)]
            kernels = {value for module in modules for value in vars(module).values() if _is_kernel(value)}
            on_progress(sum(bool(kernel.signatures) for kernel in kernels) / len(kernels))

    with event.install_listener("numba:compile", _StartListener(report_progress)):
        yield


def _is_kernel(value: object) -> bool:
    return isinstance(getattr(value, "_cache", None), KernelCache)
