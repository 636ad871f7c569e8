// Where a group gathers its tally and keeps its verdict: the last COURT_BYTES of its shared memory.
// Takes: COURT_BYTES.

typedef struct {
  Verdict verdict;
  Tally tally;
  uint fixed_squares;  // Integers add up to the same in any order.
  uint removed, has_reported;
  uint zero;  // Which the compiler cannot know.
} Court;

// A barrier must follow.
FUNCTION SHARED Court* open_court(SHARED Real* shared) {
  SHARED uint* const words = (SHARED uint*)shared + (SHARED_BYTES - COURT_BYTES) / 4;
  UNROLLED_FOR (int first = 0; first < COURT_BYTES / 4; first += THREADS) {
    if (first + thread_index() < COURT_BYTES / 4) words[first + thread_index()] = 0;
  }
  return (SHARED Court*)words;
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
