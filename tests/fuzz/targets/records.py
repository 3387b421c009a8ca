"""What `brain send --file` reads: CSV and JSON Lines."""

import argparse
import json
from datetime import date, datetime
from decimal import Decimal
from typing import Literal

from pydantic import BaseModel

from brain import Refusal
from brain._cli.send.cells import fields_of
from brain._cli.send.records import RecordReader
from brain.contracts.core.exact_json import quote_decimals
from brain.contracts.core.ids import checked_name
from brain.files import Needs, add_file_options
from tests.fuzz.targets.tables import Style, saved


class Sale(BaseModel):
    at: datetime
    price: Decimal
    count: int = 0
    weight: float | None = None
    note: str = ""
    paid: bool = False
    kind: Literal["new", "used"] = "new"
    parts: list[int] = []


class Visit(BaseModel):
    day: date | None = None
    until: datetime | float | None = None
    note: str = ""


FIELDS = {model: fields_of(model.model_json_schema()) for model in (Sale, Visit)}
PARSER = argparse.ArgumentParser()
PARSER.set_defaults(neuron="shop.till/{till}", alias="shop.sale", exact_names=False)
add_file_options(PARSER.add_argument)
CASES = [
    (Sale, []),
    (Sale, ["--timezone=Europe/Berlin", "--skip=x"]),
    (Sale, ["--time-column=d", "--time-column=t", "--date-order=mdy", "--decimal=,"]),
    (Visit, []),
]


def records_in(file, model, arguments):
    needs = Needs()
    records = list(RecordReader(file, FIELDS[model], PARSER.parse_args(arguments), needs).read(int))
    for _, target, body in records:
        assert checked_name(target.removeprefix("shop.till/")) and body.encode()
        assert type(json.loads(body, parse_constant=not_json)) is dict
    needs.refuse_if_any()
    return records


def not_json(constant):
    raise AssertionError(f"A body holds {constant}.")


def any_file(draw):
    model, arguments = draw.pick(*CASES)
    with saved(draw.rest()) as file:
        try:
            return bool(records_in(file, model, arguments))
        except Refusal:
            return False


def known_values(draw):
    style, is_json = Style(draw), draw.below(4) == 0
    rows, lines, expected = [["till", "at", "price", "count", "weight", "note", "paid", "parts"]], [], []
    for time in style.times():
        price, weight, count = draw.number(), draw.number(), draw.below(10 ** draw.pick(2, 5, 20))
        till, note, paid = f"t{draw.below(3)}", draw.text(), draw.pick(True, False)
        sale = Sale(at=time, price=price, count=count, weight=weight, note=note, paid=paid, parts=[count, 1])
        expected.append((f"shop.till/{till}", sale, price))
        numbers = map(style.number, (price, str(count), weight))
        rows.append([till, style.time(time), *numbers, note, str(paid).upper(), sale.parts])
        others = sale.model_dump(exclude={"price"}) | {"till": till, "at": style.time(time)}
        lines.append(f'{{"price": {price}, {json.dumps(others)[1:]}\n')
    with saved(draw.show("".join(lines)).encode()) if is_json else style.file(rows) as file:
        try:
            records = records_in(file, Sale, style.options)
        except Refusal:
            if style.is_told:
                raise
            return False
    for (_, target, body), (wanted_target, wanted, price) in zip(records, expected, strict=True):
        sale = Sale.model_validate_json(quote_decimals(Sale, body))
        assert (target, sale) == (wanted_target, wanted), (body, wanted)
        assert sale.price.as_tuple()[1:] == Decimal(price).as_tuple()[1:], body
    return True


CHECKS = {
    any_file: [
        "\0till,at,price,count,weight (kg),note,paid,kind,parts\na,2030-01-01 10:00 "
        'CET,1.50,"1,000",NaN,"x\ny",TRUE,Used,[1]\n',
        "\1Till;Date;Time;Price;x\n;;;[EUR];\na;28.10.2029;02:30;1,"
        "5E+3;\nb;28.10.2029;02:10;2;\nTotal;;;1502;\n",
        "\2No.\ttill\td\tt\tAM/PM\ttimezone\tprice\n1\ta\t1/2/30\t1:00\tPM\tAsia/Tokyo\t1 234,5\n",
        '\1{"till": 1, "at": "31 Jan 2030 10:00", "price": 1.10, "parts": [1e400, "\\ud83c\\udf21"]},\n'
        '{"till": "b", "at": "1893456000", "price": 1e-7}\n',
        "\3till,day,until (UTC+2)\na,2030-W01-1,20300101120000\nb,31/1/2030,1.5\nc,"
        "0001-01-01,9999-12-31 24:00\n",
    ],
    known_values: [],
}
