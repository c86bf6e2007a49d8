collide_conformance(python)
