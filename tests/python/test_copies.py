"""Worlds that follow another by updates. The Node library's tests walk a predicted player."""

import collide
import pytest
from collide import Circle, Mask


@pytest.fixture
def copy(address):
    with collide.World(address) as connected:
        yield connected


def test_a_copy_follows_every_kind_of_change_and_forgets_its_own(world, copy):
    ground = world.add(Mask(["#" * 80] * 80), (0, 50), fixed=True)
    ball = world.add(world.add_shape(Circle(2)), (5, 5))
    changes = [
        lambda: None,
        lambda: world.edit_mask(ground, collide.Probe(Circle(9), (60, 60))),
        lambda: (world.edit_mask(ground, (3.5, 53.5)), setattr(ground, "group", 4)),
        lambda: setattr(ball, "position", (9, 9)),
        lambda: world.remove(ball),
    ]
    update = None
    for change in changes:
        change()
        time = world.step().time
        update = world.share(update)
        assert update.whole == (time == 0)
        assert copy.apply(update.data) == copy.time == time
        guess = copy.add(Circle(1), id=50)
        copy.set_poses([guess, ground.id], [1, 2], [3, 4])
        copy.edit_mask(ground.id, (20.5, 20.5))
        copy.remove(ground.id)
        assert copy.step().time == time + 1
        assert guess.position == (1, 3) and copy.get_bodies()[0].id != ground.id
        assert copy.roll_back() == copy.time == time
        assert not guess.alive
        assert copy.save() == world.save()


def test_a_copy_refuses_what_does_not_follow_and_gives_out_no_ids(world, copy):
    updates = []
    for _ in range(3):
        world.add(Circle(1))
        world.step()
        updates.append(world.share(*updates[-1:]))
    first, second, third = (update.data for update in updates)
    with pytest.raises(collide.Conflict, match="no savepoint"):
        copy.apply(second)
    copy.apply(first)
    with pytest.raises(collide.Conflict, match="follows time 1, but this copy is at 0"):
        copy.apply(third)
    for cut in range(len(second)):
        with pytest.raises(collide.Invalid, match="all the bytes of an update"):
            copy.apply(second[:cut])
    with pytest.raises(collide.Invalid, match="which ids are free"):
        copy.add(Circle(1))
    assert [copy.apply(second), copy.apply(third)] == [1, 2]
    copy.clear()
    assert copy.add(Circle(1)).alive


def test_a_bot_follows_a_live_world_through_a_gap_and_a_clear(server, copy):
    with collide.World(server.address, "live") as game:
        game.configure(history_frames=4)
        game.add(Circle(1), layer="players")
        game.step()
        with collide.Reader(server.address, "live") as bot:
            update, kinds = None, []
            for steps in (1, 2, 9, 1, 0, 1):
                if not steps:
                    game.clear()
                for _ in range(steps or 13):
                    game.add(Circle(1), layer="players")
                    game.step()
                update = bot.share(update, history=True)
                copy.apply(update.data)
                kinds.append(update.whole)
                assert copy.save(history=True) == game.save(history=True)
            assert kinds == [True, False, True, False, True, False]


def test_an_empty_list_of_layers_shares_no_secret(world):
    world.add(Circle(1), layer="foes")
    world.step()
    with pytest.raises(ValueError, match="`layers` is empty"):
        world.share(layers=[])
