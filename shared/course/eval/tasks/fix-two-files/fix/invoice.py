def amount_due(total):
    if total < 50:
        return total + 5
    return total
