"""The address `local:`: the engine in this process, behind native/host.c."""

import ctypes
import functools
import threading
import weakref
from pathlib import Path

from collide.errors import Unsupported

_LIBRARY = Path(__file__).with_name("libengine.so")
_INTERPRETER = ("PyEval_SaveThread", "PyEval_RestoreThread", "PyErr_CheckSignals")
_HINT = (
    "Install a C compiler, CMake, pkg-config, protobuf-c, Jansson and libpng (on Debian: gcc make"
    " cmake pkg-config protobuf-c-compiler libprotobuf-c-dev libjansson-dev libpng-dev), and then"
    " this package again with pip's --force-reinstall --no-cache-dir. Or give a server's address."
)


class _Reply(ctypes.Structure):
    _fields_ = (("data", ctypes.c_void_p), ("size", ctypes.c_size_t))


@functools.cache
def _load() -> ctypes.PyDLL:
    if not _LIBRARY.exists():
        raise Unsupported(f"local: needs the engine, and this package was built without. {_HINT}")
    try:
        library = ctypes.PyDLL(str(_LIBRARY))
    except OSError as error:
        raise Unsupported(f"local: cannot load the engine: {error}. {_HINT}") from error
    pointer = ctypes.c_void_p
    library.collide_host_new.argtypes = (pointer,)
    library.collide_host_new.restype = pointer
    library.collide_host_free.argtypes = (pointer,)
    library.collide_host_free.restype = None
    library.collide_host_call.argtypes = (
        pointer,
        ctypes.c_char_p,
        ctypes.c_size_t,
        ctypes.c_double,
    )
    library.collide_host_call.restype = _Reply
    return library


class _Engine:
    """It ends with its last reference, so that closing cannot free it under a running call."""

    def __init__(self) -> None:
        self._library = _load()
        lent = [ctypes.cast(ctypes.pythonapi[name], ctypes.c_void_p) for name in _INTERPRETER]
        self._host = self._library.collide_host_new((ctypes.c_void_p * len(lent))(*lent))
        if not self._host:
            raise MemoryError("no memory for an engine")
        # At exit, a daemon thread may still be using it.
        weakref.finalize(self, self._library.collide_host_free, self._host).atexit = False
        self._busy = threading.Lock()

    def call(self, request: bytes, timeout: float) -> bytes:
        if not self._busy.acquire(blocking=False):
            raise RuntimeError("a World is for one thread at a time, and not for signal handlers")
        try:
            reply = self._library.collide_host_call(self._host, request, len(request), timeout)
            if not reply.data:
                raise MemoryError("no memory for the engine's reply")
            return ctypes.string_at(reply.data, reply.size)
        finally:
            self._busy.release()


class Local:
    def __init__(self) -> None:
        self._engine: _Engine | None = _Engine()

    def exchange(self, request: bytes, timeout: float) -> bytes:
        engine = self._engine
        if engine is None:
            raise ConnectionError("the engine has been closed")
        return engine.call(request, timeout)

    def close(self) -> None:
        self._engine = None
