// Puts each sum together from its residues, by Garner's form of the Chinese remainder theorem: as digits
// whose radices are the moduli, with 2^61 - 1 the lowest if it is one. Sums that may be negative are first
// raised by half of the moduli's product. src/ops/exact/gpu/combiner.cpp has the same structure.
// Takes: HAS_WIDE, MODULI, RESULT.

#include "arith/modular.cl"
#include "exact/parts/carries.cl"

#define MOST_MODULI 8

#define INTEGERS 0
#define RESIDUES 1
#define LIMBS 2
#define OWN_RESIDUES 3  // A run of the one line, whose modulus is the problem's.

#define OWN_AT_ONCE 4

#define NO_WRAP 0
#define NEGACYCLIC 2

typedef struct {
  Field fields[MOST_MODULI];
  // Digit i is its residue times entry [i][i], less earlier digits times [i][j] and the wide one's halves.
  uint weights[MOST_MODULI][MOST_MODULI];
  uint wide_weights[MOST_MODULI][2];
  ulong raised_by[3];
  // For residues: the digits' place values modulo the divisor, shifted like it, and what undoes the raising.
  ulong places[MOST_MODULI], lowering;
  ulong divisor;     // The problem's modulus, shifted up to the top bit.
  ulong reciprocal;  // (2^128 - 1) / divisor - 2^64
  uint shift;
  int moduli;
  uint has_wide, is_signed, wrap;
  uint start[3], output[3], full[3];
  uint count, line_length;
} Plan;

typedef struct {
  ulong wide;
  uint narrow[MOST_MODULI];
} Digits;

typedef struct {
  GLOBAL const uint* narrow;
  GLOBAL const ulong* wide;
} Lines;

// A GPU gains from constants, while a CPU would rather share the program. Then they are negative.
FUNCTION int moduli_of(const Plan* plan) { return MODULI >= 0 ? MODULI : plan->moduli; }
FUNCTION bool has_wide(const Plan* plan) { return HAS_WIDE >= 0 ? HAS_WIDE : plan->has_wide; }

FUNCTION void add_term(Digits* sums, Lines lines, const Plan* plan, uint place, bool is_negated) {
  Index index = place;
  if (has_wide(plan)) {
    sums->wide = is_negated ? minus(sums->wide, lines.wide[index], plan->fields[0])
                            : plus(sums->wide, lines.wide[index], plan->fields[0]);
  }
  UNROLLED_FOR (int i = 0; i < MOST_MODULI; ++i, index += plan->line_length) {
    if (i >= moduli_of(plan)) break;
    const Field field = plan->fields[i];
    const uint residue = canonical(lines.narrow[index], field);
    sums->narrow[i] =
        is_negated ? minus(sums->narrow[i], residue, field) : plus(sums->narrow[i], residue, field);
  }
}

FUNCTION void add_folded_terms(Digits* sums, Lines lines, const Plan* plan, uint index) {
  uint z = 0, y = 0, x = index;
  if (plan->output[0] * plan->output[1] > 1) {
    x = index % plan->output[2];
    y = index / plan->output[2] % plan->output[1];
    z = index / plan->output[2] / plan->output[1];
  }
  // A wrap adds the sums that lie one period further along any of the axes.
  ROLLED_FOR (uint axes = 0; axes < (plan->wrap == NO_WRAP ? 1 : 8); ++axes) {
    const uint full_z = plan->start[0] + z + (axes >> 2) * plan->output[0];
    const uint full_y = plan->start[1] + y + (axes >> 1 & 1) * plan->output[1];
    const uint full_x = plan->start[2] + x + (axes & 1) * plan->output[2];
    if (full_z >= plan->full[0] || full_y >= plan->full[1] || full_x >= plan->full[2]) continue;
    add_term(sums, lines, plan, (full_z * plan->full[1] + full_y) * plan->full[2] + full_x,
             plan->wrap == NEGACYCLIC && popcount(axes) % 2 == 1);
  }
}

FUNCTION void gather(Digits* sums, Lines lines, const Plan* plan, uint index) {
  const bool is_signed = RESULT != LIMBS && plan->is_signed;
  sums->wide = is_signed && has_wide(plan) ? M61 / 2 : 0;
  UNROLLED_FOR (int i = 0; i < MOST_MODULI; ++i)
    sums->narrow[i] = is_signed ? plan->fields[i].modulus / 2 : 0;
  if (RESULT == LIMBS || (plan->wrap == NO_WRAP && plan->full[0] * plan->full[1] == 1))
    add_term(sums, lines, plan, plan->start[2] + index, false);
  else
    add_folded_terms(sums, lines, plan, index);
}

FUNCTION void to_digits(Digits* digits, const Plan* plan) {
  digits->wide = canonical(digits->wide, plan->fields[0]);
  UNROLLED_FOR (int i = 0; i < MOST_MODULI; ++i) {
    if (i >= moduli_of(plan)) break;
    const Field field = plan->fields[i];
    uint digit = times(digits->narrow[i], plan->weights[i][i], field);
    if (has_wide(plan)) {
      digit = minus(digit, times((uint)digits->wide, plan->wide_weights[i][0], field), field);
      digit = minus(digit, times((uint)(digits->wide >> 32), plan->wide_weights[i][1], field), field);
    }
    UNROLLED_FOR (int j = 0; j < MOST_MODULI; ++j) {
      if (j < i) digit = minus(digit, times(digits->narrow[j], plan->weights[i][j], field), field);
    }
    digits->narrow[i] = digit;
  }
}

FUNCTION void add_product(ulong* high, ulong* low, ulong digit, ulong place) {
  *low += digit * place;
  *high += mul_hi(digit, place) + (*low < digit * place);
}

FUNCTION void append(ulong* words, ulong radix, ulong carry) {
  UNROLLED_FOR (int i = 0; i < 3; ++i) {
    const ulong low = words[i] * radix + carry;
    carry = mul_hi(words[i], radix) + (low < carry);
    words[i] = low;
  }
}

FUNCTION void find_digits(Digits* digits, Lines lines, const Plan* plan, uint index) {
  gather(digits, lines, plan, index);
  to_digits(digits, plan);
}

// In three words, and still raised.
FUNCTION void sum_at(ulong* words, Lines lines, const Plan* plan, uint index) {
  Digits digits;
  find_digits(&digits, lines, plan, index);
  words[0] = words[1] = words[2] = 0;
  UNROLLED_FOR (int i = MOST_MODULI - 1; i >= 0; --i) {
    if (i < moduli_of(plan)) append(words, plan->fields[i].modulus, digits.narrow[i]);
  }
  if (has_wide(plan)) append(words, M61, digits.wide);
}

// Sets the flag if the sum does not fit.
FUNCTION ulong integer_at(Lines lines, const Plan* plan, uint index, GLOBAL uint* flag) {
  ulong words[3];
  sum_at(words, lines, plan, index);
  const bool borrows = words[0] < plan->raised_by[0];
  words[0] -= plan->raised_by[0];
  words[2] -=
      plan->raised_by[2] + (words[1] < plan->raised_by[1] || (words[1] == plan->raised_by[1] && borrows));
  words[1] -= plan->raised_by[1] + borrows;
  const ulong sign = (ulong)((long)words[0] >> 63);
  if (words[1] != sign || words[2] != sign) atomic_or(flag, 1);
  return words[0];
}

FUNCTION ulong residue_at(Lines lines, const Plan* plan, uint index) {
  Digits digits;
  find_digits(&digits, lines, plan, index);
  ulong high = 0, low = plan->lowering;
  if (has_wide(plan)) add_product(&high, &low, digits.wide, 1UL << plan->shift);
  UNROLLED_FOR (int i = 0; i < MOST_MODULI; ++i) {
    if (i < moduli_of(plan)) add_product(&high, &low, digits.narrow[i], plan->places[i]);
  }
  return remainder_of(high, low, plan->divisor, plan->reciprocal) >> plan->shift;
}

FUNCTION void widen(GLOBAL const uint* line, const Plan* plan, GLOBAL ulong* out) {
  const uint first = group_index() * THREADS * OWN_AT_ONCE + thread_index();
  uint residues[OWN_AT_ONCE];
  UNROLLED_FOR (int i = 0; i < OWN_AT_ONCE; ++i)
    residues[i] = line[min(first + i * THREADS, plan->count - 1)];
  UNROLLED_FOR (int i = 0; i < OWN_AT_ONCE; ++i) {
    if (first + i * THREADS < plan->count) out[first + i * THREADS] = canonical(residues[i], plan->fields[0]);
  }
}

// A limb takes two sums, and what passes its 64 bits goes to the next. The group settles the carries among
// its own limbs, and leaves its state for exact/carry.cl.
FUNCTION void make_limbs(Lines lines, const Plan* plan, GLOBAL ulong* limbs, GLOBAL uchar* group_states,
                         SHARED ulong* excess) {
  SHARED uint* const states = (SHARED uint*)(excess + THREADS);
  const uint thread = thread_index(), index = group_index() * GROUP_LIMBS + thread - 1;
  const bool exists = index < plan->count;
  ulong lower[3], upper[3];
  sum_at(lower, lines, plan, exists ? 2 * index : 0);
  sum_at(upper, lines, plan, exists ? 2 * index + 1 : 0);
  const ulong limb = lower[0] + (upper[0] << 32);
  // In this order no funnel shift is formed, which Oclgrind cannot run.
  excess[thread] = exists ? (upper[0] >> 32) + lower[1] + (limb < upper[0] << 32) + (upper[1] << 32) : 0;
  synchronize_group();
  const ulong sum = limb + excess[max(thread, 1U) - 1];
  states[thread] = thread == 0 ? PASSES : sum < limb ? STARTS : sum == ~0UL ? PASSES : STOPS;
  synchronize_group();
  const uint below = joined_below(states, thread);
  if (exists && thread > 0) limbs[index] = sum + (below == STARTS);
  if (thread == THREADS - 1) group_states[group_index()] = joined(below, states[thread]);
}

// `flags` are the states of the groups of limbs, or for integers a word that tells of overflow.
KERNEL faltung_exact_combine(GLOBAL const uint* narrow, GLOBAL const ulong* wide, Plan plan,
                             GLOBAL ulong* RESTRICT out, Index offset, GLOBAL uint* RESTRICT flags) {
  DECLARE_SHARED(ulong, shared);
  const Lines lines = {narrow, wide};
  const uint index = group_index() * THREADS + thread_index();
  admit_next_kernel();
  await_earlier_kernel();
  if (RESULT == OWN_RESIDUES) {
    widen(narrow + plan.start[2], &plan, out + offset);
  } else if (RESULT == LIMBS) {
    make_limbs(lines, &plan, out + offset, (GLOBAL uchar*)flags, shared);
  } else if (index < plan.count) {
    out[offset + index] =
        RESULT == RESIDUES ? residue_at(lines, &plan, index) : integer_at(lines, &plan, index, flags);
  }
}
