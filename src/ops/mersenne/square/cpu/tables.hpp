#pragma once

// The N words are a grid of R rows, a power of two, and L columns. Transforms down the columns leave each row
// a polynomial modulo x^L - w^r. The words are real, so two columns ride as one, and only one of the rows r
// and -r is needed. A twist makes that row cyclic, and Good and Thomas's order then splits it into 1, 3, 7 or
// 9 parts with no twiddles between.

#include <cstdint>
#include <vector>

#include "transform/field/galois.hpp"
#include "transform/field/winograd.hpp"

namespace faltung::mersenne::cpu {

struct Grid {
  static constexpr std::int64_t strip = 16;     ///< Columns that are transformed and carried together.
  static constexpr std::int64_t row_group = 4;  ///< Rows whose digits are interleaved.
  static constexpr std::int64_t bundle = 8;     ///< Pairs of rows that one job takes.

  std::int64_t exponent = 0;
  std::int64_t length = 0;
  std::int64_t rows = 0;  ///< At least 16. A part is at least a strip.
  bool has_m31 = true;

  [[nodiscard]] std::int64_t columns() const { return length / rows; }
  [[nodiscard]] std::int64_t odd() const { return length / (length & -length); }
  [[nodiscard]] std::int64_t part() const { return columns() / odd(); }
  [[nodiscard]] std::int64_t strips() const { return columns() / strip; }
  [[nodiscard]] std::int64_t bundles() const { return ceil_div(rows / 2 + 1, bundle); }

  /// Columns of a spectrum and parts of a line are padded, or they would evict each other.
  [[nodiscard]] std::int64_t pitch() const { return rows + bundle; }
  [[nodiscard]] std::int64_t part_pitch() const { return part() + 1; }
  [[nodiscard]] std::int64_t line_points() const { return odd() * part_pitch(); }

  /// Where a register keeps a word's digit.
  [[nodiscard]] std::uint64_t index_of(std::uint64_t row, std::uint64_t column) const {
    return (column / strip * rows + row - row % row_group) * strip + column % strip * row_group +
           row % row_group;
  }
};

/// A number for each word that is, but for a modulus, one for its row plus one for its column.
struct WordTable {
  std::vector<std::int64_t> of_row;
  std::vector<std::int64_t> of_column;
};

/// Where the columns' transform leaves the rows r and -r.
struct RowPair {
  std::int64_t row = 0;
  std::int64_t mirror = 0;
};

struct RootParts {
  std::uint64_t real = 0;
  std::uint64_t imaginary = 0;
  std::uint64_t negated = 0;  ///< The imaginary part.
};

struct FieldTables {
  std::vector<RootParts> roots;         ///< w, w^2 and w^3 for each node, where w is its first child's root.
  std::vector<field::Gaussian> twists;  ///< For each pair of rows, an L-th root of w^r.
  field::WinogradFactors odd_forward{};
  field::WinogradFactors odd_inverse{};
  std::uint64_t scale = 0;  ///< Undoes the gain of all the transforms.
  /// A weight is 2^shift, halved if the word's two fractions pass N. Those of the columns start from 1.
  WordTable shifts;
};

struct Tables {
  explicit Tables(const Grid& grid);

  [[nodiscard]] std::int64_t width(std::int64_t row, std::int64_t column) const;
  [[nodiscard]] std::int64_t bytes() const;

  Grid grid;
  WordTable fractions;               ///< Word j starts at bit (p j + fraction) / N.
  std::vector<RowPair> pairs;        ///< The last is repeated to fill its bundle.
  std::vector<std::int64_t> places;  ///< Of the columns in a line.
  FieldTables m61;
  FieldTables m31;
};

/// The grid in each field.
struct Spectra {
  void* m61 = nullptr;
  void* m31 = nullptr;
};

}  // namespace faltung::mersenne::cpu
