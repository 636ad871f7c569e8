#pragma once

#include "ops/deconvolve/blur.hpp"
#include "ops/deconvolve/levels.hpp"
#include "ops/deconvolve/steps.hpp"

namespace faltung::deconvolution {

/// The iterations on windows of one shape. docs/internals/deconvolution.md states them.
class Estimator {
 public:
  /// Builds the convolutions, each with this thrift. The arrays wait for `allocate`.
  Estimator(const Request& request, const PsfStack& psfs, const Triple& window, const Device& device,
            const Thrift& thrift);
  void allocate();

  [[nodiscard]] static std::int64_t array_bytes(const Request& request, const PsfStack& psfs,
                                                const Triple& window);
  [[nodiscard]] std::int64_t scratch_bytes() const {
    return forward_.scratch_bytes() + back_.scratch_bytes();
  }

  void set_psf(const std::vector<double>& taps, Stream stream);

  /// Copies a window of samples, from the host or the device.
  void load(const ConstView& window, const Levels& levels, Stream stream);

  /// Goes to the first estimate. The samples on `held` carry no weight.
  void start(std::span<const Lattice> held, Stream stream);

  /// An iteration is these two. Between them, the ratio may be changed.
  void compare(Stream stream);
  void update(Stream stream);

  /// Copies a region of the window's estimate, to the host or the device. No iteration may follow.
  void store(const Region& region, const View& out, Stream stream);

  [[nodiscard]] const Device& device() const { return device_; }
  [[nodiscard]] const Triple& window() const { return window_; }
  [[nodiscard]] const Levels& levels() const { return levels_; }
  [[nodiscard]] const Arrays& arrays() const { return arrays_.value(); }
  [[nodiscard]] Steps& steps() const { return *steps_; }
  [[nodiscard]] const Blur& forward() const { return forward_; }
  [[nodiscard]] const Blur& back() const { return back_; }
  /// Of one iteration.
  [[nodiscard]] double estimated_seconds() const;

 private:
  [[nodiscard]] View new_array(ElementType type, const Triple& extents);
  void run_back(const convolution::Constants& constants, Stream stream);

  const Request& request_;
  const Device& device_;
  Triple window_;
  Triple extended_;
  Triple margin_;
  Blur forward_;
  Blur back_;
  std::unique_ptr<Steps> steps_;
  std::vector<Buffer> buffers_;
  std::optional<Arrays> arrays_;
  std::optional<View> smoothed_;  ///< Takes turns with the lookahead, under total variation.
  Levels levels_;
  std::int64_t iteration_ = 0;
};

}  // namespace faltung::deconvolution
