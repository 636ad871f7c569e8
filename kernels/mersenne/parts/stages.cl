// How a tile's LEVELS levels fall into stages of three, and where its points lie in shared memory. The first
// stage takes what is left over. Below the levels, a position has LOW_BITS more bits.
// Takes: LEVELS, LOW_BITS.

#define STAGES CEIL_DIV(LEVELS, 3)

FUNCTION int stage_bits(int stage) { return stage == 0 ? LEVELS - 3 * (STAGES - 1) : 3; }
FUNCTION int bits_before(int stage) { return stage > 0 ? LEVELS - 3 * (STAGES - stage) : 0; }
FUNCTION int stride_bits(int stage) { return LOW_BITS + LEVELS - bits_before(stage) - stage_bits(stage); }

FUNCTION int first_position(int butterfly, int stage) {
  const int low = stride_bits(stage);
  return (butterfly >> low << (low + stage_bits(stage))) | (butterfly & ((1 << low) - 1));
}

FUNCTION int block_of(int butterfly, int stage) {
  return butterfly >> stride_bits(stage) & ((1 << bits_before(stage)) - 1);
}

// An XOR swizzle, which spreads the strides 1, 2, 4 and 8 over the banks without padding.
FUNCTION int swizzled(int position) { return position ^ (position >> 3 & 15); }

// The same for a position and an offset without common bits, in a form that leaves a constant for each
// offset.
FUNCTION int swizzled(int position, int offset) {
  return (swizzled(position) ^ (swizzled(offset) & 15)) + (offset & ~15);
}

// Hexadecimal digit j is j with its three bits reversed.
FUNCTION int reversed_bits(int value, int bits) { return (0x73516240 >> 4 * value & 7) >> (3 - bits); }

// All threads take the same number of rounds, because PoCL 3.1 miscompiles nested loops otherwise.
#define FOR_BATCHES(first, count, batch) \
  ROLLED_FOR (int done = 0, first = thread; done < (count); done += (batch)*THREADS, first += (batch)*THREADS)
#define FOR_EACH(index, count) FOR_BATCHES(index, count, 1) if ((count) % THREADS == 0 || index < (count))

#define DECLARE_TILES(points)      \
  DECLARE_SHARED(Wide, wide_tile); \
  SHARED Narrow* const narrow_tile = (SHARED Narrow*)(wide_tile + (points))
