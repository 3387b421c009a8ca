from brain._runtime.logs import _Repeats
from brain.kernel.log import log


def test_alike_lines_are_counted_and_hide_no_others(caplog):
    def fail(neuron, error):
        log.error("%s failed.", neuron, exc_info=error)

    log.addFilter(repeats := _Repeats())
    try:
        for name in range(1010):
            fail(f"shop.cart/{name}", ConnectionError())
        fail("shop.cart/other", KeyError())
        fail("shop.till/a", ConnectionError())
        repeats.end_window()
        fail("shop.cart/later", ConnectionError())
    finally:
        log.removeFilter(repeats)
    assert caplog.messages[8:] == [
        "shop.cart/8 failed.",
        "shop.cart/9 failed. (For a minute, more like this are only counted.)",
        "shop.cart/other failed.",
        "shop.till/a failed.",
        "1,000 more lines in a minute were like: shop.cart/9 failed.",
        "shop.cart/later failed.",
    ]
