"""Writes Tiled's XML."""


def tag(element, *children, **attributes):
    written = "".join(f' {name.rstrip("_")}="{value}"' for name, value in attributes.items())
    return f"<{element}{written}>{''.join(children)}</{element}>\n"


def tmx(*children, **attributes):
    grid = {"orientation": "orthogonal", "width": 1, "height": 1, "tilewidth": 16, "tileheight": 16}
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + tag("map", *children, **grid | attributes)


def tileset(*children, **attributes):
    usual = {"firstgid": 1, "name": "set", "tilewidth": 16, "tileheight": 16, "tilecount": 8}
    return tag("tileset", '<image source="absent.png"/>', *children, **usual | attributes)


def tile(id, *objects, extra="", **attributes):
    return tag("tile", extra, tag("objectgroup", *objects), id=id, **attributes)


def layer(gids, *children, name="ground", **attributes):
    data = tag("data", ",".join(map(str, gids)), encoding="csv")
    return tag("layer", *children, data, name=name, width=len(gids), height=1, **attributes)


def objects(*children, name="things", **attributes):
    return tag("objectgroup", *children, name=name, **attributes)


def properties(**values):
    items = (tag("property", name=name, value=str(v).lower()) for name, v in values.items())
    return tag("properties", *items)
