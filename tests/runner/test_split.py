"""Properties of the split into shards."""

from hypothesis import given
from hypothesis import strategies as st

from gate.runner.plugin.gate_split import share_of

SECONDS = st.dictionaries(st.text("abc", min_size=1, max_size=4), st.floats(0, 100), max_size=40)


@given(SECONDS, st.sets(st.text("xyz", min_size=1, max_size=3), max_size=5), st.integers(1, 8))
def test_each_test_is_in_one_shard(seconds, new, shards):
    names = [*seconds, *new]
    shares = [share_of(names, seconds, number + 1, shards) for number in range(shards)]
    assert sorted(name for share in shares for name in share) == sorted(names)


@given(SECONDS, st.integers(1, 8))
def test_no_shard_is_slower_than_the_mean_plus_one_test(seconds, shards):
    times = [sum(map(seconds.get, share_of(seconds, seconds, number + 1, shards))) for number in range(shards)]
    assert max(times) <= sum(times) / shards + max(seconds.values(), default=0) + 0.1
