"""A user's requests take turns."""

import threading

import pytest

from secondbrain.server.http.request_queue import UserRequestQueue


@pytest.mark.parametrize(("max_wait", "overtakes"), [(60, False), (0.01, True)])
def test_a_request_waits_for_the_one_before_but_not_for_ever(max_wait, overtakes):
    queue, served = UserRequestQueue(max_wait), threading.Event()

    def second():
        with queue.take_turn():
            served.set()

    with queue.take_turn():
        threading.Thread(target=second).start()
        assert served.wait(30 if overtakes else 0.1) == overtakes
    assert served.wait(30)
