// Work that one kernel leaves for the next, without the host learning whether there is any. A list is empty between
// runs: the kernel that does the work also clears it. As in src/convolve/gpu/worklist.hpp.

typedef struct {
  uint reasons;  // Why item i is wanted, or 0.
  uint trust;    // The bits of the largest float that came with a reason.
  uint queued;   // The item at place i of the queue.
} WorklistEntry;

typedef struct {
  uint length, tickets;
  WorklistEntry entries[1];
} Worklist;

FUNCTION GLOBAL WorklistEntry* entry_at(GLOBAL Worklist* list, uint index) {
  return (GLOBAL WorklistEntry*)((GLOBAL uint*)list + 2) + index;
}

FUNCTION void enlist(GLOBAL Worklist* list, uint item, uint reasons, uint trust) {
  if (trust != 0) atomic_max(&entry_at(list, item)->trust, trust);
  if (atomic_or(&entry_at(list, item)->reasons, reasons) == 0) entry_at(list, atomic_add(&list->length, 1))->queued = item;
}

// One thread of each group calls this until the reasons are 0. Items from `end` on were left by a run that failed.
FUNCTION WorklistEntry claim(GLOBAL Worklist* list, uint end) {
  WorklistEntry claimed = {0, 0, 0};
  const uint length = peek(&list->length);
  while (length > 0 && claimed.reasons == 0) {
    const uint ticket = atomic_add(&list->tickets, 1);
    if (ticket == length + group_count() - 1) {
      atomic_xchg(&list->length, 0);
      atomic_xchg(&list->tickets, 0);
    }
    if (ticket >= length) break;
    claimed.queued = entry_at(list, ticket)->queued;
    GLOBAL WorklistEntry* const entry = entry_at(list, claimed.queued);
    claimed.reasons = claimed.queued < end ? entry->reasons : 0;
    claimed.trust = entry->trust;
    entry->reasons = entry->trust = 0;
  }
  return claimed;
}
