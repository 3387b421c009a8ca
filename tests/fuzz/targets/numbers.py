"""JSON that keeps the digits of its numbers, and lengths of time and sizes."""

import json
import math
from decimal import Decimal
from fractions import Fraction

from pydantic import BaseModel, TypeAdapter, ValidationError

from brain import Refusal
from brain.contracts.core.bodies import dump_plain
from brain.contracts.core.exact_json import quote_decimals, read_json, write_json
from brain.contracts.core.measures import Bytes, Seconds, seconds


class Line(BaseModel):
    price: Decimal
    weight: float = 0


class Order(BaseModel):
    lines: list[Line] = []
    taxes: dict[str, Decimal | None] = {}
    pair: tuple[int, Decimal] | Line | None = None
    note: str = ""


BYTES, SECONDS = TypeAdapter(Bytes), TypeAdapter(Seconds)


def any_json(draw):
    text = draw.rest().decode(errors="replace")
    quoted = quote_decimals(Order, text)
    try:
        plain = json.loads(text)
    except (ValueError, RecursionError):
        assert quoted == text
        return False
    try:
        written = dump_plain(read_json(text), "It")
    except Refusal:
        return False
    assert read_json(text) == json.loads(written) == plain
    try:
        order = Order.model_validate_json(text)
    except ValidationError:
        return True
    # Quoting may change only the digits that a float loses.
    exact = Order.model_validate_json(quoted)
    assert (exact.note, exact.taxes.keys()) == (order.note, order.taxes.keys())
    for one, other in zip(exact.lines, order.lines, strict=True):
        assert math.isclose(one.price, other.price, abs_tol=1e-300) and repr(one.weight) == repr(other.weight)
    return True


def known_digits(draw):
    def number():
        digits = draw.number() + draw.text("0123456789", draw.pick(0, 25))
        digits = str(Decimal(digits)) if digits.lstrip("-")[0] == "0" else digits
        return digits + ("" if "E" in digits else draw.pick("", "", "e5", "E-30", "e+02"))

    a, b, c, d = (number() for _ in range(4))
    key, gap = draw.text(), draw.pick("", " ", "\n")
    text = f'{{"lines":[{{"price":{a}{gap},"weight":{b}}}],'
    text += f'"taxes":{{{json.dumps(key)}:{c}}},"pair":[1,{d}{gap}]}}'
    for body in (draw.show(text), write_json(read_json(text))):
        order = Order.model_validate_json(quote_decimals(Order, body))
        found = order.lines[0].price, order.taxes[key], order.pair[1]
        assert [each.as_tuple()[1:] for each in found] == [Decimal(each).as_tuple()[1:] for each in (a, c, d)]
        assert found == tuple(map(Decimal, (a, c, d))) and math.isclose(order.lines[0].weight, float(b))
    return True


def any_measure(draw):
    text, is_accepted = draw.rest().decode(errors="replace"), False
    for read in (BYTES.validate_python, SECONDS.validate_python, lambda text: seconds(text, "It")):
        try:
            assert 0 <= read(text) < math.inf
            is_accepted = True
        except ValueError:
            pass
    return is_accepted


def known_measure(draw):
    amount = f"{1 + draw.below(9999)}{draw.pick('', '.5', f'.{draw.below(1000):03}')}"
    unit, size = draw.pick(("", 1), ("ms", 0.001), ("m", 60), ("h", 3600), ("d", 86400), ("w", 604800))
    assert math.isclose(seconds(draw.show(amount + draw.pick("", " ") + unit), "It"), float(amount) * size)
    unit, size = draw.pick(("B", 1), ("kB", 10**3), ("MB", 10**6), ("KiB", 2**10), ("GiB", 2**30))
    assert BYTES.validate_python(draw.show(amount + unit)) == int(Fraction(amount) * size)
    return True


CHECKS = {
    any_json: [
        '{"lines": [{"price": 1.10, "weight": 2e-3}], "taxes": {"a\\u00e9": '
        '12345678901234567890, "b": null}}',
        '{"pair": {"price": -0.0}, "note": "1.0,\\ud83c\\udf21", "x": [[true, 1E400, NaN]]}',
    ],
    known_digits: [],
    any_measure: ["10m", " 1.5 GiB ", "250ms"],
    known_measure: [],
}
