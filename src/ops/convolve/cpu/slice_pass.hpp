#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "ops/convolve/cpu/direct_sum.hpp"
#include "ops/convolve/cpu/line_sums.hpp"
#include "ops/convolve/cpu/lines.hpp"
#include "ops/convolve/cpu/reach.hpp"
#include "runtime/cpu/interruption.hpp"

namespace faltung::convolution::cpu {

/// A pass of a separable kernel along z or y, whose terms are whole slices: planes or rows. It serves one
/// thread.
template <class T>
class SlicePass {
 public:
  /// Slices have up to `pitch` elements, and a tile loads up to `slices` of them.
  SlicePass(std::int64_t taps, std::int64_t slices, std::int64_t pitch)
      : code_(line_code<T>(element_type_of<T>())),
        pitch_(pitch),
        held_(std::min(slices, taps + shared_rows - 1)),
        results_((shared_rows + 1) * pitch) {}

  [[nodiscard]] std::int64_t bytes() const {
    return results_.bytes() + (ring_ ? ring_->bytes() : 0) + (partial_ ? partial_->bytes() : 0);
  }

  struct Results {
    std::int64_t count = 0;
    std::int64_t width = 0;
    std::int64_t margin = 0;  ///< The elements before each that are free to use.
  };

  /// Calls `take(index, slice)` for each result in turn. `source(index)` gives a loaded slice.
  template <class Source, class Take>
  void run(const Line<T>& line, const Reach& reach, const Results& sizes, const Source& source,
           const Take& take) {
    const auto [outputs, width, margin] = sizes;
    const std::int64_t taps = std::ssize(line.taps);
    T* const filled = results_.data() + shared_rows * pitch_;
    if (reach.margins() > 0) std::fill_n(filled, width, line.fill);
    std::ranges::fill(held_, -1);
    runs_.clear();
    for (std::int64_t first = 0; first < outputs; first += shared_rows) {
      if (taps * width > long_step) Interruption::poll();
      const std::int64_t count = std::min(shared_rows, outputs - first);
      while (std::ssize(runs_) < first + count + taps - 1) {
        const std::int64_t index = reach[std::ssize(runs_)];
        runs_.push_back(index == Reach::fill ? filled : source(index));
      }
      sum(line, first, count, width, results_.data() + margin);
      for (std::int64_t row = 0; row < count; ++row)
        take(first + row, results_.data() + margin + row * pitch_);
    }
  }

  /// For a source whose slices must be copied. Calls `load(memory)` unless the ring has the slice.
  template <class Load>
  const T* hold(std::int64_t index, const Load& load) {
    if (!ring_) ring_.emplace(std::ssize(held_) * pitch_);
    const std::int64_t slot = index % std::ssize(held_);
    T* const memory = ring_->data() + slot * pitch_;
    if (held_[slot] != index) load(memory);
    held_[slot] = index;
    return memory;
  }

 private:
  static constexpr std::int64_t long_step = 1 << 15;

  void sum(const Line<T>& line, std::int64_t first, std::int64_t count, std::int64_t width, T* results) {
    const std::int64_t taps = std::ssize(line.taps);
    if (!line.is_box && count == shared_rows && taps >= shared_rows - 1 && taps <= longest_sum)
      return code_.sum_sliding({&runs_[first], line.taps.data(), taps, width}, results, pitch_);
    for (std::int64_t row = 0; row < count; ++row) {
      if (line.is_box) {
        sum_box(line, first + row, width, results + row * pitch_);
      } else {
        code_.sum({&runs_[first + row], line.taps.data(), taps, width}, results + row * pitch_);
      }
    }
  }

  /// Slices are cut into blocks as long as the box, so a window is the end of one block and the start of the
  /// next. Nothing is subtracted, and so no sample leaves a trace outside its windows.
  /// Running sums start anew after `longest_sum` terms.
  void sum_box(const Line<T>& line, std::int64_t output, std::int64_t width, T* result) {
    const std::int64_t taps = std::ssize(line.taps);
    if (!partial_) partial_.emplace(taps * pitch_);
    const auto partial = [&](std::int64_t index) { return partial_->data() + index * pitch_; };
    const auto add = [&](const T* slice, const T* before, T* to) {
      const std::array runs{slice, before};
      const std::array<T, 2> weights{line.taps.front(), 1};
      code_.sum({runs.data(), weights.data(), before == nullptr ? 1 : 2, width}, to);
    };
    const std::int64_t phase = output % taps;
    for (std::int64_t end = taps; phase == 0 && end > 0; --end)
      add(runs_[output + end - 1], end == taps || end % longest_sum == 0 ? nullptr : partial(end),
          partial(end - 1));
    // The starts of the next block take the places of the ends that have served.
    if (phase > 0)
      add(runs_[output + taps - 1], (phase - 1) % longest_sum == 0 ? nullptr : partial(phase - 2),
          partial(phase - 1));
    pieces_.assign(1, partial(phase));
    if (phase > 0) pieces_.push_back(partial(phase - 1));
    for (std::int64_t cut = longest_sum; cut < taps; cut += longest_sum) {
      if (cut != phase) pieces_.push_back(partial(cut < phase ? cut - 1 : cut));
    }
    ones_.resize(pieces_.size(), 1);
    code_.sum({pieces_.data(), ones_.data(), std::ssize(pieces_), width}, result);
  }

  LineCode<T> code_;
  std::int64_t pitch_;
  std::vector<std::int64_t> held_;  ///< The slice in each slot of the ring.
  std::vector<const T*> runs_;      ///< The slice at each position so far.
  Scratch<T> results_;              ///< Followed by a slice of the fill value.
  std::optional<Scratch<T>> ring_;
  std::optional<Scratch<T>> partial_;
  std::vector<const T*> pieces_;  ///< Of a box.
  std::vector<T> ones_;
};

}  // namespace faltung::convolution::cpu
