FREE_SHIPPING_FROM = 50
SHIPPING = 5
COUPONS = {"TEN": 10}


def subtotal(prices):
    return sum(prices)


def discount(prices, coupon):
    if not prices:
        return 0
    return subtotal(prices) * COUPONS.get(coupon, 0) / 100


def shipping(prices):
    return 0 if subtotal(prices) > FREE_SHIPPING_FROM else SHIPPING


def total(prices, coupon=None):
    return subtotal(prices) - discount(prices, coupon) + shipping(prices)
