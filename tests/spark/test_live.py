"""Every case, and random expressions, on both keyproof and Spark. `make test-spark` runs these."""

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


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_cases_mean_what_they_mean_in_spark(spark, path):
    assert_same(spark, read_cases(path))


def test_examples_of_the_reference_are_true_in_spark(spark):
    assert_same(spark, reference_examples())


@pytest.mark.parametrize("seed", range(2))
def test_random_expressions_mean_what_they_mean_in_spark(spark, seed):
    assert_same(spark, [Case(expression) for expression in expressions(seed, 250)])
