FREE_SHIPPING_FROM = 50
SHIPPING = 5


def subtotal(prices):
    return sum(prices)


def shipping(prices):
    return 0 if subtotal(prices) >= FREE_SHIPPING_FROM else SHIPPING


def total(prices):
    return subtotal(prices) + shipping(prices)
