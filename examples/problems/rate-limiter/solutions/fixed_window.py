from collections import Counter


def admit(times, quota, period):
    """Count the requests in each whole period of the clock."""
    used = Counter()
    decisions = []
    for time in times:
        used[time // period] += 1
        decisions.append(used[time // period] <= quota)
    return decisions
