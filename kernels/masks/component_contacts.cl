// Collects pairs of components, one of each operand, that lie within reach. A thread has a word of the first.

#include "masks/parts/run_words.cl"

#define PROBES 64

// Returns whether the word now holds the value.
FUNCTION bool claim(GLOBAL uint* word, uint value) {
  uint found = peek(word);
  if (found == 0) found = atomic_cmpxchg(word, 0, value);
  return found == 0 || found == value;
}

// A slot is two words, claimed in turn. The word after the last slot says that the table was too small.
FUNCTION void insert(GLOBAL uint* table, uint slots, uint own, uint other) {
  const uint hash = (uint)(((ulong)own * 0xd6e8feb86659fd93UL + other) * 0x9e3779b97f4a7c15UL >> 32);
  for (uint probe = 0; probe < PROBES; ++probe) {
    GLOBAL uint* const slot = table + 2 * (Index)((hash + probe) & (slots - 1));
    if (claim(slot, own) && claim(slot + 1, other)) return;
  }
  atomic_or(table + 2 * (Index)slots, 1U);
}

KERNEL faltung_masks_component_contacts(Grid grid, GLOBAL const Word* RESTRICT words,
                                        GLOBAL const Run* RESTRICT runs,
                                        GLOBAL const Word* RESTRICT other_words,
                                        GLOBAL const Run* RESTRICT other_runs,
                                        GLOBAL const RowReach* RESTRICT reach, uint rows, GLOBAL uint* table,
                                        uint slots) {
  const uint index = item_index();
  if (index >= grid.words) return;
  const Word word = words[index];
  const Place place = place_of(index, grid);
  for (uint bits = pieces_of(word); bits != 0; bits &= bits - 1) {
    const Piece piece = piece_at(word, lowest_bit(bits), place);
    const Run own = runs[piece.run];
    uint latest = 0;
    for (uint row = 0; row < rows; ++row) {
      const Range others = runs_near(other_words, grid, place, piece.x, reach[row]);
      for (uint run = others.begin; run < others.end; ++run) {
        const Run other = other_runs[run];
        if (other.kind != own.kind || other.parent == latest) continue;
        latest = other.parent;
        insert(table, slots, own.parent, latest);
      }
    }
  }
}
