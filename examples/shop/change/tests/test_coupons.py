from shop import cart


def test_coupons_ac1_takes_ten_percent_off():
    assert cart.total([100], "TEN") == 90


def test_coupons_ac2_unknown_coupon_changes_nothing():
    assert cart.total([100], "FREE") == 100
