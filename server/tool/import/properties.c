#include "import/properties.h"

#include <string.h>
#include <strings.h>

#include "import/node.h"

static const struct {
    const char *name;
    uint8_t bit;
} KNOWN[] = {
    {"solid", PROPERTY_SOLID},
    {"fixed", FLAG_FIXED},
    {"sensor", FLAG_SENSOR},
    {"one_way", FLAG_ONE_WAY},
};

static Properties read_one(Importer *importer, const DocNode *property) {
    // Before Tiled 1.2, JSON had {"solid": true} in place of a list of names and values.
    bool keyed = !node_is_xml(property) && property->name[0] != '\0';
    const char *name = keyed ? property->name : node_text(importer, property, "name", "");
    for (size_t i = 0; i < COUNT_OF(KNOWN); i++) {
        if (strcasecmp(name, KNOWN[i].name) != 0) {
            continue;
        }
        if (strcmp(name, KNOWN[i].name) != 0) {
            importer_warn(importer, property, "the property \"%s\" is ignored; \"%s\" would count",
                          name, KNOWN[i].name);
            break;
        }
        const DocNode *given = node_child(property, "value");
        const char *value = given ? given->text : property->text;
        value = value ? skip_space(value) : "";
        if (strcasecmp(value, "true") == 0) {
            return (Properties){KNOWN[i].bit, KNOWN[i].bit};
        }
        if (strcasecmp(value, "false") == 0) {
            return (Properties){KNOWN[i].bit, 0};
        }
        // A game may have given the name a meaning of its own.
        importer_warn(importer, property,
                      "the property %s is ignored: \"%.40s\" is not true or false", name, value);
    }
    return (Properties){0};
}

Properties properties_read_list(Importer *importer, const DocNode *list) {
    Properties properties = {0};
    for (const DocNode *property = list ? list->first : NULL; property; property = property->next) {
        properties = properties_over(read_one(importer, property), properties);
    }
    return properties;
}

Properties properties_read(Importer *importer, const DocNode *owner) {
    return properties_read_list(importer, node_child(owner, "properties"));
}
