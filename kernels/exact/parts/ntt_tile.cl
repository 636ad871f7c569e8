// LEVELS levels of a number-theoretic transform, down a tile of 2^LEVELS points of WIDTH residues each. A
// thread holds one residue of VALUES points, so the levels go in stages of REGISTER_BITS with exchanges
// between.
//
// Each level splits a block, a polynomial modulo x^2n - t^2, into its remainders modulo x^n - t and x^n + t.
// Block b has the same t = T[b] at every level: the product of the roots of order 2^(j + 2) for the bits j of
// b. So no twiddles stand between passes, and the order is never sorted. Block 0 is modulo x^n - 1, and block
// 1 modulo x^n + 1.
//
// Residues stay below twice a bound on the way forward, and below it on the way back (Harvey's butterflies).
// The bound is the prime, or with IS_LAZY twice the prime, which leaves one reduction in each butterfly.
// Takes: IS_LAZY, LEVELS, REGISTER_BITS, WIDTH.

#include "dialect/private_loops.cl"
#include "exact/parts/operand.cl"

#define VALUES (1 << REGISTER_BITS)
#define STAGES CEIL_DIV(LEVELS, REGISTER_BITS)

// Shoup's form of a factor t, whose quotient is t 2^32 / p rounded down.
typedef struct __attribute__((aligned(8))) {
  uint value, quotient;
} Factor;

typedef struct {
  Modulus modulus;
  uint reciprocal;  // 2^32 over the prime.
  uint bound;       // Apart from the prime, it saves an instruction in each butterfly.
  Factor scale;     // It undoes the gain of the inverse transform, and carries 2^32.
} Prime;

// The lines, one for each prime, and a pass along them.
typedef struct {
  Index offset;
  uint lines, line_length, table_length;
  uint first_block;
  uint pitch;  // Between the points of a tile.
  uint unused;
} Pass;

// What a group works on.
typedef struct {
  GLOBAL const Factor* roots;  // T, and `table_length` further the inverses.
  uint prime, bound, block;
  uint thread;
  uint channel, place;  // Of the tile's first residue.
} Tile;

// Neighbouring groups take the same tile of each line, so that they share what they read of an operand.
// Finding it again is cheaper than the registers that would keep all that follows from it.
FUNCTION Tile own_tile(Pass pass, GLOBAL const Factor* tables, GLOBAL const Prime* primes) {
  const uint group = held_back(group_index()), index = group / pass.lines, across = pass.pitch / WIDTH;
  Tile tile;
  tile.channel = group % pass.lines;
  tile.thread = held_back(thread_index()) % THREADS;
  tile.roots = tables + (Index)(2 * tile.channel) * pass.table_length;
  tile.prime = primes[tile.channel].modulus.field.modulus;
  tile.bound = primes[tile.channel].bound;
  tile.block = pass.first_block + index / across;
  tile.place = (index / across << LEVELS) * pass.pitch + index % across * WIDTH;
  return tile;
}

FUNCTION Index start_of_line(Pass pass, Tile tile) {
  return pass.offset + (Index)tile.channel * pass.line_length;
}

// Below twice the prime, for any value.
FUNCTION uint shoup_product(uint value, Factor factor, uint prime) {
  return value * factor.value + mul_hi(value, factor.quotient) * -prime;
}

FUNCTION uint bounded_product(uint value, Factor factor, uint prime) {
  const uint product = shoup_product(value, factor, prime);
  return IS_LAZY ? product : reduced_once(product, prime);
}

FUNCTION void butterfly(uint* a, uint* b, Factor root, Tile tile, bool is_inverse) {
  const uint prime = tile.prime, bound = tile.bound;
  if (is_inverse) {
    const uint difference = *a - *b + bound;
    *a = reduced_once(*a + *b, bound);
    *b = bounded_product(difference, root, prime);
  } else {
    const uint own = reduced_once(*a, bound), product = bounded_product(*b, root, prime);
    *a = own + product;
    *b = own - product + bound;
  }
}

FUNCTION int lowest_held_bit(int stage) { return GREATER(LEVELS - (stage + 1) * REGISTER_BITS, 0); }

// The point of a thread's first value. Its others follow 2^lowest_held_bit apart.
FUNCTION uint first_point(Tile tile, int stage) {
  const int low = lowest_held_bit(stage);
  const uint rank = tile.thread / WIDTH;
  return rank >> low << (low + REGISTER_BITS) | (rank & ((1U << low) - 1));
}

// One load brings two roots.
FUNCTION Factor root_of(GLOBAL const Factor* roots, int index, int count) {
  if (count == 1) return *roots;
  const QUAD_OF(uint) both = ((GLOBAL const QUAD_OF(uint)*)roots)[index / 2];
  const Factor root = {index % 2 == 0 ? both.x : both.z, index % 2 == 0 ? both.y : both.w};
  return root;
}

FUNCTION void run_level(uint* values, int bit, Tile tile, uint block, bool is_inverse) {
  const int count = VALUES / 2 >> bit;
  GLOBAL const Factor* const own = tile.roots + block * count;
  UNROLLED_FOR (int pair = 0; pair < VALUES / 2; ++pair) {
    uint* const a = values + pair + (pair >> bit << bit);
    butterfly(a, a + (1 << bit), root_of(own, pair >> bit, count), tile, is_inverse);
  }
}

FUNCTION void run_stage(uint* values, int stage, Tile tile, bool is_inverse) {
  const int top = lowest_held_bit(stage) + REGISTER_BITS;
  const int levels = LESSER(LEVELS - stage * REGISTER_BITS, REGISTER_BITS);
  const uint block = tile.block << (LEVELS - top) | (stage == 0 ? 0 : first_point(tile, stage) >> top);
  UNROLLED_FOR (int done = 0; done < REGISTER_BITS; ++done) {
    if (done < levels) run_level(values, is_inverse ? done : levels - 1 - done, tile, block, is_inverse);
  }
}

// One point of padding after each VALUES avoids bank conflicts in every stage.
FUNCTION uint slot_of(uint point) { return (point + (point >> REGISTER_BITS)) * WIDTH; }

// No other thread touches these from the exchange that begins the stage to the one that ends it.
FUNCTION SHARED uint* own_slots(SHARED uint* shared, Tile tile, int stage) {
  return shared + slot_of(first_point(tile, stage)) + tile.thread % WIDTH;
}

FUNCTION void share_values(const uint* values, SHARED uint* shared, Tile tile, int stage) {
  SHARED uint* const own = own_slots(shared, tile, stage);
  UNROLLED_FOR (int i = 0; i < VALUES; ++i) own[slot_of(i << lowest_held_bit(stage))] = values[i];
}

FUNCTION void take_values(uint* values, SHARED uint* shared, Tile tile, int stage) {
  SHARED const uint* const own = own_slots(shared, tile, stage);
  UNROLLED_FOR (int i = 0; i < VALUES; ++i) values[i] = own[slot_of(i << lowest_held_bit(stage))];
}

// The barrier is global too, since no store to the tile may pass another thread's load.
FUNCTION void exchange(uint* values, SHARED uint* shared, Tile tile, int from, int to) {
  share_values(values, shared, tile, from);
  synchronize_group_globally();
  take_values(values, shared, tile, to);
}

// There are at most three stages.
FUNCTION void forward_stages(uint* values, SHARED uint* shared, Tile tile) {
  run_stage(values, 0, tile, false);
  if (STAGES > 1) exchange(values, shared, tile, 0, 1);
  if (STAGES > 1) run_stage(values, 1, tile, false);
  if (STAGES > 2) exchange(values, shared, tile, 1, 2);
  if (STAGES > 2) run_stage(values, 2, tile, false);
}

FUNCTION void inverse_stages(uint* values, SHARED uint* shared, Tile tile, Pass pass) {
  tile.roots += pass.table_length;
  if (STAGES > 2) run_stage(values, 2, tile, true);
  if (STAGES > 2) exchange(values, shared, tile, 2, 1);
  if (STAGES > 1) run_stage(values, 1, tile, true);
  if (STAGES > 1) exchange(values, shared, tile, 1, 0);
  run_stage(values, 0, tile, true);
}

// Where a thread's first value lies in its line, and how far apart its values do.
FUNCTION uint first_place(Tile tile, uint pitch, int stage) {
  return tile.place + first_point(tile, stage) * pitch + tile.thread % WIDTH;
}
FUNCTION uint step_of(uint pitch, int stage) { return pitch << lowest_held_bit(stage); }

FUNCTION void load_values(uint* values, GLOBAL const uint* line, Tile tile, uint pitch, int stage) {
  line += first_place(tile, pitch, stage);
  UNROLLED_FOR (int i = 0; i < VALUES; ++i, line += step_of(pitch, stage)) values[i] = *line;
}

FUNCTION void store_values(const uint* values, GLOBAL uint* line, Tile tile, uint pitch, int stage) {
  line += first_place(tile, pitch, stage);
  UNROLLED_FOR (int i = 0; i < VALUES; ++i, line += step_of(pitch, stage)) *line = values[i];
}
