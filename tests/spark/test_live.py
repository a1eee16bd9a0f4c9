"""Expressions on both keyproof and Spark. `make test-spark` runs these."""

import pytest

from .case_files import FILES, Case, read_cases, reference_examples
from .compare import differences_from
from .random_filters import expressions

pytestmark = pytest.mark.spark


@pytest.fixture(scope="module")
def spark():
    from .oracle import Oracle

    return Oracle().answers


def assert_same(spark, cases):
    found = differences_from(spark, cases)
    assert not found, "\n".join(found)


def test_a_sample_of_the_recorded_answers_is_still_sparks(spark):
    cases = [case for path in FILES for case in read_cases(path)] + reference_examples()
    assert_same(spark, cases[::20])


def test_random_expressions_mean_what_they_mean_in_spark(spark):
    assert_same(spark, [Case(expression) for expression in expressions(0, 100)])
