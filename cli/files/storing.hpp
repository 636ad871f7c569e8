#pragma once

/// From computed values to the numbers that an output stores, with nothing lost in silence.

#include "core/slabs.hpp"
#include "faltung/convert.hpp"
#include "files/operation.hpp"

namespace faltung::cli {

/// Gives a result that has its type the `nodata` that will mark its gaps: NaN in floats, and in integers the
/// input's number, or the end of their range if that does not fit.
void settle_nodata(io::ImageHeader& result, const Job& job);

struct StoringOptions {
  ConvertOptions conversion = {};     ///< Its `dtype` is the one that the user gave, if any.
  std::optional<double> nodata = {};  ///< Marks gaps among the values, as NaN does.
  bool may_clip = false;              ///< Even in a type that the user did not ask for.
};

class Storing {
 public:
  Storing(const Job& job, const io::ImageHeader& result, StoringOptions options, Write write);

  /// Whether `operator()` has more to do than to round and saturate values of this type.
  [[nodiscard]] bool looks_at(ElementType values) const;

  /// Takes the box of the result that begins at `start`. Boxes come in C order.
  void operator()(const Shape& start, const ConstView& values) const;

 private:
  [[nodiscard]] Array stored(const Box& box, const ConstView& values) const;
  [[nodiscard]] bool guards_range() const;
  void refuse_clipping(const ConstView& values, const std::vector<std::uint8_t>& exempt) const;
  void report_unmarked_gaps() const;
  void store_alpha(const ConstView& values, const View& numbers) const;

  const Job& job_;
  const io::ImageHeader& result_;
  StoringOptions options_;
  Write write_;
};

}  // namespace faltung::cli
