"""Patches between two states. `apply_patch` reads only what `make_patch` wrote."""

from brain.native.patches import apply_patch, make_patch


def is_restored(draw, base, wanted):
    draw.show((base, wanted))
    assert apply_patch(base, make_patch(base, wanted)) == wanted
    return True


def any_texts(draw):
    base, _, wanted = draw.rest().decode(errors="replace").partition("|")
    return is_restored(draw, base, wanted) and is_restored(draw, wanted, base)


def known_edits(draw):
    def text():
        # Neighbours share their first bytes, so a match can end inside a character.
        first = draw.pick(0, 0x30, 0xE8, 0x6E29, 0x1F321, draw.below(0xD000), 0xE000 + draw.below(0x101000))
        return draw.text([chr(first + each) for each in range(3)] + [" "], 40) * draw.pick(1, 1, 2, 30)

    base = wanted = "".join(text() for _ in draw.some(5))
    for _ in draw.some(14, 0):
        at, start = draw.below(len(wanted) + 1), draw.below(len(base) + 1)
        added = draw.pick("", "7", base[start : start + draw.below(200)]) if draw.below(3) else text()
        wanted = wanted[:at] + added + wanted[at + draw.pick(0, 1, 20, 300) :]
    return is_restored(draw, base, wanted)


STATE = '{"name": "温室 number one", "cents": %d, "log": ["é🌡 0 16 3 a", "and some more text"]}'
CHECKS = {any_texts: [f"{STATE % 5}|{STATE % 1234}", "|"], known_edits: []}
