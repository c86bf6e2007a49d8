// Guesses from a level's names which flags would make it playable. A guess is only ever printed.
#pragma once

#include "import/summary.h"

// Appends to the summary where a character starts, and if asked, flags to try.
void advice_write(Importer *importer, bool with_flags);
