#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/kernel_family.hpp"

namespace faltung {

/// What the choice of a device needs to know about a problem of any kind.
struct Job {
  std::string_view operand;  ///< What messages call the input.
  std::string_view device;   ///< As the options name it.
  std::int64_t expected_runs = 1;
  std::int64_t transfer_bytes = 0;  ///< To a GPU and back, in one run.
  /// Of one run on data that is already there. Nothing if the device cannot serve.
  std::function<std::optional<double>(const Device&)> seconds_on = {};
  double steps = 1;            ///< How often one run takes that time.
  double compile_seconds = 0;  ///< On a GPU, for each run.
  bool may_use_gpus = true;    ///< If not, an open choice loads no driver.
  KernelFamily family = {};    ///< Its kernels, besides those of a method.
  /// Runs the known-answer test of the method that a device would take, and says whether it passed. If not,
  /// `seconds_on` no longer counts that method.
  std::function<bool(const Device&)> passes_method_test = {};
};

struct DeviceChoice {
  const Device* device = nullptr;
  /// A line for each device that was weighed, if there was a choice.
  std::string reasoning;
};

class Accelerator;
using ListGpus = std::function<std::vector<const Accelerator*>()>;

/// For input on the host. If no device can serve, it is the first GPU, whose objection says more than the
/// CPU's, or without one the CPU. A GPU that fails a known-answer test is passed over.
[[nodiscard]] DeviceChoice fastest_device(const Job& job, const ListGpus& list_gpus);

/// The device that the job names, or else `home`, where its input lives, or for input on the host the
/// fastest. Refuses one whose driver fails the tests of conversion or of the job's family.
[[nodiscard]] DeviceChoice choose_device(const Job& job, const Device& home);

}  // namespace faltung
