#pragma once

/// A call for each kind of plan and each method, behind one signature.

#include <gtest/gtest.h>

#include <functional>
#include <string>
#include <vector>

#include "faltung/array.hpp"
#include "support/environment.hpp"

namespace faltung::test {

struct Setting {
  std::string device;
  std::string home = "cpu";  ///< Where the operands lie.
  /// Large problems want all the shared memory and threads that a device allows.
  bool is_large = false;
};

/// Runs a plan, and returns its result on the host.
using Runner = std::function<Array()>;

struct Job {
  enum Need { nothing, kernels, float64_kernels, host_operands };

  std::string name;
  std::function<Runner(const Setting&)> plan;
  Need need = nothing;

  [[nodiscard]] bool can_run(const Setting& setting) const;

  /// From the CPU, which other suites hold to the oracles.
  [[nodiscard]] Array expected(bool is_large = false) const;
};

[[nodiscard]] const std::vector<Job>& jobs();

/// Integers must be equal, and other values within the rounding of float32.
[[nodiscard]] testing::AssertionResult agree(const ConstView& actual, const ConstView& expected);

/// An empty cache folder, and a device that has no program in memory either.
class ColdCache : public PrivateCache {
 public:
  explicit ColdCache(std::string device);
  ColdCache(const ColdCache&) = delete;
  ColdCache& operator=(const ColdCache&) = delete;
  ~ColdCache() { forget_programs(); }

  /// As a new process would.
  void forget_programs() const;

 private:
  std::string device_;
};

}  // namespace faltung::test
