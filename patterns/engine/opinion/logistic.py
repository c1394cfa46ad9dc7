"""Logistic regression with a Gaussian prior, fitted by dual coordinate ascent.

Unlike a few epochs of gradient descent, the result is calibrated when the examples are few and errors are
rare: a weight moves only as far as the evidence outweighs its prior.
"""

from typing import NamedTuple

import numpy as np

from patterns.engine.kernels import Array, kernel

MAX_NEWTON_STEP_COUNT, TOLERANCE = 12, 1e-4


class Examples(NamedTuple):
    """Labelled gaps. A gap's score is its offset, plus the weights of its `rows`, plus a linear term.

    rows: uint32[gaps, sparse features], indices into the weights; 0 for an absent feature
    values: float32[gaps, dense features], the factors of the coefficients
    offsets: float32[gaps]
    labels: bool[gaps]
    """

    rows: Array
    values: Array
    offsets: Array
    labels: Array


@kernel
def fit_logistic(
    examples: Examples, order: Array, variances: tuple[Array, Array], weights: Array, coefficients: Array
) -> None:
    """Write the most probable `weights` and `coefficients`, which must be 0 initially.

    order: int64[steps], indices into `examples`
    variances: (float64[sparse features], float64[dense features]), the prior variances
    weights: float32[weights]
    coefficients: float64[dense features]
    """
    rows, values, offsets, labels = examples
    row_variances, value_variances = variances
    residuals = np.zeros(len(labels))
    for gap in order:
        score, variance = np.float64(offsets[gap]), 0.0
        for feature in range(rows.shape[1]):
            score += weights[rows[gap, feature]]
            variance += row_variances[feature] * (rows[gap, feature] > 0)
        for feature in range(values.shape[1]):
            score += coefficients[feature] * values[gap, feature]
            variance += value_variances[feature] * values[gap, feature] ** 2
        step = _solve_step(score, variance, labels[gap] - residuals[gap])
        if step:
            residuals[gap] += step
            for feature in range(rows.shape[1]):
                weights[rows[gap, feature]] += step * row_variances[feature]
            for feature in range(values.shape[1]):
                coefficients[feature] += step * value_variances[feature] * values[gap, feature]
            weights[0] = 0


@kernel
def _solve_step(score: float, variance: float, target: float) -> float:
    """Return the step for which step + sigmoid(`score` + `variance` × step) equals `target`.

    It uses Newton's method, and bisection where that leaves the interval that contains the solution.
    """
    low, high, step = target - 1, target, 0.0
    for _ in range(MAX_NEWTON_STEP_COUNT):
        # Rounding to float32 removes the last bits, in which maths libraries differ.
        probability = np.float64(np.float32(1 / (1 + np.exp(-score - variance * step))))
        error = target - probability - step
        if abs(error) < TOLERANCE:
            break
        low, high = (step, high) if error > 0 else (low, step)
        step += error / (1 + variance * probability * (1 - probability))
        if not low < step < high:
            step = (low + high) / 2
    return step
