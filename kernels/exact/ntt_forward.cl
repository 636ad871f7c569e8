// A pass of the forward transform down the columns of the lines. The first reads an operand instead of them.

#include "exact/parts/ntt_tile.cl"

#define TERMS_AT_ONCE LESSER(VALUES, 8)

// A term that is not negative and fits a word needs no more than Barrett's reductions.
FUNCTION void reduce_words(uint* words, int count, Source source, uint reciprocal, Prime prime) {
  const uint modulus = source.modulus, own = prime.modulus.field.modulus;
  if (reciprocal != 0) {
    UNROLLED_FOR (int i = 0; i < count; ++i)
      words[i] = reduced_once(words[i] - mul_hi(words[i], reciprocal) * modulus, modulus);
  }
  if (source.modulus != own) {
    UNROLLED_FOR (int i = 0; i < count; ++i) words[i] -= mul_hi(words[i], prime.reciprocal) * own;
  }
}

// Lines of int64 are the most common, and the quickest to address.
FUNCTION void read_run(ulong* bits, GLOBAL const uchar* terms, Source source, uint place, uint step) {
  if (source.is_line && source.term_bytes == 8) {
    GLOBAL const ulong* const longs = (GLOBAL const ulong*)(terms + source.offset);
    UNROLLED_FOR (int i = 0; i < TERMS_AT_ONCE; ++i, place += step)
      bits[i] = place < source.width ? longs[place] : 0;
  } else {
    UNROLLED_FOR (int i = 0; i < TERMS_AT_ONCE; ++i, place += step) bits[i] = read_term(terms, source, place);
  }
}

// The code for any term is long, so it takes turns, and leaves the residues in shared memory.
FUNCTION void read_terms(SHARED uint* own, GLOBAL const uchar* terms, Source source, uint reciprocal,
                         uint place, uint step, Prime prime) {
  const uint word_bits = min(8 * source.term_bytes - source.is_signed, 32U);
  PRIVATE_FOR (int first = 0; first < VALUES; first += TERMS_AT_ONCE) {
    ulong bits[TERMS_AT_ONCE], any_bits = 0;
    uint residues[TERMS_AT_ONCE];
    read_run(bits, terms, source, place + first * step, step);
    UNROLLED_FOR (int i = 0; i < TERMS_AT_ONCE; ++i) any_bits |= bits[i];
    if (any_bits >> word_bits == 0) {
      UNROLLED_FOR (int i = 0; i < TERMS_AT_ONCE; ++i) residues[i] = bits[i];
      reduce_words(residues, TERMS_AT_ONCE, source, reciprocal, prime);
    } else {
      UNROLLED_FOR (int i = 0; i < TERMS_AT_ONCE; ++i)
        residues[i] = narrow_residue(bits[i], source, prime.modulus);
    }
    UNROLLED_FOR (int i = 0; i < TERMS_AT_ONCE; ++i)
      own[slot_of((first + i) << lowest_held_bit(0))] = residues[i];
  }
}

// `reciprocal` is 2^32 over the source's modulus, or zero without one.
KERNEL faltung_exact_ntt_forward(GLOBAL uint* lines, Pass pass, GLOBAL const Factor* FIXED tables,
                                 GLOBAL const Prime* FIXED primes, uint is_first, GLOBAL const uchar* terms,
                                 Source source, uint reciprocal) {
  DECLARE_SHARED(uint, shared);
  admit_next_kernel();
  Tile tile = own_tile(pass, tables, primes);
  const uint place = first_place(tile, pass.pitch, 0), step = step_of(pass.pitch, 0);
  uint values[VALUES];
  await_earlier_kernel();
  if (!is_first) {
    load_values(values, lines + start_of_line(pass, tile), tile, pass.pitch, 0);
  } else if (source.is_line && source.term_bytes == 4 && !source.is_signed) {
    GLOBAL const uint* const words = (GLOBAL const uint*)(terms + source.offset);
    UNROLLED_FOR (int i = 0; i < VALUES; ++i)
      values[i] = place + i * step < source.width ? words[place + i * step] : 0;
    reduce_words(values, VALUES, source, reciprocal, primes[tile.channel]);
  } else {
    read_terms(own_slots(shared, tile, 0), terms, source, reciprocal, place, step, primes[tile.channel]);
    take_values(values, shared, tile, 0);
  }
  tile = own_tile(pass, tables, primes);
  forward_stages(values, shared, tile);
  store_values(values, lines + start_of_line(pass, tile), tile, pass.pitch, STAGES - 1);
}
