import json
from random import Random

import pytest

from brain.native.patches import apply_patch, make_patch


def edited(text, random):
    for _ in range(random.choice([0, 1, 1, 3, 30])):
        start = random.randrange(len(text) + 1)
        end = min(len(text), start + random.choice([0, 1, 5, 200]))
        moved = text[(place := random.randrange(len(text) + 1)) : place + random.choice([0, 40])]
        text = (
            text[:start]
            + "".join(random.choices("ab 1é è😀😁\n", k=random.choice([0, 2, 50])))
            + moved
            + text[end:]
        )
    return text


@pytest.mark.parametrize("seed", range(20))
def test_a_patch_makes_the_wanted_text(seed):
    random = Random(seed)
    for _ in range(200):
        alphabet = random.choice(["a", "ab", "éè", "😀😁a", '{}":,0123456789 abc'])
        base = "".join(random.choices(alphabet, k=random.choice([0, 1, 15, 16, 17, 100, 3000])))
        wanted = edited(base, random)
        assert apply_patch(base, make_patch(base, wanted)) == wanted
        assert apply_patch(wanted, make_patch(wanted, base)) == base


@pytest.mark.parametrize(
    "change",
    [
        lambda state: state.update(count=10**9, last="new"),
        lambda state: state["rows"].append(state["rows"].pop(0)),
        lambda state: state["rows"].insert(
            2500, {"id": -1, "status": "a longer text than any of the others has"}
        ),
        lambda state: [state["rows"][place].update(status="paid") for place in (7, 3000, 4999)],
        lambda state: state.update(rows=state["rows"][100:]),
    ],
)
def test_a_small_change_to_a_large_state_has_a_small_patch(change):
    state = {"count": 1, "rows": [{"id": number, "status": "held"} for number in range(5000)], "last": ""}
    before = json.dumps(state)
    change(state)
    assert len(make_patch(before, json.dumps(state))) < 300


def test_the_stored_format_is_read():
    assert apply_patch("héllo world", "0 3 2 é7 5 0 ") == "hééworld"
