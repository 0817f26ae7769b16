from shop import cart


def test_small_orders_pay_shipping():
    assert cart.total([10, 20]) == 35


def test_shipping_is_free_from_50():
    assert cart.total([20, 30]) == 50
