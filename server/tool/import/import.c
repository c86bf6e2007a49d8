#include "import/import.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "import/advice.h"
#include "import/choices.h"
#include "import/disk.h"
#include "import/document.h"
#include "import/foreign.h"
#include "import/gallery.h"
#include "import/image.h"
#include "import/ldtk.h"
#include "import/map.h"
#include "import/sheet.h"
#include "import/start.h"
#include "import/tiled_world.h"

#define MAX_MEMORY_BYTES (2 * GIB - 1)

typedef struct FileFormat {
    bool (*is_meant)(const Document *document);
    bool (*import)(SceneBuilder *builder, const DocNode *root);
    bool is_level;
} FileFormat;

static const FileFormat FORMATS[] = {
    {map_is_meant, map_import, true},
    {tiled_world_is_meant, tiled_world_import, true},
    {ldtk_is_meant, ldtk_import, true},
    {sheet_is_meant, sheet_import, false},
};

static void warn_of_idle_flags(Importer *importer) {
    const char *choice = choices_first_flag(&importer->options);
    if (!importer->is_level && choice) {
        importer_warn(importer, NULL, "--%s is ignored, as only a level has layers", choice);
    }
    if (importer->is_level && importer->options.smooth) {
        importer_warn(importer, NULL, "--smooth is ignored, as it is for images and sheets");
    }
}

// `other` is set unless the file is of a kind that the importers know.
static bool import_content(SceneBuilder *builder, bool *other) {
    Importer *importer = builder->importer;
    const char *path = importer->path;
    Bytes content;
    const char *failure = disk_read(path, &content, importer->work);
    if (failure) {
        return importer_fail(importer, NULL, "cannot read it: %s", failure);
    }
    if (!foreign_check_bytes(importer, content)) {
        return false;
    }
    if (image_is_meant(path, content)) {
        return image_import(builder, path, content);
    }
    bool is_xml;
    const Document *document = document_parse(importer, path, content, &is_xml);
    if (!document) {
        *other = !is_xml;
        return false;
    }
    for (const FileFormat *format = FORMATS; format < FORMATS + COUNT_OF(FORMATS); format++) {
        if (format->is_meant(document)) {
            importer->is_level = format->is_level;
            return format->import(builder, &document->root);
        }
    }
    *other = foreign_check_document(importer, document) && !is_xml;
    return importer_fail(importer, NULL,
                         "it is not a Tiled map or world, an LDtk project, a JSON sprite sheet or "
                         "a PNG");
}

static void summarize(Importer *importer) {
    bool has_choices = false;
    for (ChoiceKind kind = 0; kind < CHOICE_KINDS; kind++) {
        has_choices |= kind != CHOICE_LEVEL && importer->options.choices[kind].count > 0;
    }
    if (importer->is_level && (!has_choices || importer->options.summary)) {
        summary_write(importer);
        advice_write(importer, !has_choices);
    }
}

ImportStatus import_file(Import *import, const char *path, const ImportOptions *options) {
    Importer *importer = calloc(1, sizeof *importer);
    Work *work = calloc(1, sizeof *work);
    *import = (Import){0};
    if (!importer || !work) {
        free(importer);
        free(work);
        (void)snprintf(import->error, sizeof import->error, "out of memory");
        return IMPORT_REFUSED;
    }
    import->importer = importer;
    *importer = (Importer){.work = work, .result = import, .path = path, .options = *options};
    importer->cells_left = MAX_LEVEL_CELLS;
    work->results.budget = budget_new(NULL, (Limit){MAX_MEMORY_BYTES, "an import"}, &work->error);
    work->scratch.budget = work->results.budget;

    SceneBuilder builder = {.importer = importer};
    bool other = false;
    if (importer_ok(importer) && import_content(&builder, &other)) {
        warn_of_idle_flags(importer);
        start_check(&builder);
        import->scene = builder_finish(&builder);
        if (options->gallery && import->scene && builder.bodies.count == 0) {
            import->gallery = gallery_of(&builder);
        }
        summarize(importer);
    }
    importer_report(importer);
    if (import->scene) {
        return IMPORT_DONE;
    }
    return other ? IMPORT_OTHER : IMPORT_REFUSED;
}

bool import_check_choices(Import *last) {
    return choices_check(last->importer);
}

void import_fini(Import *import) {
    if (import->importer) {
        Work *work = import->importer->work;
        work_fini(work);
        budget_release(work->results.budget);
        free(work);
        free(import->importer);
    }
    *import = (Import){0};
}
