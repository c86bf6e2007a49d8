// What many queries share: the moment, the filter, the probe and the options for contacts.
#pragma once

#include "command/command.h"
#include "message/read_value.h"

// The field "at". `searches` is as for view_cache_open, and so is `present_searches` for the
// present when that is another view.
MUST_USE bool read_views(Call *call, const PbMoment *at, uint32_t searches,
                         uint32_t present_searches, ViewPair *views);

// The fields "at" and "until". Without `until` it is read_views, and there is no timeline. With it,
// the view that is seen is the timeline's first, and may not be searched.
MUST_USE bool read_timeline(Call *call, const PbMoment *at, const PbMoment *until,
                            uint32_t searches, uint32_t present_searches, ViewPair *views,
                            const Timeline **timeline);

// The field "layers". Sets a bit for each. Fails with NOT_FOUND.
MUST_USE bool read_layers(Call *call, char *const *names, size_t count, uint64_t *layers);

// Sorts the message's `ignore`, and points into it.
MUST_USE bool read_named_filter(Call *call, const PbFilter *message, const char *field,
                                Filter *filter);

MUST_USE static inline bool read_filter(Call *call, const PbFilter *message, Filter *filter) {
    return read_named_filter(call, message, "filter", filter);
}

MUST_USE bool read_probe(Call *call, const PbProbe *message, const char *field, ViewPair views,
                         Probe *probe);

MUST_USE bool read_contact_options(Call *call, const PbContactOptions *message, const char *field,
                                   ContactOptions *options);

// The field "from_body": where positions are measured from, and who asks. 0 gives zeros.
MUST_USE bool read_origin(Call *call, uint32_t id, const View *view, Vec2 *origin, Asker *asker);

// Fails with NOT_FOUND.
MUST_USE bool find_body(const View *view, uint32_t id, const char *field, Body *body, Error *error);
