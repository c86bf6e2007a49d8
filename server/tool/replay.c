// collide replay: chooses the form, and opens each file for it.
#include "replay.h"

#include <stdlib.h>
#include <unistd.h>

#include "commands.h"
#include "picture_file.h"

static bool narrows(const Arguments *arguments) {
    return arguments->shooter || arguments->target || arguments->tag || arguments->from.is_given ||
           arguments->to.is_given;
}

static ReplayForm *choose_form(const Arguments *arguments) {
    return arguments->inspect                       ? replay_inspect
           : arguments->shot                        ? replay_show_shot
           : arguments->at.is_given                 ? replay_print_scene
           : arguments->verify                      ? replay_verify
           : arguments->shots || narrows(arguments) ? replay_list_shots
                                                    : replay_summarise;
}

static Status check_call(const Arguments *arguments) {
    bool is_moment = arguments->shot || arguments->at.is_given;
    int forms = (arguments->shots || narrows(arguments)) + arguments->verify +
                (arguments->shot != 0) + arguments->at.is_given +
                (arguments->inspect && !is_moment);
    const struct {
        bool is_wrong;
        const char *advice;
    } faults[] = {
        {arguments->operand_count == 0, "replay needs a file that collided --record has made"},
        {forms > 1, "give one of --shots, --shot, --at, --verify and --inspect; --shooter, "
                    "--target, --tag, --from and --to go with --shots"},
        {arguments->operand_count > 1 && (is_moment || arguments->inspect),
         "--shot, --at and --inspect take one file"},
        {arguments->draw && choose_form(arguments) != replay_show_shot,
         "--draw goes with --shot N alone; --shots lists the numbers"},
        {arguments->width && !arguments->draw, "--width needs --draw"},
        {arguments->zoom > 0 && !arguments->draw, "--zoom needs --draw"},
        {arguments->binary && choose_form(arguments) != replay_print_scene, "--binary needs --at"},
        {arguments->http && !arguments->inspect, "--http needs --inspect"},
        {arguments->from.is_given && arguments->to.is_given &&
             arguments->from.value > arguments->to.value,
         "--from is later than --to"},
    };
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        if (faults[i].is_wrong) {
            return complain(STATUS_MISUSE, "%s", faults[i].advice);
        }
    }
    return picture_check_name(arguments->draw);
}

static void show_progress(Work *work) {
    Replay *replay = work->task;
    progress_update(&replay->bar,
                    (double)replay->reader.position / (double)MAX(replay->reader.size, 1));
}

static Status replay_file(Replay *replay, ReplayForm *form) {
    static const Scheduler scheduler = {.poll = show_progress};
    Work *work = &replay->work;
    // A file may ask for any amount, and an error is better than the kernel's killer.
    Limit memory = {(uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE) / 2,
                    "half of this machine's memory"};
    Budget *budget = require(budget_new(NULL, memory, &work->error));
    *work = (Work){.scratch.budget = budget,
                   .results.budget = budget,
                   .scheduler = &scheduler,
                   .task = replay};
    Status status = reader_init(&replay->reader, replay->path, work) ? form(replay) : STATUS_MISUSE;
    progress_hide(&replay->bar);
    if (!work_ok(work)) {
        status = complain(work->error.code == ERROR_NOT_FOUND ? STATUS_FAILED : STATUS_MISUSE,
                          "%s %s", replay->path, work->error.message);
    }
    reader_fini(&replay->reader);
    work_fini(work);
    budget_release(budget);
    return status;
}

Status command_replay(const Arguments *arguments) {
    Status worst = check_call(arguments);
    if (worst != STATUS_DONE) {
        return worst;
    }
    ReplayForm *form = choose_form(arguments);
    size_t listed = 0;
    MatchPart *parts = require(calloc(arguments->operand_count, sizeof *parts));
    for (size_t i = 0; i < arguments->operand_count; i++) {
        Replay replay = {arguments, arguments->operands[i], .bar = progress_begin(),
                         .listed = &listed, .part = &parts[i]};
        Status status = replay_file(&replay, form);
        worst = MAX(worst, status);
    }
    if (form == replay_list_shots && listed == 0 && worst == STATUS_DONE && !arguments->json) {
        puts("no such shots");
    }
    if (form == replay_list_shots) {
        replay_warn_of_missing_files(parts, arguments->operand_count);
    }
    free(parts);
    return worst;
}
