// A pass of the forward transform down the columns of the lines. The first reads an operand instead of them.

#include "exact/parts/ntt_tile.cl"

#define TERMS_AT_ONCE LESSER(VALUES, 8)

// Lines of uint32, as digits and most residues are, need no more than Barrett's reductions.
FUNCTION void read_words(uint* values, GLOBAL const uchar* terms, Source source, uint reciprocal, uint place,
                         uint step, Prime prime) {
  GLOBAL const uint* const words = (GLOBAL const uint*)(terms + source.offset);
  UNROLLED_FOR (int i = 0; i < VALUES; ++i, place += step)
    values[i] = place < source.width ? words[place] : 0;
  const uint modulus = source.modulus;
  if (reciprocal != 0) {
    UNROLLED_FOR (int i = 0; i < VALUES; ++i)
      values[i] = reduced_once(values[i] - mul_hi(values[i], reciprocal) * modulus, modulus);
  }
  if (source.modulus == prime.modulus.field.modulus) return;
  UNROLLED_FOR (int i = 0; i < VALUES; ++i)
    values[i] -= mul_hi(values[i], prime.reciprocal) * prime.modulus.field.modulus;
}

// The code for any term is long, so it takes turns, and leaves the residues in shared memory.
FUNCTION void read_terms(SHARED uint* own, GLOBAL const uchar* terms, Source source, uint place, uint step,
                         Modulus modulus) {
  PRIVATE_FOR (int first = 0; first < VALUES; first += TERMS_AT_ONCE) {
    ulong bits[TERMS_AT_ONCE];
    UNROLLED_FOR (int i = 0; i < TERMS_AT_ONCE; ++i, place += step) bits[i] = read_term(terms, source, place);
    UNROLLED_FOR (int i = 0; i < TERMS_AT_ONCE; ++i)
      own[slot_of((first + i) << lowest_held_bit(0))] = narrow_residue(bits[i], source, modulus);
  }
}

// `reciprocal` is 2^32 over the source's modulus, or zero without one.
KERNEL faltung_exact_ntt_forward(GLOBAL uint* lines, Pass pass, GLOBAL const Factor* RESTRICT tables,
                                 GLOBAL const Prime* RESTRICT primes, uint is_first,
                                 GLOBAL const uchar* terms, Source source, uint reciprocal) {
  DECLARE_SHARED(uint, shared);
  admit_next_kernel();
  const Tile tile = own_tile(pass, tables, primes);
  GLOBAL uint* const line = lines + start_of_line(pass, tile);
  const uint place = first_place(tile, pass.pitch, 0), step = step_of(pass.pitch, 0);
  uint values[VALUES];
  await_earlier_kernel();
  if (!is_first) {
    load_values(values, line, tile, pass.pitch, 0);
  } else if (source.is_line && source.term_bytes == 4 && !source.is_signed) {
    read_words(values, terms, source, reciprocal, place, step, primes[tile.channel]);
  } else {
    read_terms(own_slots(shared, 0), terms, source, place, step, primes[tile.channel].modulus);
    take_values(values, shared, 0);
  }
  forward_stages(values, shared, tile);
  store_values(values, line, tile, pass.pitch, STAGES - 1);
}
