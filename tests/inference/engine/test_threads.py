import time

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from inference.engine import threads


@given(st.integers(0, 300), st.integers(1, 50))
def test_every_item_is_worked_on_once(count, fewest):
    def add_one(totals, part):
        totals[part] += 1

    totals = np.zeros(count, int)
    threads.in_parallel(add_one, totals, over=np.arange(count), fewest=fewest)
    assert (totals == 1).all()


@given(st.lists(st.integers(0, 2), max_size=12), st.integers(1, 5))
def test_items_come_in_order_whichever_is_prepared_first(delays_ms, count):
    def prepare(at):
        time.sleep(delays_ms[at] / 1000)
        return at

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(threads, "PREPARERS", 3)
        found = list(threads.read_ahead(iter(range(len(delays_ms))), prepare, count))
    assert found == [(at, at == len(delays_ms) - 1) for at in range(len(delays_ms))]


def test_a_failure_in_either_stage_is_raised_and_not_taken_for_the_end():
    with pytest.raises(ZeroDivisionError):
        list(threads.read_ahead((1 / x for x in (2, 1, 0)), str, 2))
    with pytest.raises(ValueError, match="invalid literal"):
        list(threads.read_ahead(iter("12x"), int, 2))


def test_a_library_gets_its_threads_back_after_a_failure():
    counts = [64]
    with pytest.raises(KeyboardInterrupt), threads.sharing_cores(lambda: counts[-1], counts.append):
        raise KeyboardInterrupt
    assert counts == [64, threads.PREPARERS, 64]
