// The bytes of a connection: frames, the strict decoder, and whatever gets past it.
#include "caller.h"
#include "codec/frame.h"
#include "codec/request.h"
#include "fuzz.h"

// Each frame gets one frame back. It is a refusal only if the strict decoder objects.
static void serve(Caller *caller, Bytes request) {
    Buffer *reply = &caller->reply;
    work_limit_fuel(&caller->work, FUZZ_FUEL);
    Served served = session_serve(caller->session, request, ENCODING_FRAMED, reply, &caller->work);
    if (served.parked) {
        served = session_interrupt(caller->session, reply, &caller->work);
    }
    FrameSpan span;
    FrameStatus status = frame_find(reply->data, reply->size, SIZE_MAX / 2, &span);
    assert(status == FRAME_COMPLETE && span.prefix_size + span.message_size == reply->size);
    PbResponse *response =
        collide__v1__response__unpack(NULL, span.message_size, reply->data + span.prefix_size);
    assert(response && (response->error != NULL) == (served.refusal != ERROR_NONE));

    CodecError error;
    PbRequest *decoded = request_decode(request.data, request.size, NULL, &error);
    if (decoded) {
        assert(response->id == decoded->id && response->n_results == decoded->n_commands);
        collide__v1__request__free_unpacked(decoded, NULL);
    } else {
        assert(code_of(response) != ERROR_NONE);
    }
    collide__v1__response__free_unpacked(response, NULL);
    reply->size = 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    ServerLimits limits = small_limits();
    Service *service = test_service_new(&(ServiceOptions){.limits = limits});
    Caller caller;
    caller_init(&caller, service);
    for (FrameSpan span;
         frame_find(data, size, limits.engine.request_bytes.most, &span) == FRAME_COMPLETE;) {
        serve(&caller, (Bytes){data + span.prefix_size, span.message_size});
        data += span.prefix_size + span.message_size;
        size -= span.prefix_size + span.message_size;
    }
    caller_fini(&caller);
    service_free(service);
    return 0;
}
