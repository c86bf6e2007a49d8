// Every pair of bodies that overlap.
#pragma once

#include "query/filter.h"
#include "query/result.h"
#include "world/candidates.h"

// FindContacts, by (a, b).
MUST_USE bool query_contacts(const View *view, const Filter *filter, const ContactOptions *options,
                             Contacts *contacts, Work *work);

// How far apart the boxes of a candidate may be.
double contacts_margin(const View *view, const ContactOptions *options);

// The candidates that are in contact, by (a, b). Those with a newborn body are marked as begun.
MUST_USE bool contacts_among(const Candidates *candidates, const ContactOptions *options,
                             Contacts *contacts, Work *work);
