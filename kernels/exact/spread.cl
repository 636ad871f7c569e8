// Turns an operand into a line of residues for each modulus: term n of the line goes to row n modulo ODD and
// column n modulo the rows' length (the prime-factor order), and a DFT runs down each column. With
// `is_inverse`, it undoes both in place instead, up to a factor of ODD.
// Takes: ODD, REAL_TYPE.

#include "exact/parts/operand.cl"

typedef REAL_TYPE Part;

// A residue with its field, for Winograd's DFT.
typedef struct {
  Part part;
  Field field;
} Residue;

FUNCTION Residue in_field(Part part, Field field) {
  const Residue residue = {part, field};
  return residue;
}
FUNCTION Residue add(Residue a, Residue b) { return in_field(plus(a.part, b.part, a.field), a.field); }
FUNCTION Residue subtract(Residue a, Residue b) { return in_field(minus(a.part, b.part, a.field), a.field); }
FUNCTION Residue scaled(Residue a, Part factor) { return in_field(times(a.part, factor, a.field), a.field); }
FUNCTION Residue sine_scaled(Residue a, Part factor) { return scaled(a, factor); }
FUNCTION Residue reduced(Residue a) { return a; }

#define VALUE Residue
#define FACTOR Part
#include "thread/odd_dft.cl"

#define COLUMNS (ODD == 1 ? 4 : 1)

typedef struct {
  Modulus modulus;
  ulong factors[2][10];
} Channel;

FUNCTION Part residue_of(ulong bits, Source source, Modulus modulus) {
  return sizeof(Part) == 8 ? wide_residue(bits, source, modulus) : narrow_residue(bits, source, modulus);
}

// Moves x[i] to x[i + steps], round the end, by choices instead of an index that only memory would allow.
FUNCTION void rotate_by(Part* x, uint steps) {
  UNROLLED_FOR (int bit = 0; bit < 4; ++bit) {
    Part moved[ODD];
    UNROLLED_FOR (int i = 0; i < ODD; ++i) moved[(i + (1 << bit)) % ODD] = x[i];
    UNROLLED_FOR (int i = 0; i < ODD; ++i) x[i] = 1 << bit < ODD && (steps >> bit & 1) != 0 ? moved[i] : x[i];
  }
}

// The term of a column that is `rank` more than the column, modulo ODD. `row_inverse` is 1 / a row's length.
FUNCTION uint place_of(uint rank, uint column, uint row_bits, uint row_inverse) {
  return column + (rank * row_inverse % ODD << row_bits);
}

KERNEL faltung_exact_spread(GLOBAL const uchar* RESTRICT terms, Source source, GLOBAL Part* lines,
                            uint row_bits, uint row_inverse, GLOBAL const Channel* RESTRICT channels,
                            uint count, uint is_inverse) {
  GLOBAL const Channel* const channel = channels + group_index() % count;
  GLOBAL Part* const line = lines + ((Index)(group_index() % count * ODD) << row_bits);
  const uint first = group_index() / count * THREADS * COLUMNS + thread_index();
  Part factors[10];
  UNROLLED_FOR (int i = 0; i < 10; ++i) factors[i] = (Part)channel->factors[is_inverse][i];

  ulong bits[COLUMNS * ODD];
  UNROLLED_FOR (int i = 0; i < COLUMNS * ODD; ++i) {
    const uint column = first + i / ODD * THREADS;
    if (column >> row_bits != 0)
      bits[i] = 0;
    else if (ODD > 1 && is_inverse)
      bits[i] = line[((uint)(i % ODD) << row_bits) + column];
    else
      bits[i] = read_term(terms, source, place_of(i % ODD, column, row_bits, row_inverse));
  }
  UNROLLED_FOR (int i = 0; i < COLUMNS; ++i) {
    const uint column = first + i * THREADS;
    if (column >> row_bits != 0) continue;
    Part x[ODD];
    UNROLLED_FOR (int row = 0; row < ODD; ++row) {
      x[row] = ODD > 1 && is_inverse ? canonical((Part)bits[row], channel->modulus.field)
                                     : residue_of(bits[i * ODD + row], source, channel->modulus);
    }
    if (!is_inverse) rotate_by(x, column % ODD);
    Residue v[MOST_ODD];
    UNROLLED_FOR (int row = 0; row < ODD; ++row) v[row] = in_field(x[row], channel->modulus.field);
    odd_point_dft(v, factors, false);
    UNROLLED_FOR (int row = 0; row < ODD; ++row) x[row] = v[row].part;
    if (is_inverse) rotate_by(x, (ODD - column % ODD) % ODD);
    UNROLLED_FOR (int row = 0; row < ODD; ++row)
      line[place_of(row, column, row_bits, is_inverse ? row_inverse : 1)] = x[row];
  }
}
