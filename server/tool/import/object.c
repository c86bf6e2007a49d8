#include "import/object.h"

#include <inttypes.h>
#include <string.h>

#include "import/choices.h"
#include "import/document.h"
#include "import/project.h"

// Tiled makes no template of a template, so a longer chain is one that leads back to itself.
#define MAX_TEMPLATE_DEPTH 8

static const char *const OBJECT_NAMES[] = {
    [OBJECT_ELLIPSE] = "ellipse",   [OBJECT_CAPSULE] = "capsule", [OBJECT_POLYGON] = "polygon",
    [OBJECT_POLYLINE] = "polyline", [OBJECT_POINT] = "point",     [OBJECT_TEXT] = "text",
};

static bool read_points_xml(Importer *importer, const DocNode *outline, Object *object) {
    const char *text = skip_space(node_text(importer, outline, "points", ""));
    while (*text != '\0') {
        const char *start = text;
        Vec2 point;
        if (!scan_coordinate(&text, &point.x) || *text++ != ',' ||
            !scan_coordinate(&text, &point.y)) {
            return importer_fail(importer, outline, "the points at \"%.20s\" are not pairs of x,y",
                                 start);
        }
        if (!LIST_ADD(&object->points, importer->work, point)) {
            return false;
        }
    }
    return true;
}

static bool read_points_json(Importer *importer, const DocNode *outline, Object *object) {
    if (outline->text) {
        return importer_fail(importer, outline, "this must be a list of points");
    }
    for (const DocNode *point = outline->first; point; point = point->next) {
        if (!LIST_ADD(&object->points, importer->work, node_point(importer, point))) {
            return false;
        }
    }
    return true;
}

static bool read_points(Importer *importer, const DocNode *outline, Object *object) {
    memset(&object->points, 0, sizeof object->points);
    if (!(node_is_xml(outline) ? read_points_xml : read_points_json)(importer, outline, object)) {
        return false;
    }
    return object->points.count < DEFAULT_LIMITS.points.most ||
           importer_fail(importer, outline, "an outline must have fewer than %" PRIu64 " points",
                         DEFAULT_LIMITS.points.most);
}

static bool read_figure(Importer *importer, const DocNode *node, Object *object) {
    for (ObjectKind figure = OBJECT_ELLIPSE; figure < COUNT_OF(OBJECT_NAMES); figure++) {
        const DocNode *mark = node_child(node, OBJECT_NAMES[figure]);
        if (mark && (figure == OBJECT_POLYGON || figure == OBJECT_POLYLINE)) {
            object->figure = figure;
            return read_points(importer, mark, object);
        }
        if (mark && (figure == OBJECT_TEXT || node_flag(importer, node, mark->name))) {
            object->figure = figure;
            break;
        }
    }
    return true;
}

// An instance that Tiled saves with an empty name or class still shows its template's.
static const char *read_word(Importer *importer, const DocNode *node, const char *name,
                             const char *absent) {
    const char *word = node_text(importer, node, name, "");
    return word[0] != '\0' ? word : absent;
}

const char *class_read(Importer *importer, const DocNode *node, const char *absent) {
    return read_word(importer, node, "type", read_word(importer, node, "class", absent));
}

static bool read_at_depth(Importer *importer, const DocNode *node, Object *object, uint32_t depth);

static const Object *read_template(Importer *importer, const DocNode *instance, uint32_t depth) {
    Document *document = document_follow(importer, instance, "template", "template");
    if (!document || document->template) {
        return document ? document->template : NULL;
    }
    const DocNode *node = node_child(&document->root, "object");
    if (!node || depth == MAX_TEMPLATE_DEPTH) {
        importer_fail(importer, &document->root, "the template %s",
                      node ? "refers to itself, or through too many others" : "has no object");
        return NULL;
    }
    Object *template = importer_alloc(importer, 1, sizeof *template);
    if (!template || !read_at_depth(importer, node, template, depth + 1)) {
        return NULL;
    }
    if (!template->gid_owner) {
        template->gid_owner = document;
    }
    return document->template = template;
}

static bool read_at_depth(Importer *importer, const DocNode *node, Object *object, uint32_t depth) {
    *object = (Object){.name = "", .class = ""};
    if (read_word(importer, node, "template", NULL)) {
        const Object *template = read_template(importer, node, depth);
        if (!template) {
            return false;
        }
        *object = *template;
    }
    object->node = node;
    object->id = node_count(importer, node, "id", 0);
    object->name = read_word(importer, node, "name", object->name);
    object->class = class_read(importer, node, object->class);
    object->position.x = node_number(importer, node, "x", object->position.x);
    object->position.y = node_number(importer, node, "y", object->position.y);
    object->size.x = node_number(importer, node, "width", object->size.x);
    object->size.y = node_number(importer, node, "height", object->size.y);
    object->degrees = node_number(importer, node, "rotation", object->degrees);
    object->properties = properties_over(properties_read(importer, node), object->properties);
    uint32_t gid = node_count(importer, node, "gid", 0);
    if (gid != 0) {
        object->gid = gid;
        object->gid_owner = NULL;
    }
    return read_figure(importer, node, object) && importer_ok(importer);
}

bool object_read(Importer *importer, const DocNode *node, Object *object) {
    return read_at_depth(importer, node, object, 0);
}

Properties object_properties(Importer *importer, const Object *object, const char *layer,
                             Properties tile) {
    Properties by_name = choices_for_class(importer, layer, object->name);
    Properties asked = properties_over(by_name, choices_for_class(importer, layer, object->class));
    Properties defaults = project_defaults(importer, object->class, USED_AS_OBJECT);
    return properties_over(asked,
                           properties_over(object->properties, properties_over(tile, defaults)));
}
