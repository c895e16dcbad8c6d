"""The frozen envelope, written out by hand: for events with any date, and for volumes that need no process each."""

import json
import random
import socket
import struct
import time


def number(value):
    if value < 251:
        return bytes([value])
    tag, size = next((tag, size) for tag, size in ((251, 2), (252, 4), (253, 8), (254, 16)) if value < 1 << 8 * size)
    return bytes([tag]) + value.to_bytes(size, "little")


def sized(text):
    return number(len(data := text.encode())) + data


def tell(payload, at=None):
    """A frame as release 0.1.0 sends and spills it."""
    micros = int((at or time.time()) * 1e6)
    head = bytes([0, 1, 0]) + number(micros << 64 | random.getrandbits(64)) + number(2 * micros)
    body = head + sized("") + b"\0" + sized(payload["cwd"]) + b"\0" + sized(json.dumps(payload))
    return b"WLF\x01" + struct.pack("<I", len(body)) + body


def connect(world):
    (client := socket.socket(socket.AF_UNIX)).connect(str(world.wolf_home / "wolfd.sock"))
    return client


def send(world, frames):
    with connect(world) as client:
        client.sendall(b"".join(frames))
