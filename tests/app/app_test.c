// DaemonOptions, cgroups and the log. Reading options binds nothing, so any address may be named
// here.
#include <fcntl.h>
#include <ftw.h>
#include <netdb.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "app/options.h"
#include "support/test.h"

#define WORDS(...) ((char *const[]){__VA_ARGS__, NULL})
#define NOTHING ((char *const[]){NULL})

static const Machine machine = {.cpus = 8, .memory_bytes = 16 * GIB, .descriptors = 1 << 20};
static DaemonOptions options;
static Error error;
static char folder[32];

static void enter_folder(void) {
    snprintf(folder, sizeof folder, "/tmp/collide-test-XXXXXX");
    ck_assert_int_eq(chdir(mkdtemp(folder)), 0);
}

static int remove_entry(const char *path, const struct stat *file, int kind, struct FTW *where) {
    (void)file, (void)kind, (void)where;
    return remove(path);
}

static void leave_folder(void) {
    options_fini(&options);
    nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static void write_bytes(const char *path, const char *data, size_t size) {
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        char *parent = strndup(path, slash - path);
        mkdir(parent, 0700);
        free(parent);
    }
    FILE *file = fopen(path, "wb");
    ck_assert_uint_eq(fwrite(data, 1, size, file), size);
    fclose(file);
}

#define WRITE_FILE(path, text) write_bytes(path, text, sizeof(text) - 1)

static bool read_options(char *const *arguments, char *const *environment) {
    options_fini(&options);
    error_clear(&error);
    return options_init(&options, arguments, environment, &machine, &error);
}

static void assert_endpoint(size_t index, const char *address, const Protocol *protocol) {
    AddressText printed = address_print(&options.endpoints[index].address);
    ck_assert_str_eq(printed.text, address);
    ck_assert_ptr_eq(options.endpoints[index].protocol, protocol);
}

TEST(the_defaults_follow_the_machine) {
    ck_assert(read_options(NOTHING, NOTHING));
    ck_assert_uint_eq(options.endpoint_count, 2);
    assert_endpoint(0, "127.0.0.1:7420", &stream_protocol);
    assert_endpoint(1, "127.0.0.1:7421", &http_protocol);
    ck_assert_uint_eq(options.workers, 8);
    ck_assert_uint_eq(options.limits.memory_bytes.most, 12 * GIB);
    ck_assert_uint_eq(options.limits.connections.most, 10000);
    ck_assert(!options.simd);
}

TEST(a_flag_overrides_its_variable) {
    char *const *environment =
        WORDS("COLLIDE_LISTEN=unix:/a, [::1]:9", "COLLIDE_HTTP=off", "COLLIDE_WORKERS=3",
              "COLLIDE_MAX_WORLD_BYTES=2Gi", "COLLIDE_TOKEN_FILE=", "COLLIDE_PORT=tcp://x:1");
    ck_assert(read_options(NOTHING, environment));
    ck_assert_uint_eq(options.endpoint_count, 2);
    assert_endpoint(0, "unix:/a", &stream_protocol);
    assert_endpoint(1, "[::1]:9", &stream_protocol);
    ck_assert_uint_eq(options.workers, 3);
    ck_assert_uint_eq(options.limits.engine.world_bytes.most, 2 * GIB);

    ck_assert(read_options(WORDS("--listen=unix:/b,c", "--workers", "9", "--workers", "5",
                                 "--max-world-bytes", "3MiB"),
                           environment));
    ck_assert_uint_eq(options.endpoint_count, 1);
    assert_endpoint(0, "unix:/b,c", &stream_protocol);
    ck_assert_uint_eq(options.workers, 5);
    ck_assert_uint_eq(options.limits.engine.world_bytes.most, 3 * MIB);
}

static const struct {
    char *flag;
    char *value;
    const char *complaint;
} wrong[] = {
    {"--worker", "2", "unknown flag '--worker'"},
    {"--", NULL, "unknown flag"},
    {"scene.json", NULL, "unknown argument"},
    {"--workers", NULL, "needs a value"},
    {"--listen", "--no-auth", "needs a value"},
    {"--workers", "0", "from 1 to"},
    {"--workers", "-1", "whole number"},
    {"--workers", "2x", "whole number"},
    {"--max-bodies", "1K", "whole number"},
    {"--max-bodies", "4294967296", "from 1 to"},
    {"--max-request-seconds", "0.5", "whole number"},
    {"--max-world-bytes", "1GB", "a size"},
    {"--max-world-bytes", "16777216T", "from 1 to"},
    {"--max-world-bytes", "99999999999999999999", "from 1 to"},
    {"--listen", "7420", "HOST:PORT"},
    {"--listen", "127.0.0.1:65536", "HOST:PORT"},
    {"--listen", "::1:80", "HOST:PORT"},
    {"--listen", "unix:", "1 to 107 bytes"},
    {"--simd", "avx", "auto or scalar"},
    {"--no-auth=perhaps", NULL, "true or false"},
    {"--log-level", "loud", "debug, info"},
    {"--log-format", "xml", "text or json"},
    {"--preload", "level.json", "NAME=SCENE"},
    {"--allow-origin", "*", "an origin"},
    {"--allow-origin", "https://example.com/", "an origin"},
    {"--token-file", "missing", "cannot read missing"},
    {"--token-file", "/dev/null", "one line"},
    {"--token-file", "/dev/zero", "more than"},
    {"--token-file", ".", "Is a directory"},
};

TEST(a_wrong_flag_is_named) {
    for (size_t i = 0; i < COUNT_OF(wrong); i++) {
        ck_assert_msg(!read_options(WORDS(wrong[i].flag, wrong[i].value), NOTHING), "case %zu", i);
        ck_assert_msg(strstr(error.message, wrong[i].complaint), "case %zu: %s", i, error.message);
    }
    ck_assert(!read_options(WORDS("--max-parts", "x"), NOTHING));
    ck_assert_str_eq(error.field, "--max-parts");
    ck_assert(!read_options(NOTHING, WORDS("COLLIDE_MAX_PARTS=x")));
    ck_assert_str_eq(error.field, "COLLIDE_MAX_PARTS");
    ck_assert(!read_options(WORDS("--token=secret"), NOTHING));
    ck_assert_ptr_null(strstr(error.message, "secret"));
}

TEST(listening_beyond_loopback_needs_a_token_or_no_auth) {
    WRITE_FILE("token", "secret");
    char *const wide[] = {"0.0.0.0:1", "[::]:1", "192.0.2.1:1", "[::ffff:192.0.2.1]:1", "0:1"};
    for (size_t i = 0; i < 2 * COUNT_OF(wide); i++) {
        char *flag = i % 2 ? "--listen" : "--http";
        char *address = wide[i / 2];
        ck_assert(!read_options(WORDS(flag, address), WORDS("COLLIDE_NO_AUTH=false")));
        ck_assert_ptr_nonnull(strstr(error.message, "--no-auth"));
        ck_assert(read_options(WORDS(flag, address, "--no-auth"), NOTHING));
        ck_assert(read_options(WORDS(flag, address), WORDS("COLLIDE_NO_AUTH=1")));
        ck_assert(read_options(WORDS(flag, address, "--token-file", "token"), NOTHING));
    }
    // A bare system has no /etc/hosts, and so no name for loopback.
    char *named = gethostbyname("localhost") ? "localhost:1" : "127.0.0.1:1";
    ck_assert(read_options(WORDS("--listen", "127.8.9.10:1", "--listen", "[::1]:1", "--listen",
                                 named, "--http", "unix:x"),
                           NOTHING));
}

TEST(a_token_file_may_come_from_any_editor) {
    WRITE_FILE("0", "s3 cret\n");
    WRITE_FILE("1", "\xef\xbb\xbf s3 cret \r\n\r\n");
    WRITE_FILE("2", "\xff\xfes\0003\0 \0c\0r\0e\0t\0\r\0\n\0");
    for (char name[] = "0"; name[0] <= '2'; name[0]++) {
        ck_assert(read_options(WORDS("--token-file", name), NOTHING));
        ck_assert_uint_eq(options.tokens.write.count, 1);
        ck_assert_str_eq(options.tokens.write.items[0], "s3 cret");
    }
    ck_assert(!read_options(WORDS("--token-file", "0", "--read-token-file", "1"), NOTHING));
    WRITE_FILE("two", "one\r\n\r\n\xef\xbb\xbf two\r\n");
    ck_assert(read_options(WORDS("--token-file", "two"), NOTHING));
    ck_assert_uint_eq(options.tokens.write.count, 2);
    ck_assert_str_eq(options.tokens.write.items[0], "one");
    ck_assert_str_eq(options.tokens.write.items[1], "two");
}

static void assert_cgroup_allows(uint32_t cpus, uint64_t memory_bytes) {
    Machine limited = machine;
    machine_apply_cgroups(&limited, "membership", "mount");
    ck_assert_uint_eq(limited.cpus, cpus);
    ck_assert_uint_eq(limited.memory_bytes, memory_bytes);
}

TEST(the_tightest_version_2_cgroup_counts) {
    assert_cgroup_allows(8, 16 * GIB);
    WRITE_FILE("membership", "0::/pod/container\n");
    WRITE_FILE("mount/pod/container/cpu.max", "max 100000\n");
    WRITE_FILE("mount/pod/container/memory.max", "max\n");
    assert_cgroup_allows(8, 16 * GIB);
    WRITE_FILE("mount/pod/container/cpu.max", "250000 100000\n");
    WRITE_FILE("mount/pod/memory.max", "1073741824\n");
    assert_cgroup_allows(3, GIB);
    WRITE_FILE("membership", "0::/\n");
    WRITE_FILE("mount/cpu.max", "10000 100000\n");
    assert_cgroup_allows(1, 16 * GIB);
}

TEST(a_version_1_cgroup_counts_even_if_mounted_at_the_top) {
    WRITE_FILE("membership", "5:memory:/docker/abc\n3:cpu,cpuacct:/docker/abc\nnonsense\n");
    WRITE_FILE("mount/memory/memory.limit_in_bytes", "9223372036854771712\n");
    WRITE_FILE("mount/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
    WRITE_FILE("mount/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
    assert_cgroup_allows(8, 16 * GIB);
    WRITE_FILE("mount/memory/memory.limit_in_bytes", "536870912\n");
    WRITE_FILE("mount/cpu,cpuacct/cpu.cfs_quota_us", "200000\n");
    assert_cgroup_allows(2, 512 * MIB);
}

static int log_pipe[2];
static int real_stderr;

static void capture_log(LogFormat format) {
    ck_assert_int_eq(pipe(log_pipe), 0);
    fcntl(log_pipe[0], F_SETFL, O_NONBLOCK);
    real_stderr = dup(STDERR_FILENO);
    dup2(log_pipe[1], STDERR_FILENO);
    log_configure(LOG_INFO, format);
}

static const char *captured_log(void) {
    static char text[1 << 17];
    dup2(real_stderr, STDERR_FILENO);
    ssize_t size = read(log_pipe[0], text, sizeof text - 1);
    text[MAX(size, 0)] = '\0';
    return text;
}

TEST(a_clients_text_stays_text_in_the_log) {
    capture_log(LOG_AS_TEXT);
    LOG(LOG_DEBUG, "hidden", LOG_NUMBER("n", 1));
    LOG(LOG_WARN, "event", LOG_TEXT("a", "word"), LOG_TEXT("none", NULL), LOG_NUMBER("n", 7),
        LOG_TEXT("b", "x\n\x1b[2J\"\\ \xc3\xa9\xff\xc0\xaf\xc2\x9b"));
    ck_assert_str_eq(strchr(captured_log(), ' '),
                     " warn  event a=word n=7 "
                     "b=\"x\\u000a\\u001b[2J\\\"\\\\ \xc3\xa9\\ufffd\\ufffd\\ufffd\\u009b\"\n");
}

TEST(a_long_value_is_cut_and_the_line_stays_whole) {
    static char text[10000];
    memset(text, '\n', sizeof text - 1);
    capture_log(LOG_AS_JSON);
    LOG(LOG_INFO, "event", LOG_TEXT("long", text), LOG_NUMBER("n", 7));
    ck_assert_str_eq(strstr(captured_log(), "..."), "...\",\"n\":7}\n");
}

static void log_one(int number) {
    LOG(LOG_INFO, "flood", LOG_NUMBER("n", number));
}

TEST(a_flood_is_counted_and_hides_no_other_event) {
    capture_log(LOG_AS_TEXT);
    for (int i = 0; i < 10000; i++) {
        log_one(i);
    }
    LOG(LOG_INFO, "other", LOG_NUMBER("n", 0));
    usleep(250000);
    log_one(-1);
    const char *text = captured_log();
    ck_assert_ptr_nonnull(strstr(text, "other"));
    long lines = 0;
    long suppressed = 0;
    for (const char *next = text; (next = strstr(next, " flood ")); next++) {
        lines++;
    }
    for (const char *next = text; (next = strstr(next, "suppressed=")); next++) {
        suppressed += strtol(strchr(next, '=') + 1, NULL, 10);
    }
    ck_assert_int_lt(lines, 200);
    ck_assert_int_eq(lines + suppressed, 10001);
}

TEST(a_reader_that_is_stuck_does_not_block_the_log) {
    static char text[3000];
    memset(text, 'x', sizeof text - 1);
    capture_log(LOG_AS_TEXT);
    for (int i = 0; i < 100; i++) {
        LOG(LOG_INFO, "event", LOG_TEXT("text", text));
    }
    ck_assert_uint_gt(strlen(captured_log()), sizeof text);
}

FIXTURE(enter_folder, leave_folder)
