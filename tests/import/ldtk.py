"""Writes LDtk's JSON."""

VALUES = {"#": 1, "-": 2, "H": 3, "~": 4, "?": 9, ".": 0}


def layer(name, kind, rows=(".",), **fields):
    size = {"__cWid": len(rows[0]), "__cHei": len(rows), "__gridSize": 16}
    return {"__identifier": name, "__type": kind, **size, **fields}


def grid(*rows, name="Walls", **fields):
    cells = [VALUES[letter] for row in rows for letter in row]
    return layer(name, "IntGrid", rows, intGridCsv=cells) | fields


def entity(name, x, y, **fields):
    usual = {"px": [x, y], "__pivot": [0.5, 1], "width": 8, "height": 12, "iid": f"{name}-{x}"}
    return {"__identifier": name, **usual, **fields}


def entities(*items):
    return layer("Things", "Entities", entityInstances=list(items))


def level(name, *layers, x=-1, y=-1, **fields):
    box = {"worldX": x, "worldY": y, "pxWid": 48, "pxHei": 32}
    return {"identifier": name, **box, "layerInstances": list(layers), **fields}


def project(*levels, layout="LinearHorizontal", **fields):
    values = [
        {"value": 4, "identifier": "water", "groupUid": 7},
        {"value": 1, "identifier": "rock", "groupUid": 0},
        {"value": 2, "identifier": "shelf", "groupUid": 0},
        {"value": 3, "identifier": "ladder", "groupUid": 7},
    ]
    groups = [{"uid": 7, "identifier": "soft"}]
    walls = {"identifier": "Walls", "intGridValues": values, "intGridValuesGroups": groups}
    definitions = {"layers": [walls, {"identifier": "Things"}], "entities": []}
    return {"defs": definitions, "worldLayout": layout, "levels": list(levels), **fields}
