"""Frames and lines in a stream of bytes, which may arrive in any pieces."""

from brain.modules.sensors.transports.lines import LineSplitter
from brain.modules.sensors.transports.serial_framing import Deframer, unwrapped, wrapped
from brain.native.codec import Encoder, device_of

LINE_BYTES_MAX = 20
FRAMINGS = ("bare", "stx-etx", "stx-sum-etx")


def fed(reader, data, sizes):
    found, at = [], 0
    while at < len(data):
        size = 1 + sizes[at % len(sizes)] % 40
        found += reader.feed(data[at : at + size])
        at += size
    return found


def frames_in(data, sizes):
    whole, pieces = Deframer(), Deframer()
    frames = whole.feed(data) + whole.pause()
    assert fed(pieces, data, sizes) + pieces.pause() == frames
    assert whole.take_noise() == pieces.take_noise() <= len(data)
    assert all(frame in data and device_of(frame) >= 0 for frame in frames)
    return frames


def any_serial_bytes(draw):
    sizes = draw.take(4)
    return bool(frames_in(draw.rest(), sizes))


def known_frames(draw):
    encoder, framing, sent, stream = Encoder(1 + draw.below(2**31)), draw.pick(*FRAMINGS), [], b""
    for place in draw.some(6):
        frame = encoder.encode(10**12 + place, "n", "1", [("T", "K", "A", draw.pick(1, draw.below(2**40)))])
        assert unwrapped(wrapped(frame, framing), framing) == frame
        noise = draw.pick(b"", b"\0\0\0", b"\x3f\x01" * 20, draw.take(draw.below(30)))
        stream += noise + wrapped(frame, framing)
        sent.append(frame)
    found = frames_in(draw.show(stream), draw.take(4))
    # Noise passes both checksums once in 2**24 tries. It is then a frame, and takes the bytes that it spans.
    if all(any(each.rstrip(b"\0") == frame.rstrip(b"\0") for frame in sent) for each in found):
        assert [each for each in found if each in sent] == sent, (found, sent)
        return True
    return False


def any_lines(draw):
    sizes, data = draw.take(4), draw.rest()
    splitter = LineSplitter(LINE_BYTES_MAX)
    found = fed(splitter, data, sizes)
    assert len(splitter.rest) <= LINE_BYTES_MAX + 1
    wanted = [line for line in data.split(b"\n")[:-1] if line.strip() or len(line) > LINE_BYTES_MAX]
    # Of a line that is too long, only that fact counts.
    assert [line[: LINE_BYTES_MAX + 1] for line in found] == [line[: LINE_BYTES_MAX + 1] for line in wanted]
    return bool(found)


FRAME = Encoder(7).encode(10**12, "n", "1", [("T", "K", "A", 5)])
CHECKS = {
    any_serial_bytes: [b"\0\1\2\3" + FRAME + b"\0\0\xaa\x01" + wrapped(FRAME, "stx-sum-etx")],
    known_frames: [],
    any_lines: ['\0\1\2\3m v=1\r\n\n  \n{"a": "a line that is too long"}\nrest'],
}
