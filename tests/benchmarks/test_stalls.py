from benchmarks.chaos.partitions import longest_gap


def test_a_stall_is_the_longest_time_with_no_answer():
    assert longest_gap([9, 0, 3, 4, 30], 2, 10) == 5
    assert longest_gap([3], 2, 10) == 7
    assert longest_gap([], 2, 10) == 8
