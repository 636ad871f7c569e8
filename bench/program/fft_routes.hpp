#pragma once

/// The ways to transform an array that lies on a device, and the timing of one of them.

#include <string>
#include <string_view>
#include <vector>

#include "faltung/fft.hpp"

namespace faltung::bench {

enum class Route {
  native,
  cufft,         ///< On CUDA memory.
  cufft_shared,  ///< On a `cl_mem` that CUDA reaches too.
  cufft_staged,  ///< On an ordinary `cl_mem`, copied on the device.
  cufft_host,    ///< On an ordinary `cl_mem`, copied through the host.
};

/// In the order of `Route`.
inline const std::vector<std::string> route_names{"native", "cufft", "cufft-shared", "cufft-staged",
                                                  "cufft-host"};

/// Those for the memory of a device such as "cuda:0".
[[nodiscard]] std::vector<Route> routes_of(std::string_view device);

/// A batch of transforms of one size. It is real if `type` is.
struct FftWork {
  Shape size;
  std::int64_t batch = 1;
  ElementType type = ElementType::complex64;

  /// With the batch first, unless that is 1.
  [[nodiscard]] Shape shape() const;
  /// Of the forward transform.
  [[nodiscard]] FftOptions options() const;
};

/// Random samples on the host, with their spectrum from the CPU in float64.
struct FftData {
  explicit FftData(const FftWork& given);

  FftWork work;
  Array samples;
  Array spectrum;
};

struct FftFigures {
  double ms = 0;  ///< Of one transform.
  /// In the L2 norm, relative to the float64 spectrum and to the samples.
  double error = 0;
  double round_trip_error = 0;
  std::int64_t scratch_bytes = 0;
  std::string plan;
};

/// Times forward and inverse transforms in turn, which keeps the values bounded. Complex ones are in place.
[[nodiscard]] FftFigures time_route(const FftData& data, const DeviceInfo& device, Route route, Effort effort,
                                    double budget_ms);

}  // namespace faltung::bench
