def two_sum(prices, budget):
    """The positions of two prices that add up to the budget, found by remembering what each one still needs."""
    waiting_for = {}
    for position, price in enumerate(prices):
        if price in waiting_for:
            return [waiting_for[price], position]
        waiting_for.setdefault(budget - price, position)
    return []
