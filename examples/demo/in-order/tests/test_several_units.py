from durations import parse


def test_hours_and_minutes():
    assert parse("1h15m") == 4500
