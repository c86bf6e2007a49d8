#include "query/result.h"

bool contacts_init(Contacts *contacts, uint32_t count, Detail detail, Work *work) {
    *contacts = (Contacts){
        .count = count,
        .a = result_alloc(work, count, sizeof *contacts->a),
        .b = result_alloc(work, count, sizeof *contacts->b),
        .flags = result_alloc(work, count, sizeof *contacts->flags),
    };
    if (detail != DETAIL_PAIRS) {
        contacts->push_x = result_alloc(work, count, sizeof *contacts->push_x);
        contacts->push_y = result_alloc(work, count, sizeof *contacts->push_y);
    }
    if (detail == DETAIL_FULL) {
        contacts->geometry = result_alloc(work, count, sizeof *contacts->geometry);
    }
    return work_ok(work);
}

bool results_fit(size_t count, Limit max_results, Work *work) {
    return count <= max_results.most ||
           error_set(&work->error, ERROR_LIMIT,
                     "the answer has more entries than %s allows (%" PRIu64 ")", max_results.name,
                     max_results.most);
}
