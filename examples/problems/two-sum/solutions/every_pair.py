def two_sum(prices, budget):
    for first in range(len(prices)):
        for second in range(first + 1, len(prices)):
            if prices[first] + prices[second] == budget:
                return [first, second]
    return []
