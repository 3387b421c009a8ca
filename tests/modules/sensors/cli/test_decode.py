import json
import subprocess
import sys

import pytest

from brain import Refusal
from brain.modules.sensors.cli.main import main
from brain.modules.sensors.importing.frame_files import LINE_CHARACTERS_MAX

BODY = "42;N1.1.AY4j8UwA|T1>K.A:cmwc|"


@pytest.fixture
def decode(tmp_path, capsys):
    def decode(content, *options):
        path = tmp_path / "frames"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        code = main(["decode", str(path), *options])
        printed = capsys.readouterr()
        return code, printed.out.splitlines(), printed.err.splitlines()

    return decode


def test_the_captures_give_their_wire_fields(decode, reference, captures):
    code, lines, errors = decode((reference / "captures.jsonl").read_bytes(), "--json")
    assert (code, errors) == (0, [])
    assert list(map(json.loads, lines)) == [capture["wire"] for capture in captures]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_frames_as_people_save_them(decode, framed, encoding, newline):
    data = framed(BODY)
    spellings = [
        data.hex(),
        f"  0X{data.hex().upper()}\t",
        data.hex(" "),
        data.hex(":"),
        data.hex("-").upper(),
        ", ".join(map(hex, data)),
        "".join(f"\\x{byte:02x}" for byte in data),
        f'"{data.hex()}",',
        json.dumps({"hex": data.hex(" "), "place": "温室"}, ensure_ascii=False),
    ]
    code, lines, errors = decode(
        newline.join(["# north", "// 2024", "```", "", *spellings, " "]).encode(encoding), "--json"
    )
    assert (code, errors) == (0, [])
    assert [json.loads(line)["readings"] for line in lines] == [[["T1", "K", "A", 2946500]]] * len(spellings)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("3f0", "is not hex"),
        ("3 f", "is not hex"),
        ("hello \x1b[2J", r"'hello \x1b[2J' is not hex"),
        ("3f01", "too_short"),
        ("7f010000002a09018e23f15ba0005868", "crc16"),
        ('{"hex": ', "not valid JSON"),
        ("[" * 100_000, "not valid JSON"),
        ('{"hex": 5}', "has no frame"),
        ("0" * (2 * LINE_CHARACTERS_MAX + 5), "more than 1,048,576 characters"),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_a_bad_line_is_named_and_stops_nothing(decode, framed, line, words):
    code, lines, [error] = decode(f"{framed(BODY).hex()}\n\n{line}\n{framed('', 0x7F).hex()}", "--json")
    assert (code, [json.loads(line)["kind"] for line in lines]) == (1, ["FULL", "HEART"])
    assert error.startswith("line 3: ")
    assert words in error


def test_text_is_readable_and_cannot_steer_the_terminal(decode, framed):
    frames = [framed("42;N\x1b[2J.1.x|T\n1>K.A:cmwc|L>E.foo:2Bi|"), framed("", 0x7F, ts=2**48 - 1)]
    assert decode("\n".join(data.hex() for data in frames)) == (
        0,
        [
            r"FULL  device 42  template 1  2024-03-09T16:00:00.000+00:00  N\u001b[2J  ONLINE",
            r"  T\n1 = 294.65 K  OK",
            "  L = 1 [foo]  ERROR",
            r"HEART  device 42  template 1  no clock (ts 281474976710655)  N\u001b[2J  ONLINE",
            r"  T\n1 = 294.65 K  OK  inherited",
            "  L = 1 [foo]  ERROR  inherited",
        ],
        [],
    )


def test_an_empty_file_says_so(decode):
    assert decode("\n") == (0, [], ["The file holds no frames."])


@pytest.mark.parametrize("action", ["decode", "encode", "replay"])
def test_a_missing_file(action):
    with pytest.raises(Refusal, match="Cannot read 'none': No such file"):
        main([action, "none"])


def test_standard_input(framed):
    program = (
        "from brain.modules.sensors.cli.main import main; raise SystemExit(main(['decode', '-', '--json']))"
    )
    given = framed(BODY).hex().encode("utf-16")
    done = subprocess.run([sys.executable, "-c", program], input=given, capture_output=True, check=True)
    assert json.loads(done.stdout)["node"] == "N1"
