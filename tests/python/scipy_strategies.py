"""Hypothesis, set to draw the same examples on every run. Where it is absent, its tests report a skip."""

import pytest

hypothesis = pytest.importorskip("hypothesis")
st = pytest.importorskip("hypothesis.strategies")

seeds = st.integers(0, 2**32 - 1)


def for_all(examples, *strategies):
    settings = hypothesis.settings(
        max_examples=examples,
        derandomize=True,
        database=None,
        deadline=None,
        # The examples are small already, and shrinking one takes minutes.
        phases=[hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    return lambda test: settings(hypothesis.given(*strategies)(test))


def shapes(rank, longest):
    return st.tuples(*[st.integers(1, longest)] * rank)
