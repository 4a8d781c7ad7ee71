"""From scorecards to the order, the recommendation and the gate. Everything here is pure."""
