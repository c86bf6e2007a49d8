// The two parsers. Each fills `root`, whose file is set, from terminated text.
#pragma once

#include "base/buffer.h"
#include "import/node.h"

MUST_USE bool parse_xml(Importer *importer, const char *text, size_t length, DocNode *root);
MUST_USE bool parse_json(Importer *importer, const char *text, size_t length, DocNode *root);
