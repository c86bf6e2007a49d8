#include "message/lease.h"

bool check_lease_use(const PbOpen *open, Error *error) {
    return open->lease == 0 || (open->world[0] && !open->read_only) ||
           error_at(error, ERROR_INVALID, "lease",
                    "only a writer of a named world has one; give `world`, and not `read_only`");
}

bool lease_check(WorldLease lease, uint64_t shown, uint64_t revision, const char *world,
                 Error *error) {
    bool asks_again = shown == lease.exchanged && revision == lease.revision;
    return shown == 0 || lease.id == 0 || shown == lease.id || asks_again ||
           error_because(error, REASON_REPLACED, "lease",
                         "the world \"%s\" has had another writer since this lease was given",
                         world);
}

Grant lease_offer(WorldLease lease, uint64_t shown, uint64_t revision, uint64_t unused) {
    bool resumed = shown != 0 && shown == lease.id;
    return (Grant){resumed ? shown : unused, revision, resumed};
}

WorldLease lease_granted(Grant grant, uint64_t shown) {
    return (WorldLease){grant.lease, grant.resumed ? 0 : shown, grant.revision};
}
