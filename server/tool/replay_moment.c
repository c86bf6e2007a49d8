// The forms of collide replay that show one moment: a shot, or the scene of a time.
#include "geom/box.h"
#include "picture_file.h"
#include "recording/moments.h"
#include "recording/shots.h"
#include "replay.h"
#include "report.h"

// A shot's picture shows this share of its length again on each side, and is no narrower than 3:2.
#define VIEW_MARGIN 0.25
#define VIEW_ASPECT 1.5

static Vec2 vec_of(const PbVec2 *point) {
    return point ? (Vec2){point->x, point->y} : (Vec2){0, 0};
}

// The bodies that a shot names or met, as they are now or were `at` that moment. NULL on failure.
static PbBodies *get_cast(RecordPlayer *player, const ListedShot *listed, PbMoment *at) {
    const PbHit *hit = listed->shot ? listed->shot->hit : NULL;
    uint32_t named[] = {listed->shooter, listed->target, listed->check_shot->from_body,
                        hit ? hit->body : 0};
    uint32_t ids[COUNT_OF(named) + 1] = {UINT32_MAX}; // an empty list would mean all
    PbGetBodies get = PB_WITH(get_bodies, .n_ids = 1, .ids = ids, .at = at);
    for (size_t i = 0; i < COUNT_OF(named); i++) {
        ids[get.n_ids] = named[i];
        get.n_ids += named[i] != 0;
    }
    PbCommand command = PB_WITH(command, .command_case = COMMAND(GET_BODIES), .get_bodies = &get);
    const PbResult *result = player_ask(player, (PbCommand *[]){&command}, 1);
    return result ? result->bodies : NULL;
}

// Where a shot went, in the world's coordinates.
typedef struct ShotPath {
    Vec2 start;
    Vec2 end;
    Vec2 target; // or the end, if it had none
} ShotPath;

static ShotPath path_of_shot(const ListedShot *listed, const PbBodies *present) {
    const PbCheckShot *question = listed->check_shot;
    Vec2 origin = {0, 0};
    for (size_t i = 0; i < present->n_bodies; i++) {
        const PbBody *body = present->bodies[i];
        if (body->id == question->from_body && body->pose) {
            origin = (Vec2){body->pose->x, body->pose->y};
        }
    }
    Vec2 end = vec_add(origin, vec_of(question->end));
    const PbPose *target = listed->shot->target_pose;
    return (ShotPath){vec_add(origin, vec_of(question->start)), end,
                      target ? (Vec2){target->x, target->y} : end};
}

// The place that settled the verdict.
static Vec2 focus_of_shot(const PbShot *shot, const ShotPath *path) {
    if (shot->verdict == COLLIDE__V1__VERDICT__VERDICT_BAD_ORIGIN) {
        return path->start;
    }
    return shot->hit && shot->hit->body != 0
               ? vec_of(shot->hit->point)
               : vec_nearest_between(path->start, path->end, path->target);
}

// A level may be far larger than a shot. With no width, the picture is to show everything.
static PbRect view_of_shot(const ListedShot *listed, const PbBodies *present, double zoom) {
    ShotPath path = path_of_shot(listed, present);
    Box box = box_union(box_union(box_of_point(path.start), box_of_point(path.end)),
                        box_of_point(path.target));
    Vec2 size = box_size(box);
    double margin = VIEW_MARGIN * MAX(size.x, size.y) + listed->check_shot->radius;
    double width = MAX(size.x + 2 * margin, (size.y + 2 * margin) * VIEW_ASPECT);
    Vec2 centre = {box.min.x + size.x / 2, box.min.y + size.y / 2};
    if (zoom > 0) {
        centre = focus_of_shot(listed->shot, &path);
        width /= zoom;
    }
    double height = width / VIEW_ASPECT;
    return (PbRect)PB_WITH(rect, .x = centre.x - width / 2, .y = centre.y - height / 2,
                           .width = width, .height = height);
}

// A shot that was refused has no path to draw, so its picture is of the present alone.
static Status draw_shot(Replay *replay, RecordPlayer *player, const ListedShot *listed,
                        const PbBodies *present) {
    const Arguments *arguments = replay->arguments;
    PbRect view = listed->shot ? view_of_shot(listed, present, arguments->zoom) : (PbRect){0};
    PbDraw draw = PB_WITH(draw, .view = view.width > 0 ? &view : NULL, .width = arguments->width,
                          .svg = picture_is_svg(arguments->draw),
                          .at = listed->shot ? listed->check_shot->at : NULL);
    PbCommand ask =
        PB_WITH(command, .command_case = COMMAND(CHECK_SHOT), .check_shot = listed->check_shot);
    PbCommand show = PB_WITH(command, .command_case = COMMAND(DRAW), .draw = &draw);
    PbCommand *commands[] = {&ask, &show};
    const PbResult *picture =
        listed->shot ? player_ask(player, commands, 2) : player_ask(player, commands + 1, 1);
    return picture ? picture_write(picture, arguments->draw) : STATUS_FAILED;
}

static void learn_names(Names *names, const PbBodies *bodies) {
    PbPutBodies put = PB_WITH(put_bodies, .n_bodies = bodies->n_bodies, .bodies = bodies->bodies);
    PbCommand command = PB_WITH(command, .command_case = COMMAND(PUT_BODIES), .put_bodies = &put);
    names_learn(names, &command);
}

static void print_shot(const ListedShot *listed, Printer *printer) {
    PbCommand command =
        PB_WITH(command, .command_case = COMMAND(CHECK_SHOT), .check_shot = listed->check_shot);
    PbResult result = PB_WITH(result, .result_case = RESULT(SHOT), .shot = listed->shot);
    if (listed->error) {
        result = (PbResult)PB_WITH(result, .result_case = RESULT(ERROR), .error = listed->error);
    }
    PbRequest request = PB_WITH(request, .n_commands = 1, .commands = (PbCommand *[]){&command});
    PbResponse response = PB_WITH(response, .n_results = 1, .results = (PbResult *[]){&result});
    Phrase title =
        phrase("shot %u, asked %sat time %s%s%s", listed->number,
               listed->before_first_frame ? "before the first frame, which is " : "",
               phrase_time(listed->time).text, listed->tag[0] ? ", tagged " : "", listed->tag);
    report_response(printer, title.text, &request, &response);
}

static Status show_shot(Replay *replay, RecordPlayer *player) {
    EntryView entry;
    ListedShot listed;
    if (!play_to_shot(player, replay->arguments->shot, &entry)) {
        return STATUS_FAILED;
    }
    if (!shot_decode(&entry, &listed, &replay->work)) {
        error_set(&replay->work.error, ERROR_INVALID, "holds no CheckShot as shot %u",
                  entry.number);
        return STATUS_FAILED;
    }
    Rejudged outcome = player_judge(player, &entry);
    bool has_past = listed.shot && outcome == REJUDGED_SAME;
    const PbBodies *past = get_cast(player, &listed, has_past ? listed.check_shot->at : NULL);
    const PbBodies *present = get_cast(player, &listed, NULL);
    if (!past || !present) {
        return STATUS_FAILED;
    }
    progress_hide(&replay->bar);
    listed.file = protocol_text(replay->path);
    if (replay->arguments->json) {
        print_json(&listed.base, false);
    } else {
        Printer printer = {0};
        learn_names(&printer.names, present);
        learn_names(&printer.names, past);
        print_shot(&listed, &printer);
        names_fini(&printer.names);
    }
    Status drawn =
        replay->arguments->draw ? draw_shot(replay, player, &listed, present) : STATUS_DONE;
    return outcome == REJUDGED_DIFFERENT
               ? complain(STATUS_FAILED,
                          "judged again, shot %u gets another answer than the "
                          "recorded one",
                          listed.number)
               : drawn;
}

Status replay_show_shot(Replay *replay) {
    RecordPlayer player;
    Status status =
        player_init(&player, &replay->reader) ? show_shot(replay, &player) : STATUS_FAILED;
    player_fini(&player);
    return status;
}

Status replay_print_scene(Replay *replay) {
    RecordPlayer player;
    bool is_there =
        player_init(&player, &replay->reader) && play_to_time(&player, replay->arguments->at.value);
    const PbRequest *scene = is_there ? player_save(&player, false) : NULL;
    player_fini(&player);
    progress_hide(&replay->bar);
    if (scene) {
        print_scene(scene, replay->arguments->binary);
    }
    return scene ? STATUS_DONE : STATUS_FAILED;
}
