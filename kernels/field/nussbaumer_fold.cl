// Adds up the polynomials of an inverse transform into lines of half as many terms, and scales those.

#include "arith/signed_residue.cl"

typedef struct {
  Index target;  // In words.
  Index terms;
  int ring_bits, count_bits;
  int is_cyclic;
  uint factor;  // Times 2^32.
} Fold;

KERNEL faltung_field_nussbaumer_fold(GLOBAL const uint* RESTRICT source, GLOBAL uint* RESTRICT target,
                                     const Fold fold, const Field field) {
  const Index index = (Index)group_index() * THREADS + thread_index();
  if (index >= fold.terms) return;
  const uint ring = 1U << fold.ring_bits;
  const uint length = 1U << (fold.ring_bits + fold.count_bits - 1);
  const uint place = (uint)index & (length - 1);
  source += 2 * (index - place);

  uint sum;
  if (fold.is_cyclic) {
    // Each block overlaps the upper half of the one before.
    const uint own = 2 * place - (place & (ring / 2 - 1));
    sum = plus(source[own], source[(own - ring / 2) & (2 * length - 1)], field);
  } else {
    // Polynomial m + p stands for x^m = z times polynomial p.
    const uint term = place >> (fold.count_bits - 1);
    source += place << fold.ring_bits & (length - 1);
    sum = plus(source[term], negated_if(term == 0, source[length + ((term - 1) & (ring - 1))], field), field);
  }
  target[fold.target + index] = times(sum, fold.factor, field);
}
