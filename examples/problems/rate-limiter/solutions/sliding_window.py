def admit(times, quota, period):
    """A request gets in once the one admitted `quota` places before it is a whole period old."""
    admitted = []
    decisions = []
    for time in times:
        has_room = len(admitted) < quota or time - admitted[-quota] >= period
        if has_room:
            admitted.append(time)
        decisions.append(has_room)
    return decisions
