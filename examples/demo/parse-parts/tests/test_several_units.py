from durations import parse


def test_two_parts():
    assert parse("2m5s") == 125


def test_three_parts():
    assert parse("1h2m3s") == 3723


def test_any_order():
    assert parse("30m1h") == 5400
