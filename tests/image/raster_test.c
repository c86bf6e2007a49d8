#include "image/raster.h"

#include "geom/trig.h"
#include "image/font.h"
#include "support/random.h"
#include "support/test.h"

#define BLACK 0x000000ffU
#define WHITE 0xffffffffU

static const Style FILLED = {.fill = WHITE};

static Work work;
static Display display;

static void clean_up(void) {
    work_fini(&work);
}

// How many pixels' worth of white the display paints.
static double painted_area(void) {
    Raster raster;
    ck_assert(raster_init(&raster, &display));
    double sum = 0;
    for (uint32_t y = 0; y < display.height; y++) {
        const uint8_t *row = raster_row(&raster, y);
        for (size_t x = 0; x < display.width; x++) {
            sum += row[3 * x];
        }
    }
    ck_assert(work_ok(&work));
    return sum / 255;
}

TEST(a_fill_paints_the_area_of_its_polygon) {
    Random random = {3};
    for (int round = 0; round < 200; round++) {
        display_init(&display, 64, 48, BLACK, &work);
        Vec2 centre = {32, 24};
        Vec2 spokes[9];
        for (int i = 0; i < 9; i++) {
            double angle = (round & 1 ? 2 : -2) * PI * i / 9;
            spokes[i] = vec_scale(trig_rotation(angle), random_real(&random, 1, 23));
            (i == 0 ? display_move : display_line)(&display, vec_add(centre, spokes[i]));
        }
        display_close(&display);
        display_paint(&display, FILLED);
        double area = 0;
        for (int i = 0; i < 9; i++) {
            area += fabs(vec_cross(spokes[i], spokes[(i + 1) % 9])) / 2;
        }
        ck_assert_double_eq_tol(painted_area(), area, 0.1);
    }
}

TEST(what_leaves_the_page_is_cut_off_exactly) {
    // The half of the plane below a slanted line through the page's centre.
    for (int power = 3; power <= 12; power += 3) {
        double far = pow(10, power);
        display_init(&display, 64, 48, BLACK, &work);
        display_move(&display, (Vec2){32 - far, 24 - far / 3});
        display_line(&display, (Vec2){32 + far, 24 + far / 3});
        display_line(&display, (Vec2){32, far});
        display_close(&display);
        display_paint(&display, FILLED);
        ck_assert_double_eq_tol(painted_area(), 64 * 48 / 2.0, 0.2);
    }
}

TEST(a_vast_circle_is_refined_only_on_the_page) {
    display_init(&display, 64, 48, BLACK, &work);
    Vec2 centre = vec_advance((Vec2){32, 24}, trig_rotation(1), 1e9);
    display_capsule(&display, centre, centre, 1e9);
    display_paint(&display, FILLED);
    ck_assert_uint_lt(display.vertices.count, 100);
    ck_assert_double_eq_tol(painted_area(), 64 * 48 / 2.0, 8);
}

TEST(boxes_that_abut_in_one_path_leave_no_seam) {
    display_init(&display, 8, 8, BLACK, &work);
    display_box(&display, (Box){{0, 0}, {8, 3.5}});
    display_box(&display, (Box){{0, 3.5}, {8, 8}});
    display_paint(&display, FILLED);
    ck_assert_double_eq(painted_area(), 64);
}

TEST(a_stroke_paints_its_length_times_its_width_across_bands) {
    // Dense, and tall enough for several bands.
    Vec2 start = {20.3, 10.2}, end = {620.3, 810.2};
    for (int dashed = 0; dashed <= 1; dashed++) {
        display_init(&display, 2048, 1700, BLACK, &work);
        display_segment(&display, start, end);
        display_paint(&display, (Style){.stroke = WHITE, .width = 2, .dashed = dashed});
        double strokes = dashed ? 1000 / DASH_PERIOD : 1;
        double area = strokes * (2 * (dashed ? DASH_LENGTH : 1000) + PI);
        ck_assert_double_eq_tol(painted_area() / 4, area, 0.02 * area);
    }
}

TEST(every_letter_has_its_own_strokes_inside_its_cell) {
    for (int letter = '!'; letter <= '~'; letter++) {
        display_init(&display, 40, 40, BLACK, &work);
        display_text(&display, (Vec2){10, 10}, (char[]){(char)letter, 0}, WHITE);
        ck_assert_double_gt(painted_area(), 1);
        display_box(&display, (Box){{10, 10}, {10 + FONT_ADVANCE, 10 + FONT_HEIGHT}});
        display_paint(&display, (Style){.fill = BLACK});
        ck_assert_double_eq(painted_area(), 0);
        for (int other = '!'; other < letter; other++) {
            ck_assert_str_ne(font_glyph(other), font_glyph(letter));
        }
    }
}

FIXTURE(NULL, clean_up)
