"""Each guide's requests get the responses that it shows."""

import json
import re

import pytest
from support import wire
from support.expect import check_message


@pytest.mark.parametrize("page", ["geometry.md", "hits.md", "moving.md", "sight.md", "terrain.md"])
def test_the_examples_are_true(session, page):
    blocks = re.findall(r"```json\n(.*?)```", (wire.ROOT / "docs" / page).read_text(), re.S)
    examples = [json.loads(block) for block in blocks]
    assert len(examples) > 4
    for example, following in zip(examples, [*examples[1:], {}], strict=True):
        if "results" in following:
            shown = [{"error": None, **result} for result in following["results"]]
            check_message({"results": shown}, session.call(*example["commands"]), page)
        elif "commands" in example:
            session.run(*example["commands"])
