// No test here measures time. Each waits for an event that only correct scheduling brings about.
#include <stdlib.h>
#include <uv.h>

#include "pool/pool.h"
#include "support/random.h"
#include "support/test.h"

#define MEBIBYTE ((size_t)1 << 20)

static const Error stopped = {ERROR_UNAVAILABLE, .message = "stopped"};

typedef struct Task Task;
typedef void TaskBody(Task *task, Work *work);

struct Task {
    Job job;
    TaskBody *body;
    void *context;
    uv_sem_t started;
    uv_sem_t finished;
    int repeats;
    Error error;
};

static void task_run(Job *job, Work *work) {
    Task *task = CONTAINER_OF(job, Task, job);
    uv_sem_post(&task->started);
    task->body(task, work);
    task->error = work->error;
}

static bool task_finish(Job *job) {
    Task *task = CONTAINER_OF(job, Task, job);
    if (task->repeats-- > 0) {
        return true;
    }
    uv_sem_post(&task->finished);
    return false;
}

static void task_init(Task *task, TaskBody *body, void *context) {
    *task = (Task){{.run = task_run, .finish = task_finish}, body, context, .repeats = 0};
    uv_sem_init(&task->started, 0);
    uv_sem_init(&task->finished, 0);
}

static void task_start(Pool *pool, Task *task, TaskBody *body, void *context) {
    task_init(task, body, context);
    pool_submit(pool, &task->job);
}

static Error run_task(Pool *pool, TaskBody *body, void *context) {
    Task task;
    task_start(pool, &task, body, context);
    uv_sem_wait(&task.finished);
    return task.error;
}

static void task_stop(Task *task) {
    task->job.stop = &stopped;
    uv_sem_wait(&task->finished);
    ck_assert_str_eq(task->error.message, "stopped");
}

static Pool *start_pool(uint32_t workers, Budget *budget) {
    PoolOptions options = {workers, budget, 16 * MEBIBYTE, MEBIBYTE, .max_oversubscribed = 0};
    Pool *pool = pool_new(&options, &(Error){0});
    ck_assert_ptr_nonnull(pool);
    return pool;
}

static void spin_for(int64_t duration) {
    for (int64_t end = clock_now() + duration; clock_now() < end;) {
    }
}

static void do_nothing(Task *task, Work *work) {
    (void)task, (void)work;
}

static void run_until_stopped(Task *task, Work *work) {
    (void)task;
    while (work_poll(work, 1)) {
    }
}

TEST(a_run_queue_is_ordered_by_virtual_runtime_and_then_by_arrival) {
    enum {
        COUNT = 5000
    };
    static RunQueueNode nodes[COUNT];
    Random random = {1};
    RunQueue queue = {0};
    for (int i = 0; i < COUNT; i++) {
        run_queue_push(&queue, &nodes[i], random_int(&random, 0, 99));
    }
    const RunQueueNode *last = run_queue_pop(&queue);
    for (int i = 1; i < COUNT; i++) {
        const RunQueueNode *next = run_queue_pop(&queue);
        ck_assert(last->vruntime < next->vruntime ||
                  (last->vruntime == next->vruntime && last < next));
        last = next;
    }
    ck_assert_ptr_null(queue.first);
}

typedef struct Crowd {
    atomic_uint running;
    atomic_bool too_many;
    uint32_t workers;
    atomic_uint runs;
} Crowd;

static void count_running(Crowd *crowd, Work *work) {
    for (int i = 0; i < 30 && work_poll(work, UINT16_MAX); i++) {
        if (++crowd->running > crowd->workers) {
            crowd->too_many = true;
        }
        spin_for(MILLISECOND / 50);
        crowd->running--;
    }
}

static void count_chunk(void *context, uint32_t chunk, Work *work) {
    (void)chunk;
    count_running(context, work);
}

static void split_and_count(Task *task, Work *work) {
    Crowd *crowd = task->context;
    crowd->runs += work_split(work, 4, count_chunk, crowd);
}

LOOP_TEST(no_more_run_at_once_than_there_are_workers, 4) {
    Crowd crowd = {.workers = _i + 1};
    Pool *pool = start_pool(crowd.workers, NULL);
    Task tasks[8];
    for (size_t i = 0; i < COUNT_OF(tasks); i++) {
        task_init(&tasks[i], split_and_count, &crowd);
        tasks[i].repeats = (int)i;
        pool_submit(pool, &tasks[i].job);
    }
    pool_free(pool);
    ck_assert(!crowd.too_many);
    ck_assert_uint_eq(crowd.runs, 8 * 9 / 2);
}

TEST(a_light_job_runs_beside_endless_ones_on_one_worker) {
    Pool *pool = start_pool(1, NULL);
    Task heavy[4];
    for (size_t i = 0; i < COUNT_OF(heavy); i++) {
        task_start(pool, &heavy[i], run_until_stopped, NULL);
        uv_sem_wait(&heavy[i].started);
    }
    for (int tick = 0; tick < 20; tick++) {
        ck_assert_int_eq(run_task(pool, do_nothing, NULL).code, ERROR_NONE);
    }
    ck_assert_uint_eq(pool_load(pool).busy, 1);
    for (size_t i = 0; i < COUNT_OF(heavy); i++) {
        task_stop(&heavy[i]);
    }
    pool_free(pool);
}

typedef struct Rivalry {
    atomic_uint heavy_polls;
    bool was_interrupted;
} Rivalry;

static void count_polls(Task *task, Work *work) {
    while (work_poll(work, UINT16_MAX)) {
        ((Rivalry *)task->context)->heavy_polls++;
    }
}

static void take_three_slices(Task *task, Work *work) {
    Rivalry *rivalry = task->context;
    unsigned before = rivalry->heavy_polls;
    for (int slice = 0; slice < 3; slice++) {
        spin_for(MILLISECOND);
        pool_yield(work);
    }
    rivalry->was_interrupted = rivalry->heavy_polls != before;
}

// A busy machine can stretch a tick past its credit, so it gets several tries.
TEST(a_session_that_has_rested_runs_its_whole_tick_first) {
    Pool *pool = start_pool(1, NULL);
    Rivalry rivalry = {.was_interrupted = true};
    Task match, heavy[2];
    task_start(pool, &match, do_nothing, &rivalry);
    uv_sem_wait(&match.finished);
    for (size_t i = 0; i < COUNT_OF(heavy); i++) {
        task_start(pool, &heavy[i], count_polls, &rivalry);
    }
    match.body = take_three_slices;
    for (int tries = 0; tries < 20 && rivalry.was_interrupted; tries++) {
        uv_sleep(100);
        pool_submit(pool, &match.job);
        uv_sem_wait(&match.finished);
    }
    ck_assert(!rivalry.was_interrupted);
    for (size_t i = 0; i < COUNT_OF(heavy); i++) {
        task_stop(&heavy[i]);
    }
    pool_free(pool);
}

static struct {
    Pool *pool;
    atomic_bool over;
} flood;

static bool newcomer_finish(Job *job) {
    free(job);
    return false;
}

// Each is a new session, and submits the next before it finishes.
static void add_newcomer(Job *previous, Work *work) {
    (void)previous, (void)work;
    if (!flood.over) {
        Job *job = malloc(sizeof *job);
        *job = (Job){.run = add_newcomer, .finish = newcomer_finish};
        pool_submit(flood.pool, job);
    }
}

static void take_twenty_slices(Task *task, Work *work) {
    (void)task;
    for (int slice = 0; slice < 20; slice++) {
        spin_for(MILLISECOND);
        pool_yield(work);
    }
}

TEST(a_flood_of_new_sessions_does_not_starve_an_old_one) {
    flood.pool = start_pool(1, NULL);
    add_newcomer(NULL, NULL);
    ck_assert_int_eq(run_task(flood.pool, take_twenty_slices, NULL).code, ERROR_NONE);
    flood.over = true;
    pool_free(flood.pool);
}

static void overrun_twice(Task *task, Work *work) {
    pool_set_deadline(work, clock_now() + MILLISECOND);
    task->job.timeout = &(const Error){ERROR_TIMEOUT, .message = "late"};
    run_until_stopped(task, work);
    error_clear(&work->error);
    *(bool *)task->context = work_poll(work, 1);
}

TEST(a_deadline_fails_every_later_poll) {
    Pool *pool = start_pool(1, NULL);
    bool went_on = true;
    ck_assert_int_eq(run_task(pool, overrun_twice, &went_on).code, ERROR_TIMEOUT);
    ck_assert(!went_on);
    ck_assert_int_eq(run_task(pool, do_nothing, NULL).code, ERROR_NONE);
    pool_free(pool);
}

static void poll_once_late(Task *task, Work *work) {
    task->job.timeout = &stopped;
    pool_set_deadline(work, clock_now() - SECOND);
    *(bool *)task->context = work_poll(work, UINT16_MAX);
}

TEST(a_job_that_has_hardly_run_does_not_time_out) {
    Pool *pool = start_pool(1, NULL);
    bool went_on = false;
    for (int tries = 0; tries < 20 && !went_on; tries++) {
        run_task(pool, poll_once_late, &went_on);
    }
    ck_assert(went_on);
    pool_free(pool);
}

static void wait_without_polling(Task *task, Work *work) {
    (void)work;
    uv_sem_wait(task->context);
}

// The first tick comes before the permit counts as stuck, and the others after.
TEST(a_session_that_has_rested_is_not_held_up_by_a_job_that_never_polls) {
    Pool *pool = pool_new(&(PoolOptions){.workers = 1, .max_oversubscribed = 2}, &(Error){0});
    Task match, stuck, newcomer;
    uv_sem_t release;
    uv_sem_init(&release, 0);
    task_start(pool, &match, do_nothing, NULL);
    uv_sem_wait(&match.finished);
    uv_sleep(100);
    task_start(pool, &stuck, wait_without_polling, &release);
    task_start(pool, &newcomer, do_nothing, NULL);
    for (int tick = 0; tick < 3; tick++) {
        pool_submit(pool, &match.job);
        uv_sem_wait(&match.finished);
        uv_sleep(5);
    }
    ck_assert_int_ne(uv_sem_trywait(&newcomer.started), 0);
    uv_sem_post(&release);
    pool_free(pool);
    ck_assert_int_eq(uv_sem_trywait(&newcomer.finished), 0);
}

// Those that wait for a thread have credit, and would keep the extra permit for as long as they
// wait.
TEST(an_extra_permit_is_withdrawn_although_a_crowd_with_credit_waits) {
    enum {
        COUNT = 300
    };
    static Task heavy[COUNT];
    Pool *pool = pool_new(&(PoolOptions){.workers = 1, .max_oversubscribed = 1}, &(Error){0});
    for (int i = 0; i < COUNT; i++) {
        task_start(pool, &heavy[i], do_nothing, NULL);
        uv_sem_wait(&heavy[i].finished);
    }
    uv_sleep(100);
    Task stuck;
    uv_sem_t release;
    uv_sem_init(&release, 0);
    task_start(pool, &stuck, wait_without_polling, &release);
    for (int i = 0; i < COUNT; i++) {
        heavy[i].body = run_until_stopped;
        pool_submit(pool, &heavy[i].job);
    }
    while (pool_load(pool).threads <= 256) {
        uv_sleep(1);
    }
    uv_sem_post(&release);
    while (pool_load(pool).busy > 1) {
        uv_sleep(1);
    }
    for (int i = 0; i < COUNT; i++) {
        heavy[i].job.stop = &stopped;
    }
    pool_free(pool);
}

static void stop_self(Job *job) {
    job->stop = &stopped;
}

TEST(a_long_job_is_called_back_at_each_slice) {
    Pool *pool = start_pool(1, NULL);
    Task task;
    task_init(&task, run_until_stopped, NULL);
    task.job.on_slice = stop_self;
    pool_submit(pool, &task.job);
    uv_sem_wait(&task.finished);
    ck_assert_str_eq(task.error.message, "stopped");
    pool_free(pool);
}

#define CHUNKS 1000

typedef struct Sums {
    uint32_t *kept[CHUNKS];
    atomic_uint calls;
    bool is_right;
} Sums;

static void count_call(void *context, uint32_t chunk, Work *work) {
    (void)chunk, (void)work;
    ((Sums *)context)->calls++;
}

static void keep_square(void *context, uint32_t chunk, Work *work) {
    Sums *sums = context;
    sums->kept[chunk] = result_alloc(work, 1, sizeof(uint32_t));
    if (sums->kept[chunk] && work_split(work, 2, count_call, sums)) {
        *sums->kept[chunk] = chunk * chunk;
    }
}

static void split_squares(Task *task, Work *work) {
    Sums *sums = task->context;
    sums->is_right = work_split(work, CHUNKS, keep_square, sums);
    for (uint32_t chunk = 0; sums->is_right && chunk < CHUNKS; chunk++) {
        sums->is_right = *sums->kept[chunk] == chunk * chunk;
    }
}

LOOP_TEST(every_chunk_runs_once_and_its_results_outlast_it, 4) {
    Pool *pool = start_pool(_i + 1, NULL);
    for (int round = 0; round < 50; round++) {
        Sums sums = {0};
        run_task(pool, split_squares, &sums);
        ck_assert(sums.is_right);
        ck_assert_uint_eq(sums.calls, 2 * CHUNKS);
    }
    pool_free(pool);
}

static void meet_the_others(void *context, uint32_t chunk, Work *work) {
    atomic_uint *present = context;
    if (chunk < 3) {
        ++*present;
        while (*present < 3 && work_poll(work, 1)) {
        }
    }
}

static void split_meeting(Task *task, Work *work) {
    atomic_uint present = 0;
    *(bool *)task->context = work_split(work, 16, meet_the_others, &present);
}

TEST(a_split_uses_every_free_worker) {
    Pool *pool = start_pool(3, NULL);
    bool met = false;
    run_task(pool, split_meeting, &met);
    ck_assert(met);
    pool_free(pool);
}

static void fail_from_the_tenth(void *context, uint32_t chunk, Work *work) {
    (void)context;
    spin_for(chunk == 10 ? MILLISECOND : 0);
    if (chunk >= 10) {
        error_set(&work->error, ERROR_INVALID, "chunk %u", chunk);
    }
}

static void split_failing(Task *task, Work *work) {
    *(bool *)task->context = work_split(work, 100, fail_from_the_tenth, NULL);
}

LOOP_TEST(a_split_reports_the_failure_that_one_thread_would, 4) {
    Pool *pool = start_pool(_i + 1, NULL);
    for (int round = 0; round < 20; round++) {
        bool ok = true;
        Error error = run_task(pool, split_failing, &ok);
        ck_assert(!ok);
        ck_assert_str_eq(error.message, "chunk 10");
    }
    pool_free(pool);
}

static void endless_chunk(void *context, uint32_t chunk, Work *work) {
    (void)chunk;
    run_until_stopped(context, work);
}

static void split_endlessly(Task *task, Work *work) {
    *(bool *)task->context = work_split(work, 8, endless_chunk, task);
}

TEST(helpers_yield_and_stop_with_their_job) {
    Pool *pool = start_pool(3, NULL);
    bool ok = true;
    Task heavy;
    task_start(pool, &heavy, split_endlessly, &ok);
    while (pool_load(pool).busy < 3) {
        uv_sleep(1);
    }
    ck_assert_int_eq(run_task(pool, do_nothing, NULL).code, ERROR_NONE);
    task_stop(&heavy);
    ck_assert(!ok);
    pool_free(pool);
}

static void take_from_both_arenas(Task *task, Work *work) {
    size_t size = *(size_t *)task->context;
    if (scratch_alloc(work, size, 1) && result_alloc(work, size, 1)) {
        spin_for(MILLISECOND);
    }
}

TEST(both_arenas_share_one_limit_and_are_trimmed_after_a_big_job) {
    Error error = {0};
    Budget *budget = budget_new(NULL, (Limit){SIZE_MAX, "--max-memory-bytes"}, &error);
    Pool *pool = start_pool(1, budget);
    error = run_task(pool, take_from_both_arenas, &(size_t){9 * MEBIBYTE});
    ck_assert_ptr_nonnull(strstr(error.message, "--max-scratch-bytes"));
    ck_assert_int_eq(run_task(pool, take_from_both_arenas, &(size_t){7 * MEBIBYTE}).code, 0);
    ck_assert_uint_eq(budget_used(budget), 0);
    ck_assert_int_eq(run_task(pool, take_from_both_arenas, &(size_t){MEBIBYTE / 2}).code, 0);
    ck_assert_uint_ge(budget_used(budget), MEBIBYTE);
    pool_free(pool);
    ck_assert_uint_eq(budget_used(budget), 0);
    budget_release(budget);
}

static void tidy(Task *task, Work *work) {
    (void)work;
    pool_tidy(task->context);
}

TEST(threads_are_capped_and_end_when_idle) {
    enum {
        COUNT = 300,
        CAP = 257
    };
    static Task heavy[COUNT];
    Pool *pool = start_pool(1, NULL);
    for (int i = 0; i < COUNT; i++) {
        task_start(pool, &heavy[i], run_until_stopped, NULL);
    }
    uv_sem_wait(&heavy[CAP - 1].started);
    uv_sleep(10);
    ck_assert_uint_eq(pool_load(pool).threads, CAP);
    for (int i = 0; i < COUNT; i++) {
        heavy[i].job.stop = &stopped;
    }
    for (int i = 0; i < COUNT; i++) {
        task_stop(&heavy[i]);
    }
    while (pool_load(pool).threads > 1) {
        uv_sleep(100);
        run_task(pool, tidy, pool);
    }
    pool_free(pool);
}
