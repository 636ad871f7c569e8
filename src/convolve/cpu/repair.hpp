#pragma once

#include <cstdint>
#include <vector>

#include "convolve/cpu/box_io.hpp"
#include "convolve/cpu/direct_sum.hpp"

namespace faltung::cpu {

/// Keeps exceptional samples out of one block's transform, and then rewrites the outputs that they reach.
class Repair {
 public:
  Repair(const Problem& problem, Taps taps, const Triple& block);

  /// Notes and zeroes the exceptional ones among `count` samples, which start at element `first` of the
  /// block.
  template <class T>
  void set_aside(T* samples, std::int64_t first, std::int64_t count);

  /// Corrects what the transform wrote to the block's `outputs`, and forgets the block.
  void rewrite(const Item& item, const Box& outputs);

  [[nodiscard]] std::int64_t bytes() const { return scratch_.bytes() + std::ssize(marks_); }

 private:
  void spread(std::size_t axis);
  void rewrite_rows(const Item& item, const Box& rows, const std::uint8_t* marks) const;

  Problem problem_;
  Triple block_;
  DirectSum<double> direct_;  ///< In float64, where huge samples neither overflow nor cancel badly.
  Scratch<double> scratch_;
  RowConverter to_output_;
  std::vector<std::uint8_t> marks_;
  bool has_marks_ = false;
};

}  // namespace faltung::cpu
