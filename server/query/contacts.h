// Every pair of bodies that overlap.
#pragma once

#include "query/filter.h"
#include "query/result.h"

// FindContacts, by (a, b).
MUST_USE bool query_contacts(const View *view, const Filter *filter, const ContactOptions *options,
                             Contacts *contacts, Work *work);
