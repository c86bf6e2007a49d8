# It needs the library that `./run test-extended` builds.
collide_conformance(node LABELS extended)
