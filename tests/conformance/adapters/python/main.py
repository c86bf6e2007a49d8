"""The Python library's adapter. See ../../README.md."""

import functools
import os
import sys

sys.path.insert(0, os.path.join(os.environ["COLLIDE_BUILD"], "python"))

import collide  # noqa: E402
from answers import result_of  # noqa: E402
from calls import ask, change  # noqa: E402
from collide.v1 import collide_pb2 as pb  # noqa: E402


def error_of(failure):
    return pb.Error(code=failure.code, message=str(failure), index=failure.id)


class Game:
    def __init__(self, words):
        options = dict(word.split("=", 1) for word in words.split())
        options |= {key: float(options[key]) for key in ("timeout", "patience") if key in options}
        options |= {"take_over": True} if "take_over" in options else {}
        writer = functools.partial(collide.World, keep_contacts=True)
        kind = collide.Reader if options.pop("read_only", None) else writer
        self.world = kind(name=options.pop("world", ""), **options)
        self.resets = 0

    def note(self, failure):
        self.resets += type(failure) is collide.HistoryLost
        return failure

    def run(self, text):
        """A call that runs at once may fail midway. The changes after it are made all the same."""
        replies, failures = [], []
        commands = pb.Request.FromString(bytes.fromhex(text)).commands
        batch = self.world.batch(ordered=True)
        for command in commands:
            try:
                if not change(self.world, command) and not failures:
                    replies.append(ask(batch, command))
            except collide.Error as failure:
                failures.append(self.note(failure))
        try:
            if not any(command.HasField("drop") for command in commands):
                batch.send()
        except collide.Error as failure:
            failures.insert(0, self.note(failure))
        if failures:
            return pb.Response(error=error_of(failures[0]))
        return pb.Response(results=map(self.result, replies))

    def result(self, reply):
        try:
            return result_of(reply.result())
        except collide.Error as failure:
            return pb.Result(error=error_of(failure))

    def queue(self, text):
        for command in pb.Request.FromString(bytes.fromhex(text)).commands:
            change(self.world, command)

    def pose(self, id):
        held = [self.world[int(id)]] if int(id) in self.world else []
        bodies = [
            {"id": it.id, "pose": {**it.position._asdict(), "angle": it.angle}} for it in held
        ]
        return pb.Response(results=[{"bodies": {"bodies": bodies}}])

    def load(self, path):
        self.world.load(path)

    def apply(self, text):
        self.world.apply(bytes.fromhex(text))

    def token(self, token):
        self.world.set_token(token)

    def close(self, _):
        self.world.close()


def main():
    games = {}
    for line in sys.stdin:
        verb, name, rest = f"{line.strip()}  ".split(" ", 2)
        game = None if verb == "open" else games[name]
        try:
            if game:
                response = getattr(game, verb)(rest.strip())
            else:
                games[name], response = Game(rest), None
        except collide.Error as failure:
            response = pb.Response(error=error_of(game.note(failure) if game else failure))
        text = (response or pb.Response()).SerializeToString().hex()
        print(game.resets if game else 0, text, flush=True)


main()
