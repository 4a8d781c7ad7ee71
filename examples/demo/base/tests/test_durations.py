import pytest
from durations import parse


def test_seconds():
    assert parse("90s") == 90


def test_hours():
    assert parse("2h") == 7200


def test_rejects_words():
    with pytest.raises(ValueError):
        parse("soon")
