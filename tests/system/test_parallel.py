import threading
from functools import partial

import pytest

from threadline.system.parallel import in_parallel


def test_results_keep_their_order():
    assert in_parallel([partial(pow, number, 2) for number in range(200)]) == [number**2 for number in range(200)]
    assert in_parallel([]) == []


def test_stalled_jobs_do_not_hold_up_the_rest():
    last_ran = threading.Event()
    assert in_parallel([*[partial(last_ran.wait, 30)] * 5, last_ran.set]) == [True] * 5 + [None]


def test_a_jobs_error_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        in_parallel([int, partial(divmod, 1, 0), int])
