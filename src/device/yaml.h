/* yaml.h - a YAML document as a tree in an arena, read with libyaml. Anchors and tags mean nothing here. */
#ifndef SW_DEVICE_YAML_H
#define SW_DEVICE_YAML_H

#include "base/context.h"

typedef struct sw_yaml {
    const char *text;                /* of a scalar; NULL for a mapping or a sequence */
    const struct sw_yaml *first;     /* a mapping's keys and values take turns */
    const struct sw_yaml *following; /* in its parent */
} sw_yaml;

/* Returns the root, which is NULL for an empty document. `what` names the text in a failure. */
const sw_yaml *sw_read_yaml(sw_arena *arena, sw_string text, const char *what);

/* These take NULL for a node that is not there, and so may be chained. */
const sw_yaml *sw_yaml_member(const sw_yaml *mapping, const char *key);

static inline const sw_yaml *sw_yaml_first(const sw_yaml *node)
{
    return node ? node->first : NULL;
}

#define SW_YAML_EACH(item, sequence) \
    for (const sw_yaml *item = sw_yaml_first(sequence); item; item = item->following)

#endif
