// Where a group gathers its tally and keeps its verdict: the last COURT_BYTES of its shared memory.
// Takes: COURT_BYTES.

typedef struct {
  Verdict verdict;
  Tally tally;
  uint fixed_squares;  // Integers add up to the same in any order.
  uint removed, has_reported;
  uint zero;  // Which the compiler cannot know.
  Criteria criteria;
} Court;

#define CLEARED_WORDS ((sizeof(Court) - sizeof(Criteria)) / 4)

FUNCTION SHARED Court* court_in(SHARED Real* shared) {
  return (SHARED Court*)((SHARED uchar*)shared + SHARED_BYTES - COURT_BYTES);
}

// Clears all but the criteria. A barrier must follow.
FUNCTION SHARED Court* open_court(SHARED Real* shared) {
  SHARED uint* const words = (SHARED uint*)court_in(shared);
  UNROLLED_FOR (uint first = 0; first < CLEARED_WORDS; first += THREADS) {
    if (first + thread_index() < CLEARED_WORDS) words[first + thread_index()] = 0;
  }
  return (SHARED Court*)words;
}

// The criteria come in two steps, a word from each thread, so that other loads hide the wait for them.
FUNCTION uint fetch_criteria(GLOBAL const Criteria* criteria) {
  return thread_index() < CRITERIA_WORDS ? ((GLOBAL const uint*)criteria)[thread_index()] : 0;
}

FUNCTION void keep_criteria(SHARED Court* court, uint word) {
  if (thread_index() < CRITERIA_WORDS) ((SHARED uint*)&court->criteria)[thread_index()] = word;
}

// `samples` bounds the total.
FUNCTION void add_squares(SHARED Court* court, float squares, float samples) {
  add_up(&court->fixed_squares, (uint)ceil(squares * (0x1p31f / samples)));
}

FUNCTION Tally tally_in(SHARED const Court* court, float samples) {
  Tally tally = court->tally;
  tally.squares = fmax((float)court->fixed_squares * (samples / 0x1p31f), 1.0f);
  return tally;
}
