#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "exact/problem.hpp"
#include "plan/candidate.hpp"
#include "runtime/device.hpp"

namespace faltung::exact {

/// A built solver. It owns its tables and scratch memory, and serves one run at a time. Arrays are dense,
/// aligned to their elements, on its device, and apart from the output.
class Executor {
 public:
  virtual ~Executor() = default;

  /// Keeps what `run` needs of the second operand, which may change afterwards.
  virtual void hold(const Address& b, Stream stream) = 0;

  /// False if a sum does not fit int64; the output is then undefined. Waits only if the bound allows that.
  [[nodiscard]] virtual bool run(const Address& a, const Address& out, Stream stream) = 0;

  [[nodiscard]] virtual std::int64_t scratch_bytes() const = 0;
};

/// For an executor on the CPU.
[[nodiscard]] inline std::byte* bytes_at(const Address& address) {
  return static_cast<std::byte*>(address.base) + address.offset;
}

/// One method on one kind of device. Estimates are for one `hold` and one `run`.
struct Solver {
  std::string_view method;
  /// Why the solver cannot serve, as a clause. May be null.
  std::optional<std::string> (*objection)(const Problem&, const Device&);
  /// At least one, if there is no objection.
  std::vector<Recipe> (*recipes)(const Problem&, const Device&);
  std::unique_ptr<Executor> (*build)(const Problem&, const Parameters&, const Device&);
};

extern const Solver gmp_solver;
extern const Solver cpu_direct_solver;
extern const Solver cpu_ntt_solver;
extern const Solver cpu_galois_solver;
extern const Solver cpu_nussbaumer_solver;
extern const Solver gpu_direct_solver;
extern const Solver gpu_ntt_solver;
extern const Solver gpu_galois_solver;
extern const Solver gpu_nussbaumer_solver;

}  // namespace faltung::exact
