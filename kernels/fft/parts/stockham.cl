// An unscaled forward FFT of lines of any length with factors up to 13, in natural order, in up to five
// stages of registers with an exchange through shared memory between them. Only the first and the last stage
// meet memory, so each can arrange its threads to suit its side, and transposing costs nothing.
// Takes: DONE_*, EARLIER_PADDING_*, INPUT_ACROSS, LENGTH, OUTPUT_ACROSS, PADDING_*, RADIX_*, SPLIT_EXCHANGE.
// Takes: STAGES.

#define OF_STAGE(name) OF_PASS(JOIN(name, STAGE))
#define RADIX OF_STAGE(RADIX_)
#define DONE OF_STAGE(DONE_)
#define PADDING OF_STAGE(PADDING_)
#define EARLIER_PADDING OF_STAGE(EARLIER_PADDING_)
#define EVEN_PART (RADIX & -RADIX)
#define EVEN_BITS ((EVEN_PART > 1) + (EVEN_PART > 2) + (EVEN_PART > 4) + (EVEN_PART > 8) + (EVEN_PART > 16))
#define ODD_PART (RADIX / EVEN_PART)
#define STAGE_ACROSS (STAGE == STAGES - 1 ? OUTPUT_ACROSS : INPUT_ACROSS)
#define BUTTERFLIES (LENGTH / RADIX)
#define ROUNDS (STAGE < STAGES ? CEIL_DIV(BUTTERFLIES, LINE_THREADS) : 0)
#define HAS_BUTTERFLY(rank, round) ((rank) + (round)*LINE_THREADS < BUTTERFLIES)

// SPLIT_EXCHANGE passes the two parts in turn, which halves the shared memory for two more barriers.
FUNCTION SHARED Part* slot_at(SHARED Part* shared, uint slot) {
  return shared + slot * (SPLIT_EXCHANGE ? 1 : 2);
}

FUNCTION void write_slot(SHARED Part* slot, Element value, int part) {
  if (SPLIT_EXCHANGE)
    *slot = part == 0 ? value.x : value.y;
  else
    *(SHARED Element*)slot = value;
}

FUNCTION void read_slot(SHARED Part* slot, Element* value, int part) {
  if (!SPLIT_EXCHANGE)
    *value = *(SHARED Element*)slot;
  else if (part == 0)
    value->x = *slot;
  else
    value->y = *slot;
}

#define STAGE 0
#include "fft/parts/stockham_stage.cl"
#define STAGE 1
#include "fft/parts/stockham_stage.cl"
#define STAGE 2
#include "fft/parts/stockham_stage.cl"
#define STAGE 3
#include "fft/parts/stockham_stage.cl"
#define STAGE 4
#include "fft/parts/stockham_stage.cl"

// The global fence keeps stores behind the other threads' loads, for transforms in place.
#define PASS_ON(from, to, part)                  \
  if (from > 0 || part > 0) synchronize_group(); \
  OF_PASS(send_##from)(values, shared, part);    \
  synchronize_group_globally();                  \
  OF_PASS(receive_##to)(values, shared, part)

#define NEXT_STAGE(from, to)                \
  if (to < STAGES) {                        \
    PASS_ON(from, to, 0);                   \
    if (SPLIT_EXCHANGE) {                   \
      PASS_ON(from, to, 1);                 \
    }                                       \
    OF_PASS(transform_##to)(values, roots); \
  }

FUNCTION void stockham_fft(Element* values, SHARED Part* shared, Factors roots) {
  OF_PASS(transform_0)(values, roots);
  NEXT_STAGE(0, 1) NEXT_STAGE(1, 2) NEXT_STAGE(2, 3) NEXT_STAGE(3, 4)
}
