#pragma once

#include <optional>

#include "ops/convolve/gpu/spectral.hpp"
#include "runtime/capture.hpp"

namespace faltung::convolution::gpu {

/// When to make spectra that only hard data needs. Taps that serve one run may meet none, so that run makes
/// the spectra only if it must, and the next one makes them for good.
class RareSpectra {
 public:
  explicit RareSpectra(const Device& device) : device_(device) {}

  /// For new taps. Returns whether to make their spectra at once, as for a plan's first.
  [[nodiscard]] bool outdate(Stream stream) {
    const bool are_first = std::exchange(state_, State::put_off) == State::none;
    is_replayed_ = is_replayed_ || capture_id(device_, stream);
    return are_first && !is_replayed_;
  }

  void note_made() { state_ = State::made; }

  /// The run on the taps that must come before this use of the spectra, if any.
  [[nodiscard]] std::optional<Run> run_before_use(Run on_taps, Stream stream) {
    if (state_ == State::made) return std::nullopt;
    // A capture runs nothing, and a replay of new taps outdates the spectra without the host's knowledge.
    const bool is_for_good = state_ == State::due && !is_replayed_ && !capture_id(device_, stream);
    state_ = is_for_good ? State::made : State::due;
    if (!is_for_good) on_taps.holds_taps = Run::taps_if_needed;
    return on_taps;
  }

 private:
  enum class State { none, put_off, due, made };

  const Device& device_;
  State state_ = State::none;
  bool is_replayed_ = false;  ///< A graph has captured new taps.
};

}  // namespace faltung::convolution::gpu
