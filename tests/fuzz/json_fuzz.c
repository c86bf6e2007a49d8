// A request in JSON. Whatever it is, the reply is a Response in JSON.
#include "caller.h"
#include "codec/json.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Service *service = test_service_new(&(ServiceOptions){.limits = small_limits()});
    Caller caller;
    caller_init(&caller, service);
    Buffer *reply = &caller.reply;
    work_limit_fuel(&caller.work, FUZZ_FUEL);
    Served served =
        session_serve(caller.session, (Bytes){data, size}, ENCODING_JSON, reply, &caller.work);
    if (served.parked) {
        served = session_interrupt(caller.session, reply, &caller.work);
    }
    CodecError error;
    PbResponse *response = (PbResponse *)json_read_message(
        &collide__v1__response__descriptor, reply->data, reply->size, &(JsonOptions){0}, &error);
    assert(response && (response->error != NULL) == (served.refusal != ERROR_NONE));
    collide__v1__response__free_unpacked(response, NULL);
    caller_fini(&caller);
    service_free(service);
    return 0;
}
