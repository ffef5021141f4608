"""What is small as it arrives and huge once it is read: pictures, archives, JSON and answers."""

import gzip
import io
import json
import random
import struct
import zlib

import pytest
from PIL import Image

from steadyhand import v1
from test_evidence.helpers import event_member, pack

from .rig import MIB, request_of, run_capped


def picture(kind, width, height):
    file = io.BytesIO()
    Image.new("L", (width, height)).save(file, kind)
    return file.getvalue()


def png_claiming(width, height, rows=b""):
    """It has four channels of 16 bits."""
    header = b"IHDR" + struct.pack(">II5B", width, height, 16, 6, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        for chunk in (header, b"IDAT" + zlib.compress(rows, 1), b"IEND")
    )


def jpeg_claiming(width, height):
    file = picture("JPEG", 64, 64)
    size = file.index(b"\xff\xc0") + 5
    return file[:size] + struct.pack(">HH", height, width) + file[size + 4 :]


def show(rpc, session, screenshot):
    request = request_of("Act", {"name": session})
    request.screenshot = screenshot
    return rpc.outcome("Act", request)


@pytest.mark.parametrize(
    ("kind", "size"), [("PNG", (16_384, 64)), ("JPEG", (64, 16_384)), ("JPEG", (8000, 5000))]
)
def test_the_largest_screenshots_are_taken(rpc, predicting, kind, size):
    assert show(rpc, predicting, picture(kind, *size)) == ("OK", "")


@pytest.mark.parametrize("claiming", [png_claiming, jpeg_claiming])
@pytest.mark.parametrize("size", [(16_385, 64), (8000, 5001), (65_000, 65_000)], ids=str)
def test_a_larger_one_is_refused_by_its_head(rpc, predicting, claiming, size):
    code, message = show(rpc, predicting, claiming(*size))
    assert code == "INVALID_ARGUMENT"
    assert "is {}x{}".format(*size) in message and "16384" in message and "40000000" in message


def test_a_png_holds_no_more_than_its_pixels(rpc, predicting):
    rows = b"".join(b"\0" + random.randbytes(256 * 8) for _ in range(256))
    assert show(rpc, predicting, png_claiming(256, 256, rows)) == ("OK", "")
    words = "the screenshot is 256x256, but unpacks to more than 589824 bytes"
    assert show(rpc, predicting, png_claiming(256, 256, rows + bytes(MIB))) == (
        "INVALID_ARGUMENT",
        words,
    )


def event_of_empty_goals():
    # Encodings that follow each other are merged.
    event = v1.Event(session_created={"spec": {"goals": [{}] * 10_000}})
    return event.SerializeToString() * 1000


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: pack({event_member(1): event_of_empty_goals()}), "more than 2000000 values"),
        (lambda: pack({event_member(1): bytes(128 * MIB + 1)}), "limit of 134217728 bytes"),
        (lambda: gzip.compress(pack({"manifest.json": b"{}"})), "limit of 1 layer of gzip"),
    ],
    ids=["values", "bytes", "layers"],
)
def test_an_archive_that_unpacks_to_too_much(stack, tmp_path, make, words):
    (tmp_path / "archive").write_bytes(gzip.compress(make(), 1))
    key = stack.folder / "stack" / "signing.pub"
    done = run_capped(stack, "verify", tmp_path / "archive", "--public-key", key, status=1)
    assert words in done.stdout + done.stderr


def test_a_line_for_the_mcp_server(stack):
    def ping(more):
        return '{"jsonrpc": "2.0", "id": 1, "method": "ping", "more": ' + more + "}"

    cases = [
        (ping("0").ljust(MIB), None),
        (ping("0").ljust(MIB + 1), "at most 1 MiB"),
        (ping("[" * 99 + "]" * 99), None),
        (ping("[" * 100 + "]" * 100), "100 levels"),
        (ping("[" + "{}," * 300_000 + "{}]"), None),
        (ping("{" + ",".join(f'"{key}":0' for key in range(90_000)) + "}"), None),
        ("[" + ",".join([ping("0")] * 33) + "]", "1 to 32 messages"),
    ]
    done = run_capped(stack, "mcp", input="".join(line + "\n" for line, _ in cases))
    for answer, (_, words) in zip(map(json.loads, done.stdout.splitlines()), cases, strict=True):
        assert words in answer["error"]["message"] if words else answer["result"] == {}


def test_a_webhooks_endless_answer_is_not_read(rpc, receiver):
    url = f"http://127.0.0.1:{receiver.getsockname()[1]}/"
    spec = {"mode": "MODE_PREDICT", "webhooks": [{"url": url}]}
    rpc.call("CancelSession", name=rpc.call("CreateSession", spec=spec).name)
    with receiver.accept()[0] as planner:
        assert planner.recv(4) == b"POST"
        planner.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
        with pytest.raises(ConnectionError):
            planner.sendall(bytes(64 * MIB))
