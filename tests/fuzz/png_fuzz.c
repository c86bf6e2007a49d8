// A PNG as a mask: the file, and after it five bytes that choose the rule and the crop.
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "caller.h"
#include "fuzz.h"

#define SIGNATURE_SIZE 8
#define CHUNK_OVERHEAD 12
#define CHOICE_SIZE 5

// Almost any mutation breaks a checksum, and would get no further.
static void mend_checksums(uint8_t *file, size_t size) {
    for (size_t at = SIGNATURE_SIZE; at + CHUNK_OVERHEAD <= size;) {
        size_t length =
            (size_t)file[at] << 24 | file[at + 1] << 16 | file[at + 2] << 8 | file[at + 3];
        if (length > size - at - CHUNK_OVERHEAD) {
            return;
        }
        uLong sum = crc32(0, file + at + 4, (uInt)length + 4);
        at += length + CHUNK_OVERHEAD;
        for (size_t i = 0; i < 4; i++) {
            file[at - 1 - i] = (uint8_t)(sum >> 8 * i);
        }
    }
}

static const PbResponse *upload(Caller *caller, PbPng *png) {
    PbMask mask = PB(MASK);
    mask.source_case = COLLIDE__V1__MASK__SOURCE_PNG;
    mask.png = png;
    PbPart part = PB(PART);
    part.geometry_case = COLLIDE__V1__PART__GEOMETRY_MASK;
    part.mask = &mask;
    PbBody body = PB(BODY);
    body.id = 1;
    body.n_parts = 1;
    body.parts = (PbPart *[]){&part};
    PbPutBodies put = PB(PUT_BODIES);
    put.n_bodies = 1;
    put.bodies = (PbBody *[]){&body};
    PbCommand command = PB(COMMAND);
    command.command_case = COMMAND(PUT_BODIES);
    command.put_bodies = &put;
    Buffer request = request_of_command(&command);
    caller_send(caller, bytes_of(&request));
    buffer_fini(&request);
    return caller->response;
}

// The mask overlaps itself over as many cells as come back solid.
static void check_area(Caller *caller) {
    const PbResult *bodies = caller_run(caller, "{'get_bodies':{}}");
    const PbBits *bits = bodies->bodies->bodies[0]->parts[0]->mask->bits;
    int solid = 0;
    for (size_t i = 0; i < bits->data.len; i++) {
        solid += __builtin_popcount(bits->data.data[i]);
    }
    const PbResult *self =
        caller_run(caller, "{'test_pair':{'a':{'body':1},'b':{'body':1},'area':true}}");
    assert(self->pair->area == solid);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size <= CHOICE_SIZE) {
        return 0;
    }
    size -= CHOICE_SIZE;
    const uint8_t *choice = data + size;
    PbCrop crop = PB(CROP);
    crop.x = choice[2] % 16;
    crop.y = choice[2] / 16;
    crop.width = choice[3];
    crop.height = choice[4];
    PbPng png = PB(PNG);
    png.data = (ProtobufCBinaryData){size, malloc(size)};
    assert(png.data.data);
    mend_checksums(memcpy(png.data.data, data, size), size);
    png.crop = &crop;
    png.solid_case = choice[0] % 4 ? COLLIDE__V1__PNG__SOLID_ALPHA_ABOVE + choice[0] % 4 - 1 : 0;
    png.alpha_above = choice[1]; // or the key, or the darkness: they are one union

    ServerLimits limits = small_limits();
    limits.engine.mask_cells.most = 4096;
    Service *service = test_service_new(&(ServiceOptions){.limits = limits});
    Caller caller;
    caller_init(&caller, service);
    ErrorCode code = code_of(upload(&caller, &png));
    assert(code == ERROR_NONE || code == ERROR_INVALID || code == ERROR_LIMIT);
    if (code == ERROR_NONE) {
        check_area(&caller);
    }
    caller_fini(&caller);
    service_free(service);
    free(png.data.data);
    return 0;
}
