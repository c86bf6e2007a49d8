// Plays files through a target once each, where there is no libFuzzer.
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "fuzz.h"

int main(int count, char **arguments) {
    for (int i = 1; i < count; i++) {
        (void)fprintf(stderr, "%s\n", arguments[i]);
        FILE *file = fopen(arguments[i], "rb");
        struct stat status;
        if (!file || fstat(fileno(file), &status) != 0) {
            perror(arguments[i]);
            abort();
        }
        size_t size = (size_t)status.st_size;
        uint8_t *data = malloc(size > 0 ? size : 1);
        if (!data || fread(data, 1, size, file) != size) {
            abort();
        }
        (void)fclose(file);
        LLVMFuzzerTestOneInput(data, size);
        free(data);
    }
    return count > 1 ? EXIT_SUCCESS : EXIT_FAILURE;
}
