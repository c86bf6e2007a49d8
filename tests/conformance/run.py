"""Runs the conformance suite for one library. See README.md."""

import argparse
import contextlib
import fnmatch
import sys
import tempfile
import time
from pathlib import Path

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

import catalog  # noqa: E402
import matches  # noqa: E402
from adapter import Adapter  # noqa: E402
from play import Play  # noqa: E402
from support import wire  # noqa: E402


class Servers(contextlib.ExitStack):
    """One for each list of flags, and the reference. Cases share them, and leave no worlds."""

    def __init__(self):
        super().__init__()
        self._running = {}
        self.reference = self.enter_context(wire.Server())

    def with_flags(self, flags, token):
        key = (*flags, token)
        if key not in self._running:
            if token:
                file = Path(self.enter_context(tempfile.TemporaryDirectory()), "token")
                file.write_text(token)
                flags = [*flags, "--token-file", file]
            self._running[key] = self.enter_context(wire.Server(*flags))
        return self._running[key]


def drop_worlds(server, token=""):
    with server.session() as session:
        _, listed = session.run({"open": {"token": token}}, {"list_worlds": {}})
        for world in listed.worlds.worlds:
            session.run({"open": {"world": world.name, "take_over": True}}, {"drop": {}})


def failure_in(case, adapter, servers, local):
    token = case.get("token", "")
    server = servers.with_flags(case.get("flags", []), token)
    play = Play(adapter, server, servers.reference, local)
    try:
        play.play(case["steps"])
    except Exception as error:
        adapter.stop(kill=True)
        return str(error) if isinstance(error, AssertionError) else repr(error)
    finally:
        play.end()
        drop_worlds(server, token)
        drop_worlds(servers.reference)
    return None


def variants(adapter):
    for name, template, values in (*catalog.cases(), *matches.cases()):
        if template.get("local") != "only":
            yield name, template, values, False
        if template.get("local") and adapter.has_local:
            yield f"{name}/local", template, values, True


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library")
    parser.add_argument("parts", nargs="*", help="run only the cases whose names hold one of these")
    parser.add_argument("-v", "--verbose", action="store_true", help="show the adapter's lines")
    parser.add_argument("-x", "--first", action="store_true", help="stop at the first failure")
    parser.add_argument("--pending", action="store_true", help="also run the pending cases")
    options = parser.parse_intermixed_args()

    adapter = Adapter(options.library, options.verbose)
    passed = failed = pending = 0
    start = time.monotonic()
    with Servers() as servers:
        for name, template, values, local in variants(adapter):
            if not any(part in name for part in options.parts or [""]):
                continue
            if not options.pending and any(fnmatch.fnmatch(name, each) for each in adapter.pending):
                pending += 1
                continue
            if options.verbose:
                print(name)
            if failure := failure_in(catalog.expand(template, values), adapter, servers, local):
                print(f"FAILED {name}\n    " + failure[:1500].replace("\n", "\n    "), flush=True)
                failed += 1
                if options.first:
                    break
            else:
                passed += 1
        if status := adapter.stop():
            print(f"FAILED: the adapter ended with status {status}")
    seconds = time.monotonic() - start
    print(f"{passed} passed, {failed} failed, {pending} pending, in {seconds:.1f} s")
    return 0 if passed and not failed and not status else 1


if __name__ == "__main__":
    sys.exit(main())
