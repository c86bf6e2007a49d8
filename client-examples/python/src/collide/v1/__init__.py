"""The protocol's own classes, in collide_pb2, which the build generates."""
