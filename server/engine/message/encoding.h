// The forms in which a request comes, and its reply goes.
#pragma once

typedef enum Encoding {
    ENCODING_FRAMED, // binary; the reply has its varint length in front, the request does not
    ENCODING_BINARY,
    ENCODING_JSON,
} Encoding;
