import math

import pytest

from skillyard.evals.statistics import student


@pytest.mark.parametrize("freedom", [*range(1, 15), 30, 200])
def test_the_interval_holds_95_percent_of_students_density(freedom):
    scale = math.gamma((freedom + 1) / 2) / math.gamma(freedom / 2) / math.sqrt(freedom * math.pi)
    step = student(freedom) / 2000
    points = ((number + 0.5) * step for number in range(2000))
    half = sum(scale * (1 + t * t / freedom) ** (-(freedom + 1) / 2) * step for t in points)
    assert 2 * half == pytest.approx(0.95, abs=0.0002)
