// The forms of collide replay that report on a whole recording.
#include <string.h>

#include "names.h"
#include "recording/player.h"
#include "recording/shots.h"
#include "recording/summary.h"
#include "replay.h"

// More differences than this are counted, but not listed for people.
#define MOST_DIFFERENCES_SHOWN 20

static Phrase phrase_gap(const RecordGap *gap) {
    if (gap->frames == 0 && gap->shots == 0) {
        return phrase("from time %s to %s, which is all there but cannot be played: %s",
                      phrase_time(gap->from).text, phrase_time(gap->to).text, gap->cause);
    }
    return phrase("from time %s to %s, with %s and %s lost: %s", phrase_time(gap->from).text,
                  phrase_time(gap->to).text, phrase_count(gap->frames, "frame", "frames").text,
                  phrase_count(gap->shots, "shot", "shots").text, gap->cause);
}

void replay_warn_of_gaps(Replay *replay) {
    RecordSummary summary;
    if (!work_ok(&replay->work) || !summary_of_heads(&replay->reader, &summary)) {
        return;
    }
    progress_hide(&replay->bar);
    for (size_t i = 0; i < summary.n_gaps; i++) {
        complain(STATUS_DONE, "warning: %s has a gap %s", replay->path,
                 phrase_gap(summary.gaps[i]).text);
    }
    if (summary.ending[0]) {
        complain(STATUS_DONE, "warning: %s: %s", replay->path, summary.ending);
    }
    *replay->part = (MatchPart){replay->path,         summary.epoch,     summary.earlier_files,
                                summary.earlier_time, summary.last_time, summary.goes_on};
}

static bool has_part(const MatchPart *parts, size_t count, uint64_t epoch, uint32_t earlier_files) {
    for (size_t i = 0; i < count; i++) {
        if (parts[i].epoch == epoch && parts[i].earlier_files == earlier_files) {
            return true;
        }
    }
    return false;
}

void replay_warn_of_missing_files(const MatchPart *parts, size_t count) {
    for (const MatchPart *part = parts; part < parts + count; part++) {
        if (part->earlier_files > 0 &&
            !has_part(parts, count, part->epoch, part->earlier_files - 1)) {
            complain(STATUS_DONE,
                     "warning: shots up to time %s may be missing: %s continues a file that was "
                     "deleted or not given",
                     phrase_time(part->earlier_time).text, part->path);
        }
        if (part->goes_on && !has_part(parts, count, part->epoch, part->earlier_files + 1)) {
            complain(STATUS_DONE,
                     "warning: shots from time %s on may be missing: %s goes on in a file that was "
                     "deleted or not given",
                     phrase_time(part->last_time).text, part->path);
        }
    }
}

static void print_summary(const RecordSummary *summary) {
    TextGrid grid = {0};
    puts(phrase("%s", summary->file).text);
    grid_add(&grid, "world\t%s", phrase("%s", summary->world[0] ? summary->world : "?").text);
    if (summary->world[0]) {
        grid_add(&grid, "started\t%s",
                 phrase("%s, by collided %s", summary->started, summary->server_version).text);
    }
    if (summary->earlier_files > 0) {
        grid_add(&grid, "continues\t%s, with the shots up to time %s",
                 phrase_count(summary->earlier_files, "earlier file", "earlier files").text,
                 phrase_time(summary->earlier_time).text);
    }
    if (summary->frames > 0) {
        grid_add(&grid, "time\t%s to %s", phrase_time(summary->first_time).text,
                 phrase_time(summary->last_time).text);
    }
    grid_add(&grid, "frames\t%u", summary->frames);
    grid_add(&grid, "bodies\t%u at most", summary->bodies);
    grid_add(&grid, "shots\t%u", summary->shots);
    for (size_t i = 0; i < summary->n_verdicts; i++) {
        grid_add(&grid, "  %s\t%u", summary->verdicts[i]->verdict, summary->verdicts[i]->shots);
    }
    for (size_t i = 0; i < summary->n_gaps; i++) {
        grid_add(&grid, "gap\t%s", phrase_gap(summary->gaps[i]).text);
    }
    const char *finish =
        summary->goes_on ? "the match goes on in another file" : "finished by the server";
    grid_add(&grid, "end\t%s", summary->ending[0] ? summary->ending : finish);
    grid_print(&grid, 2);
}

Status replay_summarise(Replay *replay) {
    RecordSummary summary;
    if (!summary_of_all(&replay->reader, &summary)) {
        return STATUS_FAILED;
    }
    progress_hide(&replay->bar);
    summary.file = protocol_text(replay->path);
    if (replay->arguments->json) {
        print_json(&summary.base, false);
    } else {
        print_summary(&summary);
    }
    return STATUS_DONE;
}

typedef struct ShotTable {
    Replay *replay;
    TextGrid grid;
} ShotTable;

static Phrase phrase_id(uint32_t id) {
    return id != 0 ? phrase("#%u", id) : (Phrase){0};
}

static Phrase phrase_outcome(const ListedShot *listed) {
    const PbShot *shot = listed->shot;
    if (shot && shot->miss_distance > 0) {
        return phrase("%s by %s", listed->verdict, phrase_number(shot->miss_distance).text);
    }
    if (shot && shot->hit) {
        bool is_hit = shot->verdict == COLLIDE__V1__VERDICT__VERDICT_HIT;
        return phrase("%s %s %s", listed->verdict, is_hit ? "on" : "by",
                      names_body(&(Names){0}, shot->hit->body, shot->hit->feature).text);
    }
    return phrase("%s%s", shot ? "" : "refused: ", listed->verdict);
}

static bool list_shot(void *context, const ListedShot *shot) {
    ShotTable *table = context;
    Replay *replay = table->replay;
    ++*replay->listed;
    if (replay->arguments->json) {
        ListedShot named = *shot;
        named.file = protocol_text(replay->path);
        progress_hide(&replay->bar);
        print_json(&named.base, false);
        return !ferror(stdout);
    }
    if (!table->grid.stream) {
        grid_add(&table->grid, "shot\ttime\tat\tshooter\ttarget\tverdict\ttag");
    }
    const PbMoment *at = shot->check_shot->at;
    grid_add(&table->grid, "%u\t%s\t%s\t%s\t%s\t%s\t%s", shot->number, phrase_time(shot->time).text,
             at ? phrase_time(shot->shot ? shot->shot->time : at->time).text : "",
             phrase_id(shot->shooter).text, phrase_id(shot->target).text, phrase_outcome(shot).text,
             phrase("%s", shot->tag).text);
    return true;
}

Status replay_list_shots(Replay *replay) {
    const Arguments *arguments = replay->arguments;
    ShotQuery query = {
        .shooter = arguments->shooter,
        .target = arguments->target,
        .tag = arguments->tag,
        .from = arguments->from.is_given ? arguments->from.value : -INFINITY,
        .to = arguments->to.is_given ? arguments->to.value : INFINITY,
    };
    ShotTable table = {.replay = replay};
    bool done = shots_find(&replay->reader, &query, list_shot, &table);
    progress_hide(&replay->bar);
    if (table.grid.stream) {
        puts(phrase("%s", replay->path).text);
        grid_print(&table.grid, 2);
    }
    replay_warn_of_gaps(replay);
    return done ? STATUS_DONE : STATUS_FAILED;
}

typedef Collide__V1__Recording__Verified Verified;

static void print_verified(const Verified *verified, const char *server_version) {
    size_t different = verified->n_different;
    puts(phrase("%s: %s judged again, %s", verified->file,
                phrase_count(verified->same + different, "shot", "shots").text,
                phrase_count(different, "difference", "differences").text)
             .text);
    for (size_t i = 0; i < MIN(different, MOST_DIFFERENCES_SHOWN); i++) {
        printf("  shot %u differs\n", verified->different[i]);
    }
    if (different > MOST_DIFFERENCES_SHOWN) {
        puts("  and more, which --json lists");
    }
    if (different > 0 && server_version[0] && strcmp(server_version, COLLIDE_VERSION) != 0) {
        puts(
            phrase("  it was recorded by collided %s, and this is " COLLIDE_VERSION, server_version)
                .text);
    }
    if (verified->not_judged > 0) {
        printf("  %s not judged: damage took their frames, or a limit had refused them\n",
               phrase_count(verified->not_judged, "shot", "shots").text);
    }
}

Status replay_verify(Replay *replay) {
    Work *work = &replay->work;
    Verified verified = RECORDING_PB(VERIFIED);
    LIST_OF(uint32_t) different = {0};
    RecordPlayer player;
    bool going = player_init(&player, &replay->reader);
    for (EntryView entry; going && player_next(&player, &entry);) {
        if (entry.number > 0) {
            Rejudged outcome = player_judge(&player, &entry);
            verified.same += outcome == REJUDGED_SAME;
            verified.not_judged += outcome == REJUDGED_NOT;
            going = outcome != REJUDGED_DIFFERENT || LIST_ADD(&different, work, entry.number);
        }
    }
    player_fini(&player);
    RecordSummary summary;
    if (!work_ok(work) || !summary_of_heads(&replay->reader, &summary)) {
        return STATUS_FAILED;
    }
    progress_hide(&replay->bar);
    verified.different = different.items;
    verified.n_different = different.count;
    verified.file = protocol_text(replay->path);
    if (replay->arguments->json) {
        print_json(&verified.base, false);
    } else {
        print_verified(&verified, summary.server_version);
    }
    replay_warn_of_gaps(replay);
    return different.count > 0 ? STATUS_FAILED : STATUS_DONE;
}
