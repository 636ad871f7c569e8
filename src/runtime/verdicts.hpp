#pragma once

// The verdicts behind runtime/kernel_family.hpp, for those who write a known-answer test or report on them.

#include <filesystem>

#include "faltung/error.hpp"
#include "runtime/kernel_family.hpp"

namespace faltung {

/// The message completes "the test ...", such as "gives 3 for element 7, where 4 is right".
struct WrongAnswer : Error {
  explicit WrongAnswer(const std::string& message) : Error(ErrorKind::device, message) {}
};

struct DriverVerdict {
  enum Outcome {
    passed,
    skipped,  ///< The device lacks something that the kernels need, so they may not run on it.
    wrong,
    failed,  ///< The driver reported an error. That may pass, so it is not stored.
  };

  Outcome outcome = passed;
  std::string reason = {};
};

/// Such as "convolve by tile-fft".
[[nodiscard]] std::string family_name(const KernelFamily& family);

/// Runs the test on any driver, and puts the verdict in the place of an earlier one.
[[nodiscard]] DriverVerdict test_afresh(const KernelFamily& family, const Device& device);

/// Makes the process look to the cache folder again. No test may be running.
void forget_verdicts();

/// Where the cache keeps what this version of faltung has found out about this device under this driver.
[[nodiscard]] std::optional<std::filesystem::path> driver_folder(const Device& device);

}  // namespace faltung
