#include "recording/summary.h"

#include <stdio.h>
#include <time.h>

#include "message/protocol.h"
#include "recording/shots.h"

#define TEXT_BYTES 160

// How far the blocks that are whole have come.
typedef struct Coverage {
    uint64_t offset;
    uint32_t frames;
    uint32_t shots;
    bool is_finished;
} Coverage;

typedef LIST_OF(RecordGap *) GapList;

PRINTF_LIKE(2, 3) static char *print(Work *work, const char *format, ...) {
    char *text = result_alloc(work, TEXT_BYTES, 1);
    if (text) {
        va_list arguments;
        va_start(arguments, format);
        (void)vsnprintf(text, TEXT_BYTES, format, arguments);
        va_end(arguments);
    }
    return protocol_text(text);
}

static char *print_date(int64_t milliseconds, Work *work) {
    time_t seconds = (time_t)(milliseconds / 1000);
    struct tm date;
    char text[TEXT_BYTES];
    bool is_date = gmtime_r(&seconds, &date) && strftime(text, sizeof text, "%FT%TZ", &date) > 0;
    return print(work, "%s", is_date ? text : "");
}

static uint32_t excess(uint32_t count, uint32_t over) {
    return count > over ? count - over : 0;
}

static void note_gap(const IndexedBlock *block, const Coverage *covered, double time, GapList *gaps,
                     Work *work) {
    const RecordHead *head = block->head;
    RecordGap gap = RECORDING_PB(GAP);
    gap.frames = excess(head->frames_before, covered->frames);
    gap.shots = excess(head->shots_before, covered->shots);
    bool is_damage = block->start != covered->offset;
    RecordGap *kept =
        is_damage || gap.frames > 0 || gap.shots > 0 ? result_alloc(work, 1, sizeof *kept) : NULL;
    if (kept && LIST_ADD(gaps, work, kept)) {
        gap.from = time;
        gap.cause = is_damage ? print(work, "the file is damaged from byte %" PRIu64 " to %" PRIu64,
                                      covered->offset, block->start)
                              : protocol_text(loss_cause(head->loss));
        *kept = gap;
    }
}

// After a gap, a START may repeat frames that came before it.
static void note_block(const IndexedBlock *block, Coverage *covered, RecordSummary *summary,
                       Work *work) {
    const RecordHead *head = block->head;
    uint32_t frames = head->frames_before + head->frames;
    if (head->frames > 0) {
        summary->first_time = summary->frames == 0 ? head->first_time : summary->first_time;
        summary->last_time = head->last_time;
    }
    summary->frames += excess(frames, MAX(covered->frames, head->frames_before));
    summary->shots += head->shots;
    summary->goes_on = head->goes_on;
    summary->bodies = MAX(summary->bodies, head->bodies);
    if (head->world[0] && !summary->world[0]) {
        summary->world = head->world;
        summary->server_version = head->server_version;
        summary->epoch = head->epoch;
        summary->earlier_files = head->earlier_files;
        summary->earlier_time = head->earlier_time;
        summary->started = print_date(head->unix_milliseconds, work);
    }
    *covered =
        (Coverage){block->end, frames, head->shots_before + head->shots, head->kind == BLOCK(END)};
}

static char *print_ending(const RecordReader *reader, const Coverage *covered, double time) {
    if (covered->offset < reader->size) {
        return print(reader->work,
                     "the file is cut or damaged at byte %" PRIu64 ", after time %.12g",
                     covered->offset, time);
    }
    return covered->is_finished
               ? protocol_text("")
               : print(reader->work,
                       "the file breaks off after time %.12g: it is still being written, or the "
                       "server could not finish it",
                       time);
}

bool summary_of_heads(RecordReader *reader, RecordSummary *summary) {
    Work *work = reader->work;
    *summary = (RecordSummary)RECORDING_PB(SUMMARY);
    Coverage covered = {0};
    GapList gaps = {0};
    double last_time = reader->blocks.items[0].head->earlier_time;
    uint32_t closed = 0; // nothing can be played in the later gaps, so far
    for (uint32_t i = 0; i < reader->blocks.count && work_poll(work, 1); i++) {
        const IndexedBlock *block = &reader->blocks.items[i];
        if (!block->is_damaged) {
            note_gap(block, &covered, last_time, &gaps, work);
            note_block(block, &covered, summary, work);
            last_time = block->head->last_time;
            for (; closed < gaps.count && head_builds_world(block->head); closed++) {
                gaps.items[closed]->to = last_time;
            }
        } else if (block->head->kind == BLOCK(KEY) && block->start == covered.offset) {
            covered.offset = block->end; // it only repeats a frame, and players pass over it
        }
    }
    for (; closed < gaps.count; closed++) {
        gaps.items[closed]->to = last_time;
    }
    summary->gaps = gaps.items;
    summary->n_gaps = gaps.count;
    summary->ending = print_ending(reader, &covered, summary->last_time);
    return work_ok(work);
}

typedef LIST_OF(VerdictTally *) TallyList;

static void count_shot(TallyList *tallies, const char *verdict, Work *work) {
    for (uint32_t i = 0; i < tallies->count; i++) {
        if (tallies->items[i]->verdict == verdict) {
            tallies->items[i]->shots++;
            return;
        }
    }
    VerdictTally *tally = result_alloc(work, 1, sizeof *tally);
    if (tally && LIST_ADD(tallies, work, tally)) {
        *tally = (VerdictTally)RECORDING_PB(TALLY);
        tally->verdict = protocol_text(verdict);
        tally->shots = 1;
    }
}

bool summary_of_all(RecordReader *reader, RecordSummary *summary) {
    TallyList tallies = {0};
    for (uint32_t i = 0; i < reader->blocks.count && work_ok(reader->work); i++) {
        EntryCursor cursor;
        bool is_whole = reader_open_block(reader, i, &cursor);
        for (EntryView entry; is_whole && cursor_next(&cursor, &entry);) {
            if (entry.number > 0) {
                count_shot(&tallies, shot_verdict(&entry), reader->work);
            }
        }
    }
    bool done = summary_of_heads(reader, summary);
    summary->verdicts = tallies.items;
    summary->n_verdicts = tallies.count;
    return done;
}
