// What the service does with the heap. The linker sends every malloc here.
#include <stdio.h>
#include <stdlib.h>

#include "caller.h"
#include "support/test.h"

static struct {
    bool watching;
    size_t calls;   // while watching
    size_t failing; // the call that fails, from 1; or 0
} heap;

// NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp): the linker's names
void *__real_malloc(size_t size);
void *__wrap_malloc(size_t size);

void *__wrap_malloc(size_t size) {
    if (heap.watching && ++heap.calls == heap.failing) {
        return NULL;
    }
    return __real_malloc(size);
}
// NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp)

enum Who {
    WRITER,
    READER,
    COPIER,
    CALLERS,
};

#define SPRITE                                                                                     \
    "iVBORw0KGgoAAAANSUhEUgAAAAIAAAACCAAAAABX3VL4AAAA"                                             \
    "DklEQVR4nGNg+M/AwAAABAIBAJByFnQAAAAASUVORK5CYII="

// Of two tiles.
#define WIDE_ROW "######################################################################"

// A step holds one change at most, and no command after it, so one that fails can be sent again.
static const struct {
    enum Who who;
    const char *commands;
} scenario[] = {
    {WRITER, "{'describe':{}}"},
    {WRITER, "{'open':{'world':'match'}}"},
    {WRITER, "{'configure':{'history_frames':4,'tolerance':1e-5}}"},
    {WRITER, "{'set_layers':{'names':['shot'],'never':[{'a':'wall','b':'coin'}]}}"},
    {WRITER, "{'put_shapes':{'shapes':[{'id':1,'parts':[{'name':'head','circle':{'radius':2}},"
             "{'name':'legs','capsule':{'y2':6,'radius':1}}]},"
             "{'id':2,'parts':[{'polygon':{'points':[0,0,9,0,9,9,5,3,0,9]}}]},"
             "{'id':3,'parts':[{'mask':{'png':{'data':'" SPRITE "','darker_than':128}}}]}]}}"},
    {WRITER, "{'put_bodies':{'bodies':[{'id':1,'shape':1,'label':'hero','continuous':true},"
             "{'id':2,'shape':2,'pose':{'x':1},'layer':'foe'},{'id':3,'shape':3,'sensor':true},"
             "{'id':4,'fixed':true,'layer':'wall','pose':{'x':-9,'y':9},"
             "'parts':[{'mask':{'cell_width':8,'text':{'rows':['#..#','####']}}}]},"
             "{'id':5,'fixed':true,'parts':[{'polyline':{'points':[20,-9,20,9,30,9]}}]}]}}"},
    {WRITER, "{'step':{'contacts':{}}}"},
    {READER, "{'open':{'world':'match','read_only':true}}"},
    {WRITER, "{'set_poses':{'ids':[1,2,5],'x':[40,3,1],'angle':[0,1,0],'teleported':[2]}}"},
    {WRITER, "{'step':{'contacts':{'packed':true,'within':1}}}"},
    {COPIER, "{'open':{'world':'copy','copy_of':'match'}}"},
    {COPIER, "{'put_shapes':{'shapes':[{'id':2,'parts':[{'rect':{'width':3,'height':3}}]}]}}"},
    {COPIER, "{'move':{'probe':{'body':2},'delta':{'x':4,'y':20},'up':{'y':-1},'apply':true}}"},
    {COPIER, "{'step':{'contacts':{'pairs_only':true}}}"},
    {COPIER, "{'edit_mask':{'body':4,'brush':{'body':2,'pose':{'x':-9,'y':9}},'tiles':true}}"},
    {WRITER, "{'edit_mask':{'body':3,'patch':{'bits':{'width':2,'height':1,'data':'QA=='}}}}"},
    {WRITER, "{'put_bodies':{'bodies':[{'id':6,'parts':[{'circle':{'radius':1}},"
             "{'mask':{'smooth':true,'y':30,'text':{'rows':['#','" WIDE_ROW "']}}}]}]}}"},
    {WRITER, "{'edit_mask':{'body':6,'part':1,'brush':{'shape':2,'pose':{'x':60,'y':30}}}}"},
    {WRITER, "{'step':{}}"},
    {WRITER, "{'edit_mask':{'body':6,'part':1,'fill':true,'brush':{'pose':{'x':1.5,'y':30.5}}}}"},
    {WRITER, "{'put_bodies':{'bodies':[{'id':6,'keep_shape':true,'label':'ground'}]}}"},
    {WRITER, "{'get_shapes':{}}"},
    {WRITER, "{'set_poses':{'ids':[4],'y':[8]}}"},
    {WRITER, "{'moves':{'rules':{'up':{'y':-1},'step_height':1,'max_push':9,'apply':true},"
             "'ids':[1,9,2,5,1,3],'delta_x':[-9,1,-4,2,-40,1],'delta_y':[-20,1,9,0,20,1],"
             "'ride':[0,0,4,0,4,0]}}"},
    {WRITER, "{'remove_bodies':{'ids':[3,4]}}"},
    {WRITER, "{'put_bodies':{'bodies':[{'id':3,'shape':1,'label':'again','layer':'new'}]}}"},
    {WRITER, "{'remove_shapes':{'ids':[3]}}"},
    {WRITER, "{'step':{}}"},
    {WRITER, "{'step':{'contacts':{}}}"},
    {READER, "{'await_frame':{'after':0}}"},
    {READER, "{'get_bodies':{}},{'await_frame':{'after':9}}"},
    {READER, "{'find_contacts':{'at':{'time':2.5}}}"},
    {READER, "{'raycasts':{'start_x':[-9],'start_y':[1],'end_x':[50],'end_y':[1],'radius':1}}"},
    {READER, "{'look':{'bodies':[1,2],'range':99,'margin':1,'half_angle':1,'exposure':true}},"
             "{'visible_area':{'eye':{'x':-9},'range':99}},{'draw':{'width':64}}"},
    {READER, "{'check_shot':{'shooter':1,'target':2,'from_body':1,'end':{'x':-50},'reach':1}}"},
    {READER, "{'test_pair':{'a':{'body':2},'b':{'parts':[{'mask':{'text':{'rows':['####']}}}]}}}"},
    {READER, "{'nearest':{'count':3}},{'overlap':{'probe':{'shape':2},'at':{'time':2}}},"
             "{'sweep':{'probe':{'body':1},'delta':{'x':-50},'turn':1,'max_hits':3}},"
             "{'draw':{'width':64}},{'draw':{'svg':true}}"},
    {READER, "{'raycast':{'start':{'x':-20,'y':10},'end':{'x':40,'y':10},'pierce':true,"
             "'at':{'time':1}}},"
             "{'sweep':{'delta':{'x':50},'max_hits':3,'at':{'time':1},'until':{'time':3}}},"
             "{'check_shot':{'target':2,'end':{'y':-9},'start':{'y':-3},'forgiveness':9,"
             "'at':{'time':1},'until':{'time':3}}},{'draw':{'width':64}}"},
    {READER, "{'save':{'history':true}}"},
    {READER, "{'open':{'copy_of':'match','with_history':true,'read_only':true}}"},
    {READER, "{'describe':{'frame_times':9}},{'find_contacts':{'at':{'time':2.5}}}"},
    {READER, "{'open':{'world':'match','read_only':true}}"},
    {READER, "{'save':{'since':1,'layers':['default']}},{'save':{'since':1,'history':true}}"},
    {WRITER, "{'savepoint':{}}"},
    {WRITER, "{'step':{'contacts':{}}}"},
    {WRITER, "{'rollback':{}}"},
    {READER, "{'list_worlds':{}}"},
    {WRITER, "{'configure':{'history_frames':8}}"},
    {COPIER, "{'clear':{}}"},
    {COPIER, "{'open':{'world':'match','take_over':true}}"},
    {COPIER, "{'drop':{}}"},
};

// What a step's reply and the world after it must be, whatever failed earlier.
typedef struct StepRecord {
    Buffer reply;
    Buffer world;
} StepRecord;

static void watch(Caller *caller, Bytes request) {
    work_fini(&caller->work); // so that the arenas allocate too
    buffer_fini(&caller->reply);
    heap.watching = true;
    Served served =
        session_serve(caller->session, request, ENCODING_BINARY, &caller->reply, &caller->work);
    if (served.parked) {
        served = session_interrupt(caller->session, &caller->reply, &caller->work);
    }
    heap.watching = false;
    caller_take(caller, served);
}

static bool ran_out(const PbResponse *response) {
    bool found = !response || code_of(response) == ERROR_LIMIT;
    for (size_t i = 0; !found && i < response->n_results; i++) {
        const PbResult *result = response->results[i];
        found = result->result_case == RESULT(ERROR) && (int)result->error->code == ERROR_LIMIT;
    }
    return found;
}

// Info and Worlds tell the boot id and memory, which may differ.
static StepRecord outcome_of(Caller *caller) {
    const PbResult *first = caller->response->results[0];
    bool varies = first->result_case == RESULT(INFO) || first->result_case == RESULT(WORLDS);
    PbInfo stable = PB(INFO);
    stable.created = first->result_case == RESULT(INFO) && first->info->created;
    Buffer reply = message_bytes(varies ? &stable.base : &caller->response->base);
    return (StepRecord){reply, caller_fingerprint(caller)};
}

// Frees `got`.
static void assert_same(Buffer got, Buffer wanted, size_t step) {
    ck_assert_msg(got.size == wanted.size && memcmp(got.data, wanted.data, got.size) == 0,
                  "step %zu differs when malloc %zu fails", step, heap.failing);
    buffer_fini(&got);
}

// With `heap.failing` 0, it fills in the outcomes. Returns whether a step ran out of memory.
static bool play(const Buffer *requests, StepRecord *outcomes) {
    Service *service = test_service_new(NULL);
    Caller callers[CALLERS];
    for (int i = 0; i < CALLERS; i++) {
        caller_init(&callers[i], service);
    }
    bool failed = false;
    heap.calls = 0;
    for (size_t step = 0; step < COUNT_OF(scenario); step++) {
        Caller *caller = &callers[scenario[step].who];
        Buffer before = step > 0 ? caller_fingerprint(caller) : (Buffer){0};
        watch(caller, bytes_of(&requests[step]));
        if (ran_out(caller->response)) {
            ck_assert(!failed && heap.failing > 0);
            failed = true;
            if (step > 0) {
                assert_same(caller_fingerprint(caller), before, step);
            }
            watch(caller, bytes_of(&requests[step]));
        }
        buffer_fini(&before);
        ErrorCode code = code_of(caller->response);
        ck_assert_msg(code == ERROR_NONE || code == ERROR_UNAVAILABLE, "step %zu: %d", step, code);
        StepRecord outcome = outcome_of(caller);
        if (heap.failing == 0) {
            outcomes[step] = outcome;
            continue;
        }
        assert_same(outcome.reply, outcomes[step].reply, step);
        assert_same(outcome.world, outcomes[step].world, step);
    }
    for (int i = 0; i < CALLERS; i++) {
        caller_fini(&callers[i]);
    }
    Budget *budget = service_budget(service);
    Budget *keeper =
        budget_new(budget, (Limit){0, ""}, &(Error){0}); // a child keeps its parent alive
    service_free(service);
    ck_assert_msg(budget_used(budget) == 0, "a leak when malloc %zu fails", heap.failing);
    budget_release(keeper);
    return failed;
}

TEST(any_allocation_may_fail_with_no_leak_and_no_half_made_change) {
    Buffer requests[COUNT_OF(scenario)];
    StepRecord outcomes[COUNT_OF(scenario)];
    for (size_t step = 0; step < COUNT_OF(scenario); step++) {
        requests[step] = request_of("%s", scenario[step].commands);
    }
    ck_assert(!play(requests, outcomes));
    size_t calls = heap.calls;
    size_t failures = 0;
    for (heap.failing = 1; heap.failing <= calls; heap.failing++) {
        failures += play(requests, outcomes);
    }
    // A few can be done without, such as a tree that would only have been quicker.
    ck_assert_uint_gt(failures, calls * 9 / 10);
    ck_assert_uint_gt(calls, 4 * COUNT_OF(scenario));
    for (size_t step = 0; step < COUNT_OF(scenario); step++) {
        buffer_fini(&requests[step]);
        buffer_fini(&outcomes[step].reply);
        buffer_fini(&outcomes[step].world);
    }
}

#define CROWD 200

// A frame shares its bodies with the present in pages, so each new page that a move reaches is an
// allocation after other bodies have moved.
static void put_crowd(Caller *caller) {
    caller_run(caller, "{'put_bodies':{'bodies':[{'id':999,'sensor':true,"
                       "'parts':[{'rect':{'y':3,'width':9999,'height':1}}]}]}}");
    for (int id = 1; id <= CROWD; id++) {
        caller_run(caller,
                   "{'put_bodies':{'bodies':[{'id':%d,'pose':{'x':%d},"
                   "'parts':[{'circle':{'radius':1}}]}]}}",
                   id, 3 * id);
    }
    caller_run(caller, "{'step':{}}");
}

// Returns whether the request failed, for want of memory or of fuel as `code` says.
static bool starve(const Buffer *request, ErrorCode code, size_t amount) {
    Service *service = test_service_new(NULL);
    Caller caller;
    caller_init(&caller, service);
    put_crowd(&caller);
    Buffer before = caller_fingerprint(&caller);
    heap.calls = 0;
    if (code == ERROR_LIMIT) {
        heap.failing = amount;
        watch(&caller, bytes_of(request));
    } else {
        work_limit_fuel(&caller.work, (int64_t)amount);
        caller_send(&caller, bytes_of(request));
        work_limit_fuel(&caller.work, 0);
    }
    bool failed = !caller.response || code_of(caller.response) == code;
    if (failed) {
        assert_same(caller_fingerprint(&caller), before, amount);
        caller_send(&caller, bytes_of(request));
    }
    ck_assert_double_eq(last_result(caller.response)->packed_moved->y[5], 12);
    buffer_fini(&before);
    caller_fini(&caller);
    service_free(service);
    return failed;
}

TEST(moves_that_run_out_of_memory_or_time_at_any_point_move_nothing) {
    Buffer request = request_of("{'moves':{'rules':{'apply':true},'ids':[1,70,555,140,200,1],"
                                "'delta_y':[6,6,6,6,6,6],'ride':[0,2,0,0,3,0]}}");
    ck_assert(!starve(&request, ERROR_LIMIT, 0));
    size_t failures = 0;
    for (size_t call = heap.calls; call > 0; call--) {
        failures += starve(&request, ERROR_LIMIT, call);
    }
    ck_assert_uint_ge(failures, 4);
    size_t fuel = 1;
    while (starve(&request, ERROR_TIMEOUT, fuel)) {
        fuel += 1 + fuel / 16;
    }
    ck_assert_uint_gt(fuel, 60);
    heap.failing = 0;
    buffer_fini(&request);
}

#define MOVERS 300
#define WARM_TICKS 200

static Buffer tick_request(int tick) {
    char ids[4 * MOVERS + 1];
    char places[5 * MOVERS + 1];
    for (int i = 0, id_size = 0, place_size = 0; i < MOVERS; i++) {
        id_size += sprintf(ids + id_size, ",%d", i + 1);
        place_size += sprintf(places + place_size, ",%d", 3 * i + i * tick % 5);
    }
    return request_of("{'set_poses':{'ids':[%s],'x':[%s]}},{'step':{'contacts':{'packed':true}}},"
                      "{'move':{'probe':{'body':1},'delta':{'y':1},'apply':true}},"
                      "{'moves':{'rules':{'apply':true},'ids':[1,1],'delta_y':[1,1],'ride':[5,0]}},"
                      "{'set_poses':{'ids':[1],'y':[0]}},{'overlap':{'probe':{'body':9}}},"
                      "{'check_shot':{'target':7,'end':{'x':99},'at':{'time':%d.5,'clamp':true}}}",
                      ids + 1, places + 1, MAX(0, tick - 6));
}

TEST(a_steady_tick_makes_no_allocation) {
    Service *service = test_service_new(NULL);
    Caller writer;
    Caller reader;
    caller_init(&writer, service);
    caller_init(&reader, service);
    caller_run(&writer, "{'open':{'world':'w'}},"
                        "{'put_shapes':{'shapes':[{'id':1,'parts':[{'circle':{'radius':2}}]}]}}");
    caller_run(&reader, "{'open':{'world':'w','read_only':true}}");
    for (int id = 1; id <= MOVERS; id++) {
        caller_run(&writer, "{'put_bodies':{'bodies':[{'id':%d,'shape':1}]}}", id);
    }
    Buffer look = request_of("{'await_frame':{}},{'raycast':{'start':{'x':-9},'end':{'x':99}}}");
    heap.calls = 0;
    for (int tick = 0; tick < 2 * WARM_TICKS; tick++) {
        Buffer request = tick_request(tick);
        heap.watching = tick >= WARM_TICKS;
        caller_send(&writer, bytes_of(&request));
        caller_send(&reader, bytes_of(&look));
        heap.watching = false;
        ck_assert(code_of(writer.response) == ERROR_NONE && code_of(reader.response) == ERROR_NONE);
        ck_assert_uint_gt(writer.response->results[1]->stepped->contacts->packed->n_a, MOVERS / 4);
        buffer_fini(&request);
    }
    ck_assert_uint_eq(heap.calls, 0);
    buffer_fini(&look);
    caller_fini(&writer);
    caller_fini(&reader);
    service_free(service);
}
