#include "import/mesh.h"

#include "geom/box.h"

typedef LIST_OF(Vec2) MeshVertices;

static bool triangle_holds(const Vec2 corners[3], Vec2 point) {
    bool is_left = false;
    bool is_right = false;
    for (int i = 0; i < 3; i++) {
        Vec2 edge = vec_sub(corners[(i + 1) % 3], corners[i]);
        double side = vec_cross(edge, vec_sub(point, corners[i]));
        is_left |= side > 0;
        is_right |= side < 0;
    }
    return is_left != is_right;
}

// Those of the bitmap's cells that the triangle may reach.
static Cells cells_around(const Vec2 corners[3], const Bitmap *bitmap) {
    Box box = BOX_EMPTY;
    for (int i = 0; i < 3; i++) {
        box = box_union(box, box_of_point(corners[i]));
    }
    return (Cells){(uint32_t)clamp(box.min.x, 0, bitmap->width),
                   (uint32_t)clamp(box.min.y, 0, bitmap->height),
                   (uint32_t)clamp(box.max.x + 1, 0, bitmap->width),
                   (uint32_t)clamp(box.max.y + 1, 0, bitmap->height)};
}

static bool add_triangle(Importer *importer, const DocNode *node, MeshVertices vertices,
                         uint64_t *steps_left, Bitmap *cover) {
    double indices[3];
    node_list(importer, node, indices, 3);
    Vec2 corners[3];
    for (int i = 0; i < 3; i++) {
        if (indices[i] < 0 || indices[i] >= vertices.count || indices[i] != floor(indices[i])) {
            return importer_fail(importer, node, "verticesUV has no vertex %g", indices[i]);
        }
        corners[i] = vertices.items[(uint32_t)indices[i]];
    }
    Cells cells = cells_around(corners, cover);
    uint64_t steps = (uint64_t)(cells.x1 - cells.x0) * (cells.y1 - cells.y0);
    if (steps > *steps_left) {
        return importer_fail(importer, node, "the sheet has too many large triangles");
    }
    *steps_left -= steps;
    for (uint32_t j = cells.y0; j < cells.y1; j++) {
        for (uint32_t i = cells.x0; i < cells.x1; i++) {
            if (triangle_holds(corners, (Vec2){i + 0.5, j + 0.5})) {
                bitmap_set(cover, i, j);
            }
        }
    }
    return importer_ok(importer);
}

bool mesh_cover(Importer *importer, const DocNode *frame, Cells area, uint64_t *steps_left,
                Bitmap *cover) {
    if (!node_first_item(frame, "triangles", "")) {
        return true;
    }
    MeshVertices vertices = {0};
    EACH_ITEM(item, frame, "verticesUV", "") {
        double pixel[2];
        node_list(importer, item, pixel, 2);
        if (!LIST_ADD(&vertices, importer->work, (Vec2){pixel[0] - area.x0, pixel[1] - area.y0})) {
            return false;
        }
    }
    if (!bitmap_init(cover, area.x1 - area.x0, area.y1 - area.y0, importer->work)) {
        return false;
    }
    EACH_ITEM(item, frame, "triangles", "") {
        if (!add_triangle(importer, item, vertices, steps_left, cover)) {
            return false;
        }
    }
    return true;
}
