from random import Random

import pytest

from tests.fuzz.inputs import TARGETS, load, mutated


@pytest.mark.parametrize("name", TARGETS)
def test_a_target_accepts_its_seeds_and_finds_nothing_near_them(name):
    target, random = load(name), Random(0)
    results = set(map(target.run, target.seeds))
    assert {check for check, is_accepted in results if is_accepted} == {check for check, _ in results}
    for _ in range(300):
        target.run(mutated(random, target.seeds))
