#include "import/import.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "import/disk.h"
#include "import/document.h"
#include "import/image.h"
#include "import/map.h"
#include "import/sheet.h"

#define MAX_MEMORY_BYTES (2 * GIB - 1)

static void ignore_solid(Importer *importer, const ImportOptions *options) {
    if (options->solid_count > 0) {
        importer_warn(importer, NULL, "--solid is ignored, as only a map has layers");
    }
}

// `foreign` is set unless the file is of a kind that the importers know.
static bool import_content(SceneBuilder *builder, const ImportOptions *options, bool *foreign) {
    Importer *importer = builder->importer;
    const char *path = importer->path;
    Bytes content;
    const char *failure = disk_read(path, &content, importer->work);
    if (failure) {
        return importer_fail(importer, NULL, "cannot read it: %s", failure);
    }
    if (image_is_meant(path, content)) {
        ignore_solid(importer, options);
        return image_import(builder, path, content);
    }
    bool is_xml;
    const Document *document = document_parse(importer, path, content, &is_xml);
    if (!document) {
        *foreign = !is_xml;
        return false;
    }
    const DocNode *root = &document->root;
    const char *kind = document_kind(document);
    if (strcmp(kind, "map") == 0 ||
        (kind[0] == '\0' && node_child(root, "layers") && node_child(root, "tilewidth"))) {
        return map_import(builder, root, options);
    }
    if (!is_xml && (node_child(root, "frames") || node_child(root, "textures"))) {
        ignore_solid(importer, options);
        return sheet_import(builder, root);
    }
    if (strcmp(kind, "tileset") == 0 || strcmp(kind, "template") == 0) {
        return importer_fail(importer, NULL, "it is a Tiled %s; import a map that uses it", kind);
    }
    *foreign = !is_xml;
    return importer_fail(importer, NULL, "it is not a Tiled map, a JSON sprite sheet or a PNG");
}

ImportStatus import_file(Import *import, const char *path, const ImportOptions *options) {
    *import = (Import){.work = calloc(1, sizeof *import->work)};
    Work *work = import->work;
    if (!work) {
        (void)snprintf(import->error, sizeof import->error, "out of memory");
        return IMPORT_REFUSED;
    }
    work->results.budget = budget_new(NULL, (Limit){MAX_MEMORY_BYTES, "an import"}, &work->error);
    work->scratch.budget = work->results.budget;

    Importer importer = {.work = work, .result = import, .path = path};
    SceneBuilder builder = {.importer = &importer};
    bool foreign = false;
    if (importer_ok(&importer) && import_content(&builder, options, &foreign)) {
        import->scene = builder_finish(&builder);
    }
    importer_report(&importer);
    if (import->scene) {
        return IMPORT_DONE;
    }
    return foreign ? IMPORT_OTHER : IMPORT_REFUSED;
}

void import_fini(Import *import) {
    if (import->work) {
        work_fini(import->work);
        budget_release(import->work->results.budget);
        free(import->work);
    }
    *import = (Import){0};
}
