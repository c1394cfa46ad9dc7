"""hyph-bench's table of ten-fold F(1/7) and trie nodes, at minimums 1 and 1."""

from statistics import mean

from benchmarks.measurement import Row
from patterns.engine.corpus import encode
from patterns.engine.hyphenator import Hyphenator
from patterns.engine.recipe import PROFILES
from patterns.engine.score import Score
from patterns.engine.train import cross_validate
from tests.external_resources import require_shared_file
from wordlists.formats.options import ReadOptions
from wordlists.formats.readers import read_training_text

F_SCORE_TOLERANCE = 0.001
PROFILE_NAMES = ("base", "correctopt", "wortliste", "wortliste8")
PUBLISHED = {
    "cs-ujc": ((0.9803, 19_339), (0.9830, 17_046), (0.9803, 14_736), (0.9794, 20_761)),
    "is-arnastofnun": ((0.9804, 30_244), (0.9839, 32_284), (0.9802, 28_664), (0.9797, 31_229)),
    "uk-wiktionary": ((0.9517, 5_458), (0.9602, 4_741), (0.9564, 4_272), (0.9552, 4_880)),
}


def iter_rows():
    for name, cells in PUBLISHED.items():
        corpus = encode(
            read_training_text(
                require_shared_file(f"data/{name}.wlh").read_bytes(), f"{name}.wlh", ReadOptions()
            )[0]
        )
        for profile, (f_score, nodes) in zip(PROFILE_NAMES, cells, strict=True):
            folds = cross_validate(corpus, PROFILES[profile], 10, 1, 1)
            actual_f_score = sum((fold.score for fold in folds), Score()).f_score
            actual_nodes = mean(Hyphenator(fold.training.patterns).trie_nodes for fold in folds)
            actual = f"{actual_f_score:.4f}, {actual_nodes:,.0f} nodes"
            expected = f"{f_score:.4f}, {nodes:,} nodes"
            is_reproduced = abs(actual_f_score - f_score) <= F_SCORE_TOLERANCE
            yield Row(f"{name}, {profile}", f"{actual}; published {expected}", is_reproduced)
