#include "message/journal.h"

#include "message/write_scene.h"

Clip *clip_new(World *world, uint32_t most, Budget *budget, Error *error) {
    Clip *clip = memory_new(budget, size_plus_array(sizeof *clip, most, sizeof(Frame *)), error);
    if (clip) {
        clip->rules = world_retain_rules(world);
        clip->history_frames = world_summary(world).history_frames;
        clip->count = snapshot_retain_frames(world, clip->frames, most);
    }
    return clip;
}

void clip_free(Clip *clip) {
    if (clip) {
        for (uint32_t i = 0; i < clip->count; i++) {
            frame_release(clip->frames[i], NULL);
        }
        rules_release(clip->rules);
        memory_free(clip);
    }
}

typedef void DifferenceWriter(SceneWriter *scene, const View *before, const View *view);

static void write_difference(SceneWriter *scene, DifferenceWriter *write, const Frame *from,
                             const Frame *to, const Rules *rules) {
    Work *work = scene->writer->work;
    ArenaMark mark = arena_mark(&work->results);
    const View *before = snapshot_view(from, rules, work);
    const View *view = snapshot_view(to, rules, work);
    if (view && work_ok(work)) {
        write(scene, before, view);
    }
    arena_rewind(&work->results, mark);
}

void clip_write(const Clip *clip, uint32_t index, Writer *writer) {
    SceneWriter scene = scene_begin(writer, ALL_LAYERS, NULL);
    if (index == 0) {
        scene_write_rules(&scene, clip->rules, 0);
    }
    if (index < clip->count) {
        write_difference(&scene, scene_write_frame, index > 0 ? clip->frames[index - 1] : NULL,
                         clip->frames[index], clip->rules);
    }
}

void journal_start(Journal *journal, const Clip *clip) {
    journal_fini(journal);
    journal->rules = rules_retain(clip->rules);
    journal->frame = clip->count > 0 ? frame_retain(clip->frames[clip->count - 1]) : NULL;
}

void journal_fini(Journal *journal) {
    rules_release(journal->rules);
    frame_release(journal->frame, NULL);
    frame_release(journal->present, NULL);
    *journal = (Journal){0};
}

bool journal_roll_back(Journal *journal) {
    if (!journal->present) {
        return false;
    }
    // The replica's rules go back with it, so they must be written again.
    rules_release(journal->rules);
    frame_release(journal->present, NULL);
    *journal = (Journal){.frame = journal->frame};
    return true;
}

static void advance(Journal *journal, World *world, DifferenceWriter *write, const Frame *to,
                    Writer *writer) {
    SceneWriter scene = scene_begin(writer, ALL_LAYERS, NULL);
    const Rules *rules = world_retain_rules(world);
    if (rules != journal->rules) {
        scene_write_rules(&scene, rules, 0);
    }
    rules_release(journal->rules);
    journal->rules = rules;
    write_difference(&scene, write, journal->present ? journal->present : journal->frame, to,
                     rules);
    snapshot_release(world, journal->present);
    journal->present = NULL;
}

void journal_write_present(Journal *journal, World *world, Writer *writer) {
    Frame *present = snapshot_take(world, &writer->work->error);
    advance(journal, world, scene_write_changes, present, writer);
    journal->present = present;
}

void journal_write_frame(Journal *journal, World *world, Writer *writer) {
    Frame *frame = NULL;
    snapshot_retain_frames(world, &frame, 1);
    advance(journal, world, scene_write_frame, frame, writer);
    snapshot_release(world, journal->frame);
    journal->frame = frame;
}
