// collide import: prints a level, a sheet or an image as a scene.
#include "commands.h"
#include "importing.h"

ImportOptions importing_options(const Arguments *arguments) {
    ImportOptions options = {
        .project = arguments->project,
        .first_id = arguments->first_id,
        .keep_shapes = arguments->keep_shapes,
        .smooth = arguments->smooth,
        .summary = arguments->summary,
    };
    for (ChoiceKind kind = 0; kind < CHOICE_KINDS; kind++) {
        const Texts *names = &arguments->choices[kind];
        options.choices[kind] = (ImportLines){names->items, names->count};
    }
    return options;
}

void importing_report(const Import *import) {
    (void)fflush(stdout);
    for (size_t i = 0; i < import->warnings.count; i++) {
        complain(STATUS_DONE, "warning: %s", import->warnings.items[i]);
    }
    for (size_t i = 0; i < import->summary.count; i++) {
        (void)fprintf(stderr, "%s\n", phrase("%s", import->summary.items[i]).text);
    }
}

Status command_import(const Arguments *arguments) {
    if (arguments->operand_count != 1) {
        return complain(STATUS_MISUSE, "import needs one FILE: a level, a sprite sheet or a PNG");
    }
    Import import;
    ImportOptions options = importing_options(arguments);
    Status status = STATUS_DONE;
    if (import_file(&import, arguments->operands[0], &options) == IMPORT_DONE &&
        import_check_choices(&import)) {
        print_json(&import.scene->base, true);
        importing_report(&import);
    } else {
        status = complain(STATUS_MISUSE, "%s", import.error);
    }
    import_fini(&import);
    return status;
}
