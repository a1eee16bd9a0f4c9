"""The answers that Spark has given. These tests need no Spark."""

import pytest

from .case_files import FILES, read_cases, reference_examples
from .compare import differences


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_cases_have_their_recorded_answers(path):
    pairs = [(case.expression, case.recorded) for case in read_cases(path)]
    assert all(answer for _, answer in pairs), "Let tests.spark.record fill in the answers"
    found = differences(pairs)
    assert not found, "\n".join(found.values())


def test_examples_of_the_reference_are_true():
    pairs = [(case.expression, case.recorded) for case in reference_examples()]
    found = differences(pairs)
    assert len(pairs) > 100
    assert not found, "\n".join(found.values())
