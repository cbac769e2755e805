"""The check of the lab fix-broken-cache."""

import time


def test_a_later_request_begins_with_all_of_the_earlier_one(bench):
    def a_little_later():
        time.sleep(1.1)
        return "What is my name?"

    bench.talk("My name is Ada.", a_little_later)
    first, second = (request["messages"] for request in bench.requests[:2])
    assert second[: len(first)] == first, (
        "The second request does not begin as the first did, so the cache is lost. "
        "Look at both with --wire."
    )
