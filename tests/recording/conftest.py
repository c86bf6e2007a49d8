import pytest
from support import wire
from support.recording import Duel, files


@pytest.fixture(scope="session")
def match(tmp_path_factory):
    """A finished recording of 900 ticks of a Duel."""
    folder = tmp_path_factory.mktemp("match")
    with wire.Server("--record", folder) as server, server.session() as game:
        duel = Duel(game)
        for _ in range(30):
            duel.play(30)
    return files(folder)[0]
