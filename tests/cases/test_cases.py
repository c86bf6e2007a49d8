"""Plays the cases of this folder against a real server.

A case is one line: {"name", "steps": [{"send": Command, "expect": Result, "session": name}, ...]}.
Neighbouring steps of one session go as one Request, until one has "new_request". `expect` lists
only the fields that matter: a list must match in length, a number to 1e-8 or as
{"from": A, "to": B}, bytes are base64, and null means unset. A step without `expect` must succeed.
"""

import contextlib
import json
from pathlib import Path

import pytest
from support import wire
from support.expect import check_message

CASES = {
    f"{file.stem}/{case['name']}": case["steps"]
    for file in sorted(Path(__file__).parent.glob("*.jsonl"))
    for case in map(json.loads, file.read_text().splitlines())
}


def requests(steps):
    groups = []
    for step in steps:
        if (
            not groups
            or groups[-1][0].get("session") != step.get("session")
            or "new_request" in step
        ):
            groups.append([])
        groups[-1].append(step)
    return groups


def play(server, steps):
    """The bytes of each Response."""
    with contextlib.ExitStack() as stack:
        names = {step.get("session") for step in steps}
        sessions = {name: stack.enter_context(server.session()) for name in names}
        for group in requests(steps):
            session = sessions[group[0].get("session")]
            session.send(*(step["send"] for step in group))
            yield session.receive_bytes()


@pytest.mark.parametrize("name", CASES)
def test_case(server, name):
    responses = map(wire.schema().Response.FromString, play(server, CASES[name]))
    results = [result for response in responses for result in response.results]
    for index, (step, result) in enumerate(zip(CASES[name], results, strict=True)):
        check_message(step.get("expect", {"error": None}), result, f"step {index}")


def with_negative_zeros(value):
    if isinstance(value, dict):
        ids = (
            "id",
            "ids",
            "shape",
            "teleported",
            "crop",
            "bits",
            "alpha_above",
            "max_hits",
            "patch",
        )
        return {k: v if k in ids else with_negative_zeros(v) for k, v in value.items()}
    if isinstance(value, list):
        return [with_negative_zeros(entry) for entry in value]
    return -0.0 if value == 0 and value is not False else value


def test_workers_vector_code_and_the_sign_of_zero_change_no_byte(server):
    with wire.Server("--workers", 3, "--simd", "scalar") as other:
        for name, steps in CASES.items():
            if not any({"open", "describe", "draw", "await_frame"} & set(s["send"]) for s in steps):
                signed = [{**step, "send": with_negative_zeros(step["send"])} for step in steps]
                assert list(play(server, steps)) == list(play(other, signed)), name
