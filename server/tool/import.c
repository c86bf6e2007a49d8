// collide import: prints a map, a sheet or an image as a scene.
#include "import/import.h"

#include "commands.h"

Status command_import(const Arguments *arguments) {
    if (arguments->operand_count != 1) {
        return complain(STATUS_MISUSE, "import needs one FILE: a map, a sprite sheet or a PNG");
    }
    Import import;
    ImportOptions options = {arguments->solid.items, arguments->solid.count};
    Status status = STATUS_DONE;
    if (import_file(&import, arguments->operands[0], &options) == IMPORT_DONE) {
        print_json(&import.scene->base, true);
    } else {
        status = complain(STATUS_MISUSE, "%s", import.error);
    }
    for (size_t i = 0; i < import.warning_count; i++) {
        complain(STATUS_DONE, "warning: %s", import.warnings[i]);
    }
    import_fini(&import);
    return status;
}
