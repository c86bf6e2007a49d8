import struct
import zlib


def png(rows):
    """'#' has alpha 128, '.' has 127, and '@' is opaque."""

    def chunk(kind, data):
        return (
            struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        )

    alphas = {"#": 128, ".": 127, "@": 255}
    lines = (b"\0" + b"".join(bytes([0, alphas[letter]]) for letter in row) for row in rows)
    header = struct.pack(">IIBBBBB", len(rows[0]), len(rows), 8, 4, 0, 0, 0)
    chunks = [(b"IHDR", header), (b"IDAT", zlib.compress(b"".join(lines))), (b"IEND", b"")]
    return b"\x89PNG\r\n\x1a\n" + b"".join(chunk(*pair) for pair in chunks)
