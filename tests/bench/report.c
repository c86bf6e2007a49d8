#include "report.h"

#include <jansson.h>
#include <math.h>
#include <string.h>
#include <sys/mman.h>

#include "bench.h"
#include "process.h"

#define MAX_ROWS 128

typedef struct BenchReport {
    size_t count;
    Row rows[MAX_ROWS];
} BenchReport;

typedef struct BenchText {
    char characters[128];
} BenchText;

static BenchReport *report;

void report_init(void) {
    report = mmap(NULL, sizeof *report, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (report == MAP_FAILED) {
        die("out of memory");
    }
}

PRINTF_LIKE(1, 2) static BenchText text_of(const char *format, ...) {
    BenchText text;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text.characters, sizeof text.characters, format, arguments);
    va_end(arguments);
    return text;
}

static BenchText amount(double value, Unit unit) {
    static const char *const TIMES[] = {" s", " ms", " us", " ns"};
    static const char *const OTHERS[] = {
        [UNIT_RATIO] = "x", [UNIT_BYTES] = " B", [UNIT_COUNT] = ""};
    const char *suffix = OTHERS[unit];
    if (unit == UNIT_SECONDS) {
        size_t step = 0;
        for (; step + 1 < COUNT_OF(TIMES) && value < 1; step++) {
            value *= 1000;
        }
        suffix = TIMES[step];
    }
    return value >= 100 ? text_of("%.0f%s", value, suffix) : text_of("%.3g%s", value, suffix);
}

static size_t figure_count(const Row *row) {
    size_t count = 0;
    while (count < MAX_FIGURES && row->figures[count].label) {
        count++;
    }
    return count;
}

static bool is_judged(const Row *row) {
    return row->bound != BOUND_NONE && !settings.quick;
}

static bool is_met(const Row *row) {
    double value = row->result.value;
    return row->bound == BOUND_AT_LEAST ? value >= row->target : value <= row->target;
}

void report_add(Row row) {
    if (report->count == MAX_ROWS) {
        die("more than %d rows", MAX_ROWS);
    }
    report->rows[report->count++] = row;
    fprintf(stderr, "    %s: %s %s\n", row.name,
            amount(row.result.value, row.result.unit).characters, row.result.label);
}

void report_race(const char *name, const char *measure, Rival over, Rival under, Bound bound,
                 double target) {
    Rival runners[] = {over, under};
    race(runners, 2);
    Measurement first = timing(over.label, runners[0].seconds / MAX(over.units, 1));
    Measurement second = timing(under.label, runners[1].seconds / MAX(under.units, 1));
    Measurement ratio = {measure, first.value / second.value, UNIT_RATIO};
    report_add((Row){name, ratio, bound, target, {first, second}});
}

static BenchText processor(void) {
    BenchText name = {"an unknown processor"};
    FILE *file = fopen("/proc/cpuinfo", "r");
    if (file) {
        char line[256];
        while (fgets(line, sizeof line, file) &&
               sscanf(line, "model name : %127[^\n]", name.characters) != 1) {
        }
        fclose(file);
    }
    return name;
}

static void print_row(const Row *row, FILE *out) {
    BenchText target = {""};
    if (row->bound != BOUND_NONE) {
        target = text_of("%s %s", row->bound == BOUND_AT_LEAST ? ">=" : "<=",
                         amount(row->target, row->result.unit).characters);
    }
    const char *verdict = is_met(row) ? "met" : "MISSED";
    fprintf(out, "%-22s %9s  %-11s %-7s %s", row->name,
            amount(row->result.value, row->result.unit).characters, target.characters,
            is_judged(row) ? verdict : "", row->result.label);
    for (size_t i = 0; i < figure_count(row); i++) {
        const Measurement *figure = &row->figures[i];
        fprintf(out, "%s %s %s", i ? "," : ":", figure->label,
                amount(figure->value, figure->unit).characters);
    }
    fputc('\n', out);
}

void report_print_table(FILE *out) {
    fprintf(out, "%s, %d cores, %s time%s\n\n", processor().characters, core_count(),
            settings.cpu_time ? "CPU" : "wall",
            settings.quick ? "; a quick run, whose times mean nothing" : "");
    fprintf(out, "%-22s %9s  %-19s %s\n", "row", "result", "target", "measure");
    size_t judged = 0;
    size_t met = 0;
    for (size_t i = 0; i < report->count; i++) {
        const Row *row = &report->rows[i];
        print_row(row, out);
        judged += is_judged(row);
        met += is_judged(row) && is_met(row);
    }
    if (judged) {
        fprintf(out, "\n%zu of %zu targets met\n", met, judged);
    }
}

static json_t *figure_json(const Measurement *figure) {
    static const char *const UNITS[] = {"seconds", "ratio", "bytes", "count"};
    json_t *value = isfinite(figure->value) ? json_real(figure->value) : json_null();
    return json_pack("{ss so ss}", "label", figure->label, "value", value, "unit",
                     UNITS[figure->unit]);
}

static json_t *row_json(const Row *row) {
    json_t *figures = json_array();
    for (size_t i = 0; i < figure_count(row); i++) {
        json_array_append_new(figures, figure_json(&row->figures[i]));
    }
    json_t *json = json_pack("{ss so so}", "name", row->name, "result", figure_json(&row->result),
                             "figures", figures);
    if (row->bound != BOUND_NONE) {
        json_object_set_new(json, row->bound == BOUND_AT_LEAST ? "at_least" : "at_most",
                            json_real(row->target));
    }
    if (is_judged(row)) {
        json_object_set_new(json, "met", json_boolean(is_met(row)));
    }
    return json;
}

void report_print_json(FILE *out) {
    json_t *rows = json_array();
    for (size_t i = 0; i < report->count; i++) {
        json_array_append_new(rows, row_json(&report->rows[i]));
    }
    json_t *json = json_pack("{ss si ss sb so}", "processor", processor().characters, "cores",
                             core_count(), "clock", settings.cpu_time ? "cpu" : "wall", "quick",
                             settings.quick, "rows", rows);
    if (json_dumpf(json, out, JSON_INDENT(2) | JSON_REAL_PRECISION(5)) != 0) {
        die("cannot write the JSON");
    }
    fputc('\n', out);
    json_decref(json);
}
