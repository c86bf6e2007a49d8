"""The reference: a bare session, on a server of its own, that no cut or restart reaches."""

import itertools

from google.protobuf import json_format
from proxy import kinds_of
from support import wire

pb = wire.schema()

# A library keeps these through a lost connection, and gives the game no answer to them.
CHANGES = {"put_shapes", "remove_shapes", "put_bodies", "remove_bodies", "set_poses"}
CHANGES |= {"set_layers", "configure", "clear"}
UNANSWERED = CHANGES | {"rollback", "drop"}

CONTENTS = ["name", "bodies", "shapes", "layers"]
HISTORY = ["frames", "oldest_time", "newest_time"]
DEFAULTS = {"scale": 1, "cell_width": 1, "cell_height": 1, "layer": "default"}


def plain(value):
    """Without the fields whose absence means the same, which a library need not tell apart."""
    if isinstance(value, list):
        return list(map(plain, value))
    if not isinstance(value, dict):
        return value
    fields = ((name, plain(each)) for name, each in value.items())
    return {name: each for name, each in fields if each and each != DEFAULTS.get(name)}


def first_difference(got, want, path):
    if isinstance(got, dict) and isinstance(want, dict):
        inner = ((got.get(name), want.get(name), f"{path}.{name}") for name in got | want)
    elif isinstance(got, list) and isinstance(want, list):
        inner = ((*both, f"{path}[{i}]") for i, both in enumerate(itertools.zip_longest(got, want)))
    else:
        return f"{path} is {str(got)[:300]}, but a bare socket gives {str(want)[:300]}"
    return next(first_difference(*each) for each in inner if each[0] != each[1])


class Twin:
    def __init__(self, server, opening):
        self._session = server.session()
        self._writes = not opening.get("read_only")
        if self._writes:
            self._session.run({"open": {"world": opening.get("world", ""), "take_over": True}})
            self._session.run({"drop": {}})
        self._session.run({"open": opening})
        # It records no step that was cut off, so after a cut its frames may be other ones.
        self.same_frames = True

    def close(self):
        self._session.close()

    def run(self, commands):
        self._session.socket.sendall(wire.frame(pb.Request(commands=commands).SerializeToString()))
        return self._session.receive().results

    def change(self, commands):
        """Leaves out the steps, edits and queries."""
        kept = [each for each in commands if each.WhichOneof("command") in CHANGES]
        for result in self.run(kept):
            assert not result.HasField("error"), f"the case is wrong: {result.error}"

    def lose_history(self):
        if self._writes:
            [saved] = self._session.run({"save": {}})
            self.change([pb.Command(clear={}), *saved.scene.commands])
        self.same_frames = False

    def check(self, commands, answers):
        """Runs the commands too. Returns its own answers, which the library's have to equal."""
        kinds = kinds_of(commands)
        asked = [i for i, kind in enumerate(kinds) if kind not in UNANSWERED]
        assert len(answers) == len(asked), f"{len(answers)} results for {len(asked)} calls"
        for i, answer in zip(asked, answers, strict=True):
            if (
                kinds[i] == "step"
                and not self.same_frames
                and not commands[i].step.HasField("time")
            ):
                commands[i].step.time = answer.stepped.time
        results = self.run(commands)
        for kind, result in zip(kinds, results, strict=True):
            assert kind not in UNANSWERED or not result.HasField("error"), result.error
        for i, answer in zip(asked, answers, strict=True):
            if answer != results[i]:
                got, want = (self._essence(each, commands[i]) for each in (answer, results[i]))
                assert got == want, first_difference(got, want, f"{kinds[i]} (command {i})")
        return [results[i] for i in asked]

    def _essence(self, result, command):
        """What is the same on every server."""
        kind = result.WhichOneof("result")
        fields = json_format.MessageToDict(result, preserving_proto_field_name=True).get(kind, {})
        if kind == "error":
            return {kind: fields.get("code")}
        if kind == "info":
            world = fields.get("world", {})
            world["layers"] = sorted(world.get("layers", []))
            fields = {name: world.get(name) for name in CONTENTS + HISTORY * self.same_frames}
        elif kind == "worlds":
            fields = {"names": [world["name"] for world in fields.get("worlds", [])]}
        elif kind == "update":
            fields = {"whole": result.update.whole, "time": result.update.savepoint.time}
        elif kind == "edited" and not command.edit_mask.tiles:
            fields.pop("tiles", None)
        return {kind: plain(fields)}
