// collide import FILE [--solid LAYER]...

#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "codec/json.h"
#include "import/import.h"

#define STATUS_REFUSED 2

static const char USAGE[] =
    "usage: collide import FILE [--solid LAYER]...\n"
    "\n"
    "Prints a Tiled map, an Aseprite or TexturePacker sheet, or a PNG as a JSON scene.\n"
    "\n"
    "  --solid LAYER   make every tile of this layer or group a whole solid cell\n";

static int print_scene(const char *path, const ImportOptions *options) {
    Import import;
    int status = STATUS_REFUSED;
    if (import_file(&import, path, options) != IMPORT_DONE) {
        fprintf(stderr, "collide: %s\n", import.error);
    } else if (!json_write_message(&import.scene->base, JSON_STYLE_SCENE, json_sink_file, stdout) ||
               putchar('\n') == EOF || fflush(stdout) != 0) {
        fprintf(stderr, "collide: cannot write the scene: %s\n", strerror(errno));
    } else {
        status = EXIT_SUCCESS;
    }
    for (size_t i = 0; i < import.warning_count; i++) {
        fprintf(stderr, "collide: warning: %s\n", import.warnings[i]);
    }
    import_fini(&import);
    return status;
}

// `solid` has room for every argument.
static int run(int argc, char **argv, const char **solid) {
    static const struct option FLAGS[] = {
        {"solid", required_argument, NULL, 's'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    ImportOptions options = {.solid = solid};
    int flag;
    while ((flag = getopt_long(argc, argv, "h", FLAGS, NULL)) == 's') {
        solid[options.solid_count++] = optarg;
    }
    if (flag == -1 && optind == argc - 1) {
        return print_scene(argv[optind], &options);
    }
    fputs(USAGE, flag == 'h' ? stdout : stderr);
    return flag == 'h' ? EXIT_SUCCESS : STATUS_REFUSED;
}

int import_main(int argc, char **argv) {
    const char **solid = calloc((size_t)argc, sizeof *solid);
    if (!solid) {
        perror("collide");
        return STATUS_REFUSED;
    }
    int status = run(argc, argv, solid);
    free(solid);
    return status;
}
