#include "import/project.h"

#include <string.h>

#include "import/choices.h"
#include "import/disk.h"
#include "import/document.h"

#define PROJECT_EXTENSION ".tiled-project"

struct TiledClass {
    const char *name;
    unsigned uses;
    Properties defaults;
};

static bool is_project_name(const char *name) {
    const char *extension = strrchr(name, '.');
    // macOS leaves a "._" twin of each file on other systems' disks.
    return extension && strcmp(extension, PROJECT_EXTENSION) == 0 && name[0] != '.';
}

// `folder` ends with a slash.
static const char *project_in(Importer *importer, const char *folder) {
    FileNames names = {0};
    const char *found = NULL;
    if (disk_list(folder, &names, importer->work)) {
        return NULL; // such as a folder that only its owner may list
    }
    for (uint32_t i = 0; i < names.count; i++) {
        if (is_project_name(names.items[i]) && found) {
            importer_warn(importer, NULL,
                          "its classes are taken from %s, not %s; --project chooses", found,
                          names.items[i]);
        } else if (is_project_name(names.items[i])) {
            found = path_beside(importer, folder, names.items[i]);
        }
    }
    return found;
}

static const char *find_project(Importer *importer) {
    char *folder = disk_absolute(importer->map_path, importer->work);
    for (char *slash; folder && (slash = strrchr(folder, '/')); *slash = '\0') {
        slash[1] = '\0';
        const char *found = project_in(importer, folder);
        if (found) {
            return found;
        }
    }
    return NULL;
}

static bool add_class(Importer *importer, const DocNode *node, unsigned uses,
                      const DocNode *members) {
    TiledClass class = {node_text(importer, node, "name", ""), uses,
                        properties_read_list(importer, members)};
    choices_for_class(importer, NULL, class.name);
    return LIST_ADD(&importer->classes, importer->work, class);
}

static unsigned read_uses(const DocNode *type) {
    static const char *const NAMES[] = {"object", "tile", "layer"};
    unsigned uses = 0;
    EACH_ITEM(item, type, "useAs", "") {
        for (unsigned bit = 0; item->text && bit < COUNT_OF(NAMES); bit++) {
            uses |= (unsigned)(strcmp(item->text, NAMES[bit]) == 0) << bit;
        }
    }
    return uses;
}

// Before Tiled 1.9, a project named another file, in XML or JSON, that held its object types.
static bool read_object_types(Importer *importer, const DocNode *project) {
    const char *given = node_text(importer, project, "objectTypesFile", "");
    const char *path = given[0] != '\0' ? path_beside(importer, project->file, given) : NULL;
    const Document *types =
        path && disk_has(path) ? document_open(importer, project, "object types", path) : NULL;
    for (const DocNode *type = types ? types->root.first : NULL; type; type = type->next) {
        if (!add_class(importer, type, USED_AS_OBJECT | USED_AS_TILE,
                       node_is_xml(type) ? type : node_child(type, "properties"))) {
            return false;
        }
    }
    return importer_ok(importer);
}

static bool read_project(Importer *importer) {
    const char *given = importer->options.project;
    const char *path = given ? given : find_project(importer);
    const Document *project = path ? document_open(importer, NULL, "project", path) : NULL;
    if (!project) {
        return importer_ok(importer);
    }
    importer->project_path = path;
    EACH_ITEM(type, &project->root, "propertyTypes", "") {
        unsigned uses = read_uses(type);
        if (uses != 0 && !add_class(importer, type, uses, node_child(type, "members"))) {
            return false;
        }
    }
    return read_object_types(importer, &project->root);
}

Properties project_defaults(Importer *importer, const char *class, ClassUse use) {
    if (class[0] == '\0' && !importer->options.project) {
        return (Properties){0};
    }
    if (!importer->has_sought_project) {
        const char *layer = importer->layer;
        importer->layer = NULL;
        importer->has_sought_project = true;
        read_project(importer);
        importer->layer = layer;
    }
    for (uint32_t i = 0; i < importer->classes.count; i++) {
        const TiledClass *known = &importer->classes.items[i];
        if (known->uses & use && strcmp(known->name, class) == 0) {
            return known->defaults;
        }
    }
    return (Properties){0};
}
