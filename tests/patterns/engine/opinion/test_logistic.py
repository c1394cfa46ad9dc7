import numpy as np
import pytest

from patterns.engine.opinion.logistic import Examples, fit_logistic


def solve_by_newton(design, offsets, labels, variances):
    """Return the most probable weights of the columns of `design`, whose prior has `variances`."""
    weights = np.zeros(len(variances))
    for _step in range(30):
        probabilities = 1 / (1 + np.exp(-offsets - design @ weights))
        gradient = design.T @ (labels - probabilities) - weights / variances
        hessian = design.T * (probabilities * (1 - probabilities)) @ design + np.diag(1 / variances)
        weights += np.linalg.solve(hessian, gradient) / 2
    return weights


@pytest.mark.parametrize("positive_share", [0.5, 0.03, 0])
def test_the_fit_equals_the_solution_of_newtons_method(positive_share):
    rng, gap_count = np.random.default_rng(0), 200
    # The first sparse feature has rows 1 to 4, or is absent. The second has rows 5 to 9.
    rows = rng.integers([0, 5], [5, 10], (gap_count, 2)).astype(np.uint32)
    values = rng.normal(size=(gap_count, 3)).astype(np.float32)
    offsets = rng.normal(size=gap_count).astype(np.float32)
    labels = rng.random(gap_count) < positive_share * 2 * (values[:, 0] > 0) * (0.5 + 0.1 * rows[:, 0])
    row_variances, value_variances = np.array([0.3, 2]), np.array([0.5, 1, 0.1])
    order = np.concatenate([rng.permutation(gap_count) for _epoch in range(100)])
    weights, coefficients = np.zeros(10, np.float32), np.zeros(3)
    fit_logistic(
        Examples(rows, values, offsets, labels),
        order,
        (row_variances, value_variances),
        weights,
        coefficients,
    )
    design = np.column_stack([np.eye(10)[rows].sum(1)[:, 1:], values])
    expected = solve_by_newton(
        design, offsets, labels, np.append(row_variances.repeat([4, 5]), value_variances)
    )
    assert [*weights, *coefficients] == pytest.approx([0, *expected], abs=0.01)
