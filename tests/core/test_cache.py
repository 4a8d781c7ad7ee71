import os
from concurrent.futures import ThreadPoolExecutor

from hypothesis import given
from hypothesis import strategies as st

from judge.cache import Cache

KEY, OTHER = "a" * 64, "b" * 64


@given(value=st.binary(max_size=200), cut=st.integers(0, 30), flip=st.integers(0, 39))
def test_an_entry_comes_back_whole_or_not_at_all(tmp_path, value, cut, flip):
    cache = Cache(tmp_path, "secret")
    cache.put(KEY, value)
    assert cache.get(KEY) == value
    path = tmp_path / f"judge-{KEY}"
    stored = path.read_bytes()
    for damaged in (stored[:cut], stored[:flip] + bytes([stored[flip] ^ 1]) + stored[flip + 1 :]):
        path.write_bytes(damaged)
        assert cache.get(KEY) is None


def test_an_entry_cannot_be_planted_without_the_secret_or_under_another_key(tmp_path):
    Cache(tmp_path, "guess").put(KEY, b"planted")
    cache = Cache(tmp_path, "secret")
    assert cache.get(KEY) is None
    cache.put(OTHER, b"real")
    (tmp_path / f"judge-{OTHER}").replace(tmp_path / f"judge-{KEY}")
    assert cache.get(KEY) is None


def test_a_link_or_a_pipe_is_a_miss_and_is_not_written_through(tmp_path):
    cache, victim = Cache(tmp_path / "cache", ""), tmp_path / "victim"
    victim.write_text("mine")
    (tmp_path / f"cache/judge-{KEY}").symlink_to(victim)
    os.mkfifo(tmp_path / f"cache/judge-{OTHER}")
    assert (cache.get(KEY), cache.get(OTHER)) == (None, None)
    cache.put(KEY, b"new")
    assert (cache.get(KEY), victim.read_text()) == (b"new", "mine")


def test_writers_at_once_never_show_a_torn_entry(tmp_path):
    values = [bytes([n]) * 100_000 for n in range(4)]

    def write_and_read(value):
        cache = Cache(tmp_path, "")
        cache.put(KEY, value)
        cache.prune()
        return cache.get(KEY)

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(write_and_read, values * 20)) <= set(values)


def test_pruning_drops_the_least_used_and_a_killed_write_but_nobody_elses_file(tmp_path):
    cache = Cache(tmp_path, "", max_bytes=1500)
    (tmp_path / "notes.txt").write_bytes(b"x" * 5000)
    (tmp_path / f"judge-{KEY}.half").write_bytes(b"x" * 1000)
    cache.put(KEY, os.urandom(1000))
    cache.put(OTHER, os.urandom(1000))
    for path in tmp_path.iterdir():
        os.utime(path, (1, 1))
    cache.get(KEY)
    cache.prune()
    assert {path.name for path in tmp_path.iterdir()} == {"notes.txt", f"judge-{KEY}"}
