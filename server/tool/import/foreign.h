// Files that people try to import and that cannot be: each is refused by name, with a way on.
#pragma once

#include "import/document.h"

// These fail the import if they know the file for one.
MUST_USE bool foreign_check_bytes(Importer *importer, Bytes content);
MUST_USE bool foreign_check_document(Importer *importer, const Document *document);
