#pragma once

#include "ops/convolve/gpu/pieces.hpp"

namespace faltung::convolution::gpu {

/// Room for the `Criteria` of kernels/convolve/checks/criteria.cl.
constexpr std::int64_t criteria_bytes = 64;

/// What tiles are judged by under each kernel of a problem. The device derives it from the taps, as
/// `NoiseFloor` and `Probes` do on the host.
class Criteria {
 public:
  /// Hard tiles take the kernel in parts of `part` taps.
  Criteria(const Problem& problem, const Triple& part, const Accelerator& device);

  [[nodiscard]] static std::vector<ProgramSource> programs(const Problem& problem);

  void derive(const Buffer& taps, Stream stream);

  [[nodiscard]] const Buffer& of_kernels() const { return criteria_; }
  [[nodiscard]] const Buffer& of_parts() const { return floors_; }
  [[nodiscard]] std::int64_t scratch_bytes() const {
    return findings_.bytes + criteria_.bytes + floors_.bytes;
  }

 private:
  /// As in kernels/convolve/taps/survey.cl.
  struct ProbeReach {
    std::int32_t taps, length, spacing;
    std::array<std::int32_t, 2> low, high;
  };

  /// As in kernels/convolve/taps/criteria.cl.
  struct Bounds {
    float per_peak, per_rms_and_spread, trusted_per_floor, flush_tolerance, most_trust;
    std::uint32_t kernels, taps, parts, slices, interpolates;
  };

  [[nodiscard]] static Bounds bounds_of(const Problem& problem, const Pieces& parts);

  Pieces parts_;
  std::array<ProbeReach, 3> probes_{};
  Bounds bounds_;
  std::unique_ptr<Kernel> survey_;
  std::unique_ptr<Kernel> derive_;
  Buffer findings_;
  Buffer criteria_;
  Buffer floors_;
};

}  // namespace faltung::convolution::gpu
