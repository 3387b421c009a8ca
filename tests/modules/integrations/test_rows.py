"""A query's rows, fired into the graph."""

import json
from decimal import Decimal

import pytest
from databases import ON_BOTH

from brain import Refusal, Synapse
from brain.contracts.integrations import CallTool
from brain.contracts.ui import ChartPoint
from brain.modules.integrations.rows import rows_as_synapses

AS_POINTS = {
    "fire_rows_as": "ui.chart-point",
    "row_columns": {"label": "Account.Name", "value": "Amount"},
    "row_constants": {"series": "won"},
}


@ON_BOTH
def test_rows_fill_a_chart_through_a_connection_all_or_none_and_at_most_200(join):
    ann = join("ann").sign_in()
    ann.brain.connect("mcp/crm", "ui.chart-point", "ui.chart/sales")

    def points():
        ann.simulation.advance()
        return [entry.synapse for entry in ann.brain.get("ui.chart/sales").incoming(ChartPoint)]

    told = ann.failure_of(ann.call("deals", AS_POINTS, spoiled=2))
    assert ("no row was fired. Row 3 is not a ui.chart-point: value" in told, points()) == (True, [])
    returned = ann.call("deals", AS_POINTS, count=2).result()
    assert (returned.fired_rows, returned.truncated) == (2, False)
    assert points() == [ChartPoint(series="won", label=f"Firm {n}", value=100 * n) for n in range(2)]
    returned = ann.call("deals", AS_POINTS, count=201).result()
    assert (returned.fired_rows, returned.truncated, len(points())) == (200, True, 202)


class Booked(Synapse, alias="tests.booked"):
    amount: Decimal
    rate: float


AMOUNTS = [
    "12345678901234567.891",
    "19.90",
    "0.1000000000000000000001",
    "123456789012345678901234567890",
    "1E+300",
]
LEDGER = "[" + ", ".join(f'{{"Sum": {{"Net": {each}}}, "rate": 0.50}}' for each in AMOUNTS) + "]"
PROGRESS = (
    '{"jsonrpc": "2.0", "method": "notifications/progress", "params": {"progressToken": 1, "progress": 1}}'
)


@pytest.mark.parametrize(
    "fields",
    [
        f'"content": [], "structuredContent": {{"result": {LEDGER}}}',
        f'"content": [{{"type": "text", "text": {json.dumps(LEDGER)}}}]',
    ],
    ids=["structured", "text"],
)
@pytest.mark.parametrize(
    ("kind", "frame"),
    [
        ("application/json", "ANSWER"),
        ("text/event-stream", f"id: 0\ndata:\n\n: hello\n\ndata: {PROGRESS}\r\n\r\ndata: ANSWER\n\ndata: {{"),
    ],
    ids=["json", "events"],
)
def test_a_number_keeps_its_digits_in_the_result_and_in_a_decimal_field(join, crm, fields, kind, frame):
    ann = join("ann").sign_in()
    answer = f'{{"jsonrpc": "2.0", "id": ID, "result": {{"resultType": "complete", {fields}}}}}'
    crm.mishaps.append((kind, frame.replace("ANSWER", answer)))
    content = ann.content_of(
        ann.call("deals", {"fire_rows_as": "tests.booked", "row_columns": {"amount": "Sum.Net"}})
    )
    assert [each for each in AMOUNTS if each not in content] == []
    booked = [entry.body for entry in ann.account.outgoing("tests.booked")]
    assert [(Decimal(each["amount"]).as_tuple(), each["rate"]) for each in booked] == [
        (Decimal(each).as_tuple(), 0.5) for each in AMOUNTS
    ]


@pytest.mark.parametrize(
    ("content", "more"),
    [
        ('[{"label": "a", "value": 1, "other": null}]', {}),
        ('{"done": true, "rows": [{"label": "a", "value": "1"}]}', {}),
        ('{"errors": [], "data": {"rows": [{"label": "a", "value": 1}]}}', {"rows_at": "data.rows"}),
        ('[{"a.name": "a", "value": 1}]', {"row_columns": {"label": "a.name"}}),
    ],
)
def test_where_rows_are_found(content, more):
    call = CallTool(tool="t", fire_rows_as="ui.chart-point", **more)
    assert rows_as_synapses(content, call) == ([ChartPoint(label="a", value=1)], False)


@pytest.mark.parametrize(
    ("content", "more", "complaint"),
    [
        ("No deals.", {}, "not JSON"),
        ("[" * 500, {}, "not JSON"),
        ("[" * 500 + "]" * 500, {}, "not JSON"),
        ('[{"label": "\\ud800", "value": 1}]', {}, "not JSON"),
        ('{"a": [], "b": []}', {}, "several lists.*rows_at"),
        ('{"total": 1}', {}, "no list"),
        ("[1]", {}, "Row 1 is not"),
        ('[{"label": "a", "value": NaN}]', {}, "Row 1 is not"),
        ('[{"label": "\\u0000", "value": 1}]', {}, "NUL"),
        ('[{"Name": "a", "value": 1}]', {}, "label: Field required.*Choose from: Name, value"),
        ("[]", {"row_columns": {"lable": "Name"}}, "Did you mean label"),
        ("[]", {"fire_rows_as": "ui.button-activated"}, "Rows cannot be fired as"),
        ("[]", {"fire_rows_as": "ui.chart-pont"}, "Did you mean ui.chart-point"),
    ],
)
def test_what_has_no_good_rows(content, more, complaint):
    with pytest.raises(Refusal, match=complaint):
        rows_as_synapses(content, CallTool(tool="t", **{"fire_rows_as": "ui.chart-point", **more}))
