"""pygame judges masks, rects and circles, through a real server."""

import base64
import io
import os
import random

os.environ["PYGAME_HIDE_SUPPORT_PROMPT"] = "1"
import pygame


def sprite(chance):
    """Blots of every alpha, on a surface that may span several words."""
    size = (chance.choice([5, 31, 64, 65, 140]), chance.randint(1, 40))
    surface = pygame.Surface(size, pygame.SRCALPHA)
    for _ in range(chance.randint(1, 8)):
        centre = (chance.randrange(size[0]), chance.randrange(size[1]))
        alpha = chance.choice([1, 126, 127, 128, 200, 255])
        pygame.draw.circle(surface, (90, 20, 200, alpha), centre, chance.randint(1, 14))
    return surface


def as_shape(number, surface):
    file = io.BytesIO()
    pygame.image.save(surface, file, "sprite.png")
    png = {"data": base64.b64encode(file.getvalue()).decode()}
    return {"id": number + 1, "parts": [{"mask": {"png": png}}]}


def test_masks_overlap_and_share_an_area_as_in_pygame(session):
    chance = random.Random(1)
    surfaces = [sprite(chance) for _ in range(30)]
    session.run({"put_shapes": {"shapes": [as_shape(*each) for each in enumerate(surfaces)]}})
    commands, expected = [], []
    for _ in range(3000):
        a, b = chance.randrange(30), chance.randrange(30)
        flip_x, flip_y = chance.random() < 0.3, chance.random() < 0.3
        width, height = surfaces[a].get_size()
        x = chance.randint(-width, surfaces[b].get_width())
        y = chance.randint(-height, surfaces[b].get_height())
        pose = {"x": x + width * flip_x, "y": y + height * flip_y}
        probe = {"shape": a + 1, "pose": {**pose, "flip_x": flip_x, "flip_y": flip_y}}
        commands.append({"test_pair": {"a": probe, "b": {"shape": b + 1}, "area": True}})
        moving = pygame.mask.from_surface(pygame.transform.flip(surfaces[a], flip_x, flip_y))
        expected.append((pygame.mask.from_surface(surfaces[b]), moving, x, y))
    overlaps = 0
    for result, (still, moving, x, y) in zip(session.run(*commands), expected, strict=True):
        assert result.pair.overlap == (still.overlap(moving, (x, y)) is not None)
        assert result.pair.area == still.overlap_area(moving, (x, y))
        push = result.pair.contact.push
        assert still.overlap(moving, (x + round(push.x), y + round(push.y))) is None
        overlaps += result.pair.overlap
    assert 300 < overlaps < 2700


def test_rects_overlap_as_in_pygame(session):
    chance = random.Random(2)
    rects = [
        pygame.Rect(*(chance.randint(0, 30) for _ in "xy"), *(chance.randint(1, 9) for _ in "wh"))
        for _ in range(150)
    ]
    parts = [{"rect": {"x": r.x, "y": r.y, "width": r.w, "height": r.h}} for r in rects]
    assert pairs_of(session, parts) == pairs_where(rects, pygame.Rect.colliderect)


def test_circles_overlap_as_in_pygame_which_also_counts_a_touch(session):
    chance = random.Random(3)
    sprites = [pygame.sprite.Sprite() for _ in range(150)]
    for each in sprites:
        each.rect = pygame.Rect(chance.randint(0, 40), chance.randint(0, 40), 0, 0)
        each.radius = chance.randint(1, 5)
    parts = [{"circle": {"x": s.rect.x, "y": s.rect.y, "radius": s.radius}} for s in sprites]
    assert pairs_of(session, parts, within=0) == pairs_where(sprites, pygame.sprite.collide_circle)


def pairs_of(session, parts, **options):
    bodies = [{"id": number + 1, "parts": [part]} for number, part in enumerate(parts)]
    find = {"find_contacts": {"options": options}}
    _, found = session.run({"put_bodies": {"bodies": bodies}}, find)
    return [(contact.a, contact.b) for contact in found.contacts.contacts]


def pairs_where(things, collide):
    numbered = list(enumerate(things, 1))
    pairs = [(i, k) for i, a in numbered for k, b in numbered[i:] if collide(a, b)]
    assert len(pairs) > 100
    return pairs
