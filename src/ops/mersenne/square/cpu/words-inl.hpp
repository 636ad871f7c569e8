// Between digits and weighted residues, with neighbouring rows in the lanes, so that each lane is a chain of
// carries. Highway includes this file once for each instruction set.

#if defined(FALTUNG_MERSENNE_CPU_WORDS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef FALTUNG_MERSENNE_CPU_WORDS_INL
#undef FALTUNG_MERSENNE_CPU_WORDS_INL
#else
#define FALTUNG_MERSENNE_CPU_WORDS_INL
#endif

#include "ops/mersenne/square/cpu/rows-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace faltung::mersenne::cpu::HWY_NAMESPACE {

using field::HWY_NAMESPACE::Longs;
using field::HWY_NAMESPACE::LongTag;
using SignedTag = hn::RebindToSigned<LongTag>;
using Signed = hn::Vec<SignedTag>;
using NarrowTag = hn::Rebind<std::uint32_t, LongTag>;

constexpr int row_lanes = hn::MaxLanes(LongTag());
static_assert(Grid::row_group % row_lanes == 0);

HWY_INLINE Signed all(std::int64_t value) { return hn::Set(SignedTag(), value); }
HWY_INLINE Longs as_bits(Signed x) { return hn::BitCast(LongTag(), x); }
HWY_INLINE Signed as_signed(Longs x) { return hn::BitCast(SignedTag(), x); }

/// x / 2^shift modulo 2^Bits - 1, below x + 2^Bits.
template <int Bits>
HWY_INLINE Longs rotated(Longs x, Signed shift) {
  return (x >> as_bits(shift)) + ((x << as_bits(all(Bits) - shift)) & as_bits(all(power_of_two(Bits) - 1)));
}

template <int Bits>
HWY_INLINE Longs folded(Longs x) {
  return hn::ShiftRight<Bits>(x) + (x & as_bits(all(power_of_two(Bits) - 1)));
}

/// The words of some rows in one column.
class Column {
 public:
  HWY_INLINE Column(const Tables& tables, std::int64_t row, std::int64_t column)
      : row_(row), column_(column) {
    const Signed sum = joined(tables.fractions);
    wraps_ = hn::VecFromMask(SignedTag(), sum > all(tables.grid.length - 1));
    fraction_ = sum - (wraps_ & all(tables.grid.length));
  }

  /// Of the weight 2^shift.
  template <int Bits>
  [[nodiscard]] HWY_INLINE Signed shift(const FieldTables& field) const {
    const Signed sum = joined(field.shifts) + wraps_;
    return sum - hn::IfThenElseZero(sum > all(Bits), all(Bits));
  }

  [[nodiscard]] HWY_INLINE Signed width(Signed narrow, Signed wide_words) const {
    return narrow - hn::VecFromMask(SignedTag(), fraction_ < wide_words);
  }

 private:
  [[nodiscard]] HWY_INLINE Signed joined(const WordTable& table) const {
    return hn::LoadU(SignedTag(), &table.of_row[row_]) + all(table.of_column[column_]);
  }

  std::int64_t row_;
  std::int64_t column_;
  Signed wraps_;  ///< -1 or 0.
  Signed fraction_;
};

template <bool HasM31>
HWY_NOINLINE void weigh(const Tables& tables, const std::int64_t* digits, std::int64_t strip, Spectra to) {
  const Grid grid = tables.grid;
  const Spectrum<LongLanes> longs(to.m61, grid);
  const Spectrum<WordLanes> words(to.m31, grid);
  for (std::int64_t row = 0; row < grid.rows; row += row_lanes) {
    for (std::int64_t first = strip * Grid::strip; first < (strip + 1) * Grid::strip; first += row_lanes) {
      const std::int64_t* const own = digits + grid.index_of(row, first);
      Longs m61[row_lanes];
      Longs m31[row_lanes];
      FALTUNG_UNROLL for (int k = 0; k < row_lanes; ++k) {
        const Column column(tables, row, first + k);
        const Signed digit = hn::Load(SignedTag(), own + k * Grid::row_group);
        m61[k] = folded<61>(
            rotated<61>(as_bits(digit + all(field::mersenne_61)), all(61) - column.shift<61>(tables.m61)));
        if (!HasM31) continue;
        // A multiple of the modulus above any digit, which has at most 40 bits.
        const Longs positive = as_bits(digit + all(field::mersenne_31 << 16));
        m31[k] = folded<31>(folded<31>(rotated<31>(positive, all(31) - column.shift<31>(tables.m31))));
      }
      transpose(m61);
      FALTUNG_UNROLL for (int k = 0; k < row_lanes; ++k)
          hn::Store(m61[k], LongTag(), longs.at(row + k, first));
      if (!HasM31) continue;
      transpose(m31);
      FALTUNG_UNROLL for (int k = 0; k < row_lanes; ++k)
          hn::Store(hn::TruncateTo(NarrowTag(), m31[k]), NarrowTag(), words.at(row + k, first));
    }
  }
}

/// The number from -2^60 to 2^60 that has this residue, which is below 2^63.
HWY_INLINE Signed centred(Longs residue) {
  return as_signed(folded<61>(residue + as_bits(all(power_of_two(60))))) - all(power_of_two(60));
}

/// Adds the sum with these residues to the carry, and takes a balanced digit off it.
template <bool HasM31>
HWY_INLINE Signed next_digit(Longs m61, Longs m31, Signed width, Signed& carry) {
  const Signed half = as_signed(as_bits(all(1)) << as_bits(width - all(1)));
  const Signed mask = half + half - all(1);
  if (!HasM31) {
    const Signed total = centred(m61) + half + carry;
    carry = total >> width;
    return (total & mask) - half;
  }
  // The sum is m31 + (2^31 - 1) high, and 2^31 + 1 is the inverse of 2^31 - 1.
  const Longs gap = m61 + as_bits(all(field::mersenne_61)) - m31;
  const Signed high = centred(folded<61>(gap) + rotated<61>(gap, all(30)));
  const Signed low = as_signed(m31) - high + half + carry;
  const Signed first = hn::Min(width, all(31));
  carry = (as_signed(as_bits(high) << as_bits(all(31) - first)) + (low >> first)) >> (width - first);
  return (as_signed(as_bits(low) + hn::ShiftLeft<31>(as_bits(high))) & mask) - half;
}

template <bool HasM31>
HWY_NOINLINE void carry_strip(const Tables& tables, Spectra from, std::int64_t strip, std::int64_t* carries,
                              std::int64_t* digits) {
  const Grid grid = tables.grid;
  const Spectrum<LongLanes> longs(from.m61, grid);
  const Spectrum<WordLanes> words(from.m31, grid);
  const Signed narrow = all(grid.exponent / grid.length);
  const Signed wide_words = all(grid.exponent % grid.length);
  for (std::int64_t row = 0; row < grid.rows; row += row_lanes) {
    Signed carry = hn::LoadU(SignedTag(), carries + row);
    for (std::int64_t first = strip * Grid::strip; first < (strip + 1) * Grid::strip; first += row_lanes) {
      Longs m61[row_lanes];
      Longs m31[row_lanes];
      FALTUNG_UNROLL for (int k = 0; k < row_lanes; ++k) {
        m61[k] = hn::Load(LongTag(), longs.at(row + k, first));
        m31[k] = HasM31 ? hn::PromoteTo(LongTag(), hn::Load(NarrowTag(), words.at(row + k, first))) : m61[k];
      }
      transpose(m61);
      transpose(m31);
      std::int64_t* const own = digits + grid.index_of(row, first);
      FALTUNG_UNROLL for (int k = 0; k < row_lanes; ++k) {
        const Column column(tables, row, first + k);
        m61[k] = rotated<61>(m61[k], column.shift<61>(tables.m61));
        if (HasM31) m31[k] = rotated<31>(m31[k], column.shift<31>(tables.m31));
        const Signed digit = next_digit<HasM31>(m61[k], m31[k], column.width(narrow, wide_words), carry);
        hn::Store(digit, SignedTag(), own + k * Grid::row_group);
      }
    }
    hn::StoreU(carry, SignedTag(), carries + row);
  }
}

}  // namespace faltung::mersenne::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
