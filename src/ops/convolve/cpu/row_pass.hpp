#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "ops/convolve/cpu/line_sums.hpp"
#include "ops/convolve/cpu/lines.hpp"
#include "runtime/cpu/scratch.hpp"

namespace faltung::convolution::cpu {

/// The pass of a separable kernel along x, whose terms are shifted views of one row. It serves one thread.
template <class T>
class RowPass {
 public:
  RowPass(const Problem& problem, std::int64_t pitch)
      : code_(line_code<T>(problem.output_type)),
        skips_zeros_(!may_be_non_finite(problem)),
        pitch_(pitch),
        groups_(suits_box(problem.kernel[x_axis]) ? most_levels * pitch : 1) {}

  [[nodiscard]] const LineCode<T>& code() const { return code_; }
  [[nodiscard]] std::int64_t bytes() const { return groups_.bytes(); }

  /// For the rows that follow, which yield `width` elements, and whose pixels have `channels`.
  void start(const Line<T>& line, std::int64_t channels, std::int64_t width) {
    channels_ = channels;
    width_ = width;
    length_ = std::ssize(line.taps);
    box_tap_ = line.taps.front();
    levels_ = 0;
    taps_.clear();
    places_.clear();
    if (line.is_box) return start_box();
    for (std::int64_t tap = 0; tap < length_; ++tap) {
      if (line.taps[tap] != 0 || !skips_zeros_) add_term(line.taps[tap], 0, tap);
    }
    if (taps_.empty()) add_term(0, 0, 0);
  }

  /// The terms of a row's results. They last until the next call.
  [[nodiscard]] Terms<T> terms_of(const T* row) {
    std::array<const T*, most_levels + 1> levels{row};
    for (std::int64_t level = 0, size = 1; level < levels_; ++level, size *= group) {
      std::array<const T*, group> runs{};
      for (std::int64_t index = 0; index < group; ++index)
        runs[index] = levels[level] + index * size * channels_;
      std::array<T, group> taps{};
      taps.fill(level == 0 ? box_tap_ : 1);
      T* const sums = groups_.data() + level * pitch_;
      code_.sum({runs.data(), taps.data(), group, width_ + (length_ - group * size) * channels_}, sums);
      levels[level + 1] = sums;
    }
    runs_.resize(places_.size());
    for (std::size_t term = 0; term < places_.size(); ++term)
      runs_[term] = levels[places_[term].level] + places_[term].offset;
    return {runs_.data(), taps_.data(), std::ssize(taps_), width_};
  }

 private:
  static constexpr std::int64_t group = 4;
  static constexpr std::int64_t most_levels = 4;

  struct Place {
    std::int64_t level = 0;
    std::int64_t offset = 0;
  };

  void add_term(T tap, std::int64_t level, std::int64_t pixel) {
    taps_.push_back(tap);
    places_.push_back({level, pixel * channels_});
  }

  /// A running sum along a row would not fill vectors. So each level sums four neighbours of the one below,
  /// and a box is a few sums from each level.
  void start_box() {
    std::int64_t size = 1;
    for (; levels_ < most_levels && length_ >= 2 * group * size; size *= group) ++levels_;
    for (std::int64_t level = levels_, pixel = 0; level >= 0; --level, size /= group) {
      for (; pixel + size <= length_; pixel += size) add_term(level == 0 ? box_tap_ : 1, level, pixel);
    }
  }

  LineCode<T> code_;
  bool skips_zeros_;
  std::int64_t pitch_;
  Scratch<T> groups_;
  std::int64_t channels_ = 1;
  std::int64_t width_ = 0;
  std::int64_t length_ = 0;
  std::int64_t levels_ = 0;
  T box_tap_ = 0;
  std::vector<T> taps_;
  std::vector<Place> places_;
  std::vector<const T*> runs_;
};

}  // namespace faltung::convolution::cpu
