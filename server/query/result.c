#include "query/result.h"

bool contacts_init(Contacts *contacts, uint32_t count, Detail detail, Work *work) {
    *contacts = (Contacts){
        .count = count,
        .a = work_keep(work, count, sizeof *contacts->a),
        .b = work_keep(work, count, sizeof *contacts->b),
        .flags = work_keep(work, count, sizeof *contacts->flags),
    };
    if (detail != DETAIL_PAIRS) {
        contacts->push_x = work_keep(work, count, sizeof *contacts->push_x);
        contacts->push_y = work_keep(work, count, sizeof *contacts->push_y);
    }
    if (detail == DETAIL_FULL) {
        contacts->geometry = work_keep(work, count, sizeof *contacts->geometry);
    }
    return work_ok(work);
}

bool results_fit(size_t count, uint32_t max_results, Work *work) {
    return count <= max_results ||
           error_set(&work->error, ERROR_LIMIT,
                     "the answer has more entries than --max-results allows (%u)", max_results);
}
