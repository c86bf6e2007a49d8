"""Makes recordings, and takes them apart as docs/recordings.md says, without the reader."""

import ctypes
import functools
import json
import struct
import subprocess
import tempfile
import zlib
from dataclasses import dataclass
from pathlib import Path

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory
from support import wire

MAGIC, MARKER = 0x184D2A5C, b"collide\0"
CHANGES, START, KEY, END = range(4)


@functools.cache
def message(name):
    """A class of recording.proto."""
    return factory().GetPrototype(
        factory().pool.FindMessageTypeByName(f"collide.v1.recording.{name}")
    )


@functools.cache
def factory():
    with tempfile.NamedTemporaryFile() as out:
        flags = ["-I", wire.ROOT / "proto", "--include_imports", f"--descriptor_set_out={out.name}"]
        subprocess.run(["protoc", *flags, "collide/v1/recording.proto"], check=True)
        pool = descriptor_pool.DescriptorPool()
        for file in descriptor_pb2.FileDescriptorSet.FromString(out.read()).file:
            pool.Add(file)
    return message_factory.MessageFactory(pool)


def zstd(function, room, data, *more):
    call = getattr(ctypes.CDLL("libzstd.so.1"), function)
    call.restype = ctypes.c_ssize_t
    out = ctypes.create_string_buffer(room)
    size = call(out, ctypes.c_size_t(room), data, ctypes.c_size_t(len(data)), *more)
    assert size >= 0
    return out.raw[:size]


@dataclass
class Block:
    head: object
    packed: bytes
    start: int = 0
    end: int = 0

    def entries(self):
        data = zstd("ZSTD_decompress", self.head.entries_size, self.packed)
        return message("Entries").FromString(data)

    def set_entries(self, entries):
        data = entries.SerializeToString()
        self.packed = zstd("ZSTD_compress", 2 * len(data) + 99, data, 1)
        self.head.size, self.head.entries_size = len(self.packed), len(data)

    def __bytes__(self):
        head = self.head.SerializeToString()
        prefix = struct.pack("<II8sI", MAGIC, 12 + len(head), MARKER, zlib.crc32(head))
        return prefix + head + self.packed


def blocks(path):
    """Of a file that is whole."""
    data, found, start = Path(path).read_bytes(), [], 0
    while start < len(data):
        magic, length, marker, checksum = struct.unpack_from("<II8sI", data, start)
        body = start + 8 + length
        assert (magic, marker, checksum) == (MAGIC, MARKER, zlib.crc32(data[start + 20 : body]))
        head = message("Head").FromString(data[start + 20 : body])
        found.append(Block(head, data[body : body + head.size], start, body + head.size))
        start = found[-1].end
    return found


def replay(*arguments, status=0):
    run = subprocess.run([wire.COLLIDE, "replay", *map(str, arguments)], capture_output=True)
    assert run.returncode == status, (run.stdout + run.stderr).decode()[-2000:]
    return run


def report(*arguments, status=0):
    """The lines of --json."""
    return [json.loads(x) for x in replay(*arguments, "--json", status=status).stdout.splitlines()]


def files(folder, world="*"):
    return sorted(Path(folder).glob(f"*Z-{world}.rec"))


class Duel:
    """Body 1 stands at the origin, and each tick shoots at where body 2 was three frames ago, or in
    every fifth tick beside it. Frame t has time t, and the shot after it the tag "shot-t"."""

    def __init__(self, session, world="duel", history_frames=8, crowd=0):
        self.session, self.time, self.ids = session, 0, list(range(2, 3 + crowd))
        disc = [{"name": "body", "circle": {"radius": 2}}]
        labels = {1: "ann", 2: "bob"}
        bodies = [{"id": id, "parts": disc, "label": labels.get(id, "")} for id in [1, *self.ids]]
        session.run(
            {"open": {"world": world}},
            {"configure": {"history_frames": history_frames}},
            {"put_bodies": {"bodies": bodies}},
        )

    @staticmethod
    def height(time):
        return time % 16 * 4

    def tick(self):
        now, seen = self.time, max(self.time - 3, 0)
        self.time += 1
        x = [40] + [100 + (id * (now + 1)) ** 0.5 for id in self.ids[1:]]
        poses = {"ids": self.ids, "x": x, "y": [self.height(now)] * len(x)}
        end = {"x": 40, "y": self.height(seen) + (20 if now % 5 == 4 else 0)}
        shot = {"shooter": 1, "target": 2, "end": end, "at": {"time": seen}, "tag": f"shot-{now}"}
        return [{"set_poses": poses}, {"step": {"time": now}}, {"check_shot": shot}]

    def play(self, ticks=1):
        return self.session.run(*(command for _ in range(ticks) for command in self.tick()))
