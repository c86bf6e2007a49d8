// The protocol has no recursive message, so its descriptors bound the recursion here.
#include "codec/scan.h"

#include <assert.h>
#include <inttypes.h>

#include "codec/field.h"
#include "codec/utf8.h"

#define INVALID COLLIDE__V1__CODE__CODE_INVALID
#define UNSUPPORTED COLLIDE__V1__CODE__CODE_UNSUPPORTED

// A bit for each field of one message, by its index in the descriptor.
typedef uint64_t FieldSet;

static bool refuse_malformed(CodecError *error) {
    return codec_error_set(error, INVALID,
                           "these bytes are not a protobuf Request: a field is cut short or "
                           "malformed");
}

static bool check_varint(const ProtobufCFieldDescriptor *field, uint64_t value, CodecError *error) {
    // Cut to 32 bits, as protobuf would have it, an id would name another body.
    if (field->type == PROTOBUF_C_TYPE_UINT32 && value > UINT32_MAX) {
        return codec_error_set(error, INVALID, "%" PRId64 " is not from 0 to %" PRIu32,
                               (int64_t)value, UINT32_MAX);
    }
    if (field->type == PROTOBUF_C_TYPE_ENUM) {
        const ProtobufCEnumDescriptor *values = field->descriptor;
        if (value > INT_MAX || !protobuf_c_enum_descriptor_get_value(values, (int)value)) {
            return codec_error_set(error, UNSUPPORTED, "this version knows no %s numbered %" PRId64,
                                   values->short_name, (int64_t)value);
        }
    }
    return true;
}

static bool check_text(Wire text, CodecError *error) {
    size_t valid = utf8_valid_length(text.next, wire_size(text));
    return valid == wire_size(text) ||
           codec_error_set(error, INVALID, "the text %s at byte %zu",
                           text.next[valid] == 0 ? "holds a NUL" : "is not UTF-8", valid);
}

static bool scan_packed(const ProtobufCFieldDescriptor *field, Wire values, bool strict,
                        CodecError *error) {
    if (field_wire_type(field) != PROTOBUF_C_WIRE_TYPE_VARINT) {
        return wire_size(values) % field_value_size(field) == 0 || refuse_malformed(error);
    }
    while (values.next != values.end) {
        uint64_t value;
        if (!wire_read_varint(&values, &value)) {
            return refuse_malformed(error);
        }
        if (strict && !check_varint(field, value, error)) {
            return false;
        }
    }
    return true;
}

static bool scan_value(const ProtobufCFieldDescriptor *field, const WireRecord *record,
                       int strict_levels, CodecError *error) {
    bool strict = strict_levels > 0;
    if (record->type != field_wire_type(field)) {
        if (field_is_repeated(field) && record->type == PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED) {
            return scan_packed(field, record->payload, strict, error);
        }
        return !strict ||
               codec_error_set(error, INVALID, "sent with wire type %d, but the field has %d",
                               (int)record->type, (int)field_wire_type(field));
    }
    if (field->type == PROTOBUF_C_TYPE_MESSAGE) {
        return scan_message(field->descriptor, record->payload, strict_levels - 1, error);
    }
    if (field->type == PROTOBUF_C_TYPE_STRING) {
        return !strict || check_text(record->payload, error);
    }
    return !strict || check_varint(field, record->varint, error);
}

static bool check_alone(const ProtobufCMessageDescriptor *descriptor,
                        const ProtobufCFieldDescriptor *field, FieldSet *seen, CodecError *error) {
    assert(descriptor->n_fields <= CHAR_BIT * sizeof *seen);
    FieldSet bit = (FieldSet)1 << (field - descriptor->fields);
    if (*seen & bit) {
        return codec_error_set(error, INVALID, "given twice, but it is not a repeated field");
    }
    for (FieldSet rest = field_is_in_oneof(field) ? *seen : 0; rest != 0; rest &= rest - 1) {
        const ProtobufCFieldDescriptor *other = &descriptor->fields[__builtin_ctzll(rest)];
        if (other->quantifier_offset == field->quantifier_offset) {
            return codec_error_set(error, INVALID, "only one of %s and %s may be given",
                                   other->name, field->name);
        }
    }
    *seen |= bit;
    return true;
}

// `upto` is the message as far as the end of the record at fault.
static bool blame_field(const ProtobufCFieldDescriptor *field, Wire upto, CodecError *error) {
    if (!field_is_repeated(field) ||
        field_wire_type(field) != PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED) {
        return codec_error_within(error, "%s", field->name);
    }
    size_t count = 0;
    for (WireRecord record; wire_read_record(&upto, &record);) {
        count += record.number == field->id;
    }
    return codec_error_within(error, "%s[%zu]", field->name, count - 1);
}

bool scan_message(const ProtobufCMessageDescriptor *descriptor, Wire message, int strict_levels,
                  CodecError *error) {
    bool strict = strict_levels > 0;
    FieldSet seen = 0;
    for (Wire rest = message; rest.next != rest.end;) {
        WireRecord record;
        if (!wire_read_record(&rest, &record)) {
            return refuse_malformed(error);
        }
        const ProtobufCFieldDescriptor *field = field_find(descriptor, record.number);
        if (!field) {
            if (strict) {
                return codec_error_set(error, UNSUPPORTED,
                                       "this version knows no field %" PRIu32 " of %s",
                                       record.number, descriptor->short_name);
            }
            continue;
        }
        bool once = strict && !field_is_repeated(field);
        if ((once && !check_alone(descriptor, field, &seen, error)) ||
            !scan_value(field, &record, strict_levels, error)) {
            return blame_field(field, (Wire){message.next, rest.next}, error);
        }
    }
    return true;
}
