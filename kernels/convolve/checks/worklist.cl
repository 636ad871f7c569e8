// Work that one kernel leaves for the next, without the host learning whether there is any. A list is empty
// between runs: the kernel that does the work also clears it. As in src/ops/convolve/gpu/worklist.hpp.

// Why an item is wanted. Requests for one item combine: their reasons by `or`, and their levels by the
// maximum.
typedef struct {
  uint reasons;  // Never 0.
  uint trusted, faintest_probe;
} Request;

typedef struct {
  Request request;  // For item i.
  uint queued;      // The item at place i of the queue.
} WorklistEntry;

typedef struct {
  uint length, tickets;
  uint brightest;  // The largest level among the samples of the hard items.
  WorklistEntry entries[1];
} Worklist;

FUNCTION GLOBAL WorklistEntry* entry_at(GLOBAL Worklist* list, uint index) {
  return (GLOBAL WorklistEntry*)((GLOBAL uint*)list + 3) + index;
}

FUNCTION void enlist(GLOBAL Worklist* list, uint item, Request request) {
  GLOBAL Request* const known = &entry_at(list, item)->request;
  if (request.trusted != 0) {
    atomic_max(&known->trusted, request.trusted);
    atomic_max(&known->faintest_probe, request.faintest_probe);
  }
  if (atomic_or(&known->reasons, request.reasons) == 0)
    entry_at(list, atomic_add(&list->length, 1))->queued = item;
}

// One thread of each group calls this until the reasons are 0. Items from `end` on were left by a run that
// failed.
FUNCTION WorklistEntry claim(GLOBAL Worklist* list, uint end) {
  WorklistEntry claimed = {{0, 0, 0}, 0};
  const uint length = peek(&list->length);
  while (length > 0 && claimed.request.reasons == 0) {
    const uint ticket = atomic_add(&list->tickets, 1);
    if (ticket == length + group_count() - 1) {
      atomic_xchg(&list->length, 0);
      atomic_xchg(&list->tickets, 0);
      atomic_xchg(&list->brightest, 0);
    }
    if (ticket >= length) break;
    claimed.queued = entry_at(list, ticket)->queued;
    GLOBAL Request* const request = &entry_at(list, claimed.queued)->request;
    if (claimed.queued < end) claimed.request = *request;
    request->reasons = request->trusted = request->faintest_probe = 0;
  }
  return claimed;
}
