#include "import/properties.h"

#include <string.h>
#include <strings.h>

#include "import/choices.h"
#include "import/node.h"

static const struct {
    const char *name;
    uint8_t bits;
} KNOWN[] = {
    {"solid", PROPERTY_SOLID | PROPERTY_WHOLE},
    {"fixed", FLAG_FIXED},
    {"sensor", FLAG_SENSOR},
    {"one_way", FLAG_ONE_WAY},
};

bool properties_count_unasked(const char *name) {
    for (size_t i = 0; i < COUNT_OF(KNOWN); i++) {
        if (strcmp(name, KNOWN[i].name) == 0) {
            return true;
        }
    }
    return false;
}

Properties properties_read_one(Importer *importer, const DocNode *place, const char *name,
                               const char *value) {
    value = value ? skip_space(value) : "";
    Properties chosen = choices_for_property(importer, name, value);
    for (size_t i = 0; !chosen.given && i < COUNT_OF(KNOWN); i++) {
        if (strcasecmp(name, KNOWN[i].name) != 0) {
            continue;
        }
        if (strcmp(name, KNOWN[i].name) != 0) {
            importer_warn(importer, place, "the property \"%s\" is ignored; \"%s\" would count",
                          name, KNOWN[i].name);
            break;
        }
        uint8_t bits = KNOWN[i].bits & ~(importer->options.keep_shapes ? PROPERTY_WHOLE : 0);
        if (strcasecmp(value, "true") == 0) {
            return (Properties){.given = bits, .values = bits};
        }
        if (strcasecmp(value, "false") == 0) {
            return (Properties){.given = bits};
        }
        // A game may have given the name a meaning of its own.
        importer_warn(importer, place, "the property %s is ignored: \"%.40s\" is not true or false",
                      name, value);
    }
    return chosen;
}

static Properties read_item(Importer *importer, const DocNode *property) {
    // Before Tiled 1.2, JSON had {"solid": true} in place of a list of names and values.
    bool keyed = !node_is_xml(property) && property->name[0] != '\0';
    const char *name = keyed ? property->name : node_text(importer, property, "name", "");
    const DocNode *given = node_child(property, "value");
    given = given ? given : node_child(property, "default"); // in a file of object types
    return properties_read_one(importer, property, name, given ? given->text : property->text);
}

Properties properties_read_list(Importer *importer, const DocNode *list) {
    Properties properties = {0};
    for (const DocNode *property = list ? list->first : NULL; property; property = property->next) {
        properties = properties_beside(properties, read_item(importer, property));
    }
    return properties;
}

Properties properties_read(Importer *importer, const DocNode *owner) {
    return properties_read_list(importer, node_child(owner, "properties"));
}
