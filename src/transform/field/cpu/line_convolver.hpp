#pragma once

#include <memory>

#include "transform/field/cpu/columns.hpp"
#include "transform/field/cpu/rows.hpp"

namespace faltung::field {

/// Convolves lines of residues modulo one prime: negacyclically by the Galois transform if it is a Mersenne
/// prime, and else as the shape says. Several threads may use it at once.
class LineConvolver {
 public:
  LineConvolver(std::uint64_t prime, const LineShape& shape);

  /// The held line must be multiplied by this first.
  [[nodiscard]] std::uint64_t scale() const;
  void transform(void* held, int workers) const;
  /// Leaves values below twice the prime.
  void convolve(void* line, const void* held, int workers) const;
  [[nodiscard]] std::int64_t table_bytes() const { return rows_->table_bytes(); }

 private:
  void run(void* line, const void* held, int workers) const;

  std::unique_ptr<Rows> rows_;
  Columns forward_;
  Columns inverse_;
};

}  // namespace faltung::field
