// Checks a binary message against its descriptor, without decoding it.
#pragma once

#include <limits.h>

#include "codec/error.h"
#include "codec/wire.h"

#define SCAN_EVERY_LEVEL INT_MAX

// The bytes must be well formed at every depth. In the outer `strict_levels` of messages they must
// also hold only known fields and values, of the right types, and each singular field once.
CODEC_MUST_USE bool scan_message(const ProtobufCMessageDescriptor *descriptor, Wire message,
                                 int strict_levels, CodecError *error);
