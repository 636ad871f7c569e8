#include "ops/exact/gpu/residue_executor.hpp"

#include "ops/exact/gpu/combiner.hpp"

namespace faltung::exact::gpu {
namespace {

std::vector<std::uint64_t> moduli_of(const std::vector<Channels>& channels) {
  std::vector<std::uint64_t> moduli;
  for (const Channels& each : channels) moduli.insert(moduli.end(), each.moduli.begin(), each.moduli.end());
  return moduli;
}

/// Those of 2^61 - 1 and those of the other moduli.
struct Lines {
  Buffer wide;
  Buffer narrow;
};

class ResidueExecutor final : public Executor {
 public:
  ResidueExecutor(const Problem& problem, std::int64_t line_length, std::vector<Channels> channels,
                  const Accelerator& device)
      : line_bytes_(4 * line_length),
        channels_(std::move(channels)),
        combiner_(problem, line_length, moduli_of(channels_), device) {
    const std::vector<std::uint64_t> moduli = moduli_of(channels_);
    const bool has_wide = moduli.front() == field::mersenne_61;
    const std::int64_t narrow = std::ssize(moduli) - (has_wide ? 1 : 0);
    for (Lines* lines : {&a_, &b_}) {
      if (has_wide) lines->wide = device.allocate(2 * line_bytes_);
      if (narrow > 0) lines->narrow = device.allocate(narrow * line_bytes_);
    }
  }

  void hold(const Address& b, Stream stream) override {
    for_each_convolver([&](LineConvolver& convolver, const Address&, const Address& lines) {
      convolver.hold(b, lines, stream);
    });
  }

  bool run(const Address& a, const Address& out, Stream stream) override {
    for_each_convolver([&](LineConvolver& convolver, const Address& first, const Address& second) {
      convolver.convolve(a, first, second, stream);
    });
    return combiner_.run(a_.narrow, a_.wide, out, stream);
  }

  [[nodiscard]] std::int64_t scratch_bytes() const override {
    std::int64_t bytes = combiner_.scratch_bytes() + 2 * (a_.wide.bytes + a_.narrow.bytes);
    for (const Channels& each : channels_) bytes += each.convolver->scratch_bytes();
    return bytes;
  }

 private:
  /// With its lines of both operands.
  template <class Visit>
  void for_each_convolver(const Visit& visit) const {
    std::int64_t offset = 0;
    for (const Channels& each : channels_) {
      if (each.moduli.front() == field::mersenne_61) {
        visit(*each.convolver, a_.wide.address, b_.wide.address);
      } else {
        visit(*each.convolver, advanced(a_.narrow.address, offset), advanced(b_.narrow.address, offset));
        offset += std::ssize(each.moduli) * line_bytes_;
      }
    }
  }

  std::int64_t line_bytes_;
  std::vector<Channels> channels_;
  Combiner combiner_;
  Lines a_;
  Lines b_;
};

}  // namespace

std::unique_ptr<Executor> make_residue_executor(const Problem& problem, std::int64_t line_length,
                                                std::vector<Channels> channels, const Accelerator& device) {
  return std::make_unique<ResidueExecutor>(problem, line_length, std::move(channels), device);
}

double transfer_seconds(const Problem& problem, const Device& device) {
  const std::int64_t bytes = volume(problem.a.extents) * size_of(problem.a.type) +
                             volume(problem.b.extents) * size_of(problem.b.type) +
                             volume(problem.output) * (problem.result == Result::limbs ? 4 : 8);
  return static_cast<double>(bytes) / device.rates.memory_bytes;
}

double combining_seconds(const Problem& problem, std::int64_t words, const Device& device) {
  return (problem.result == Result::limbs ? 6e-6 : 3e-6) +
         static_cast<double>(words) * (4 / device.rates.memory_bytes + 30 / device.rates.float32_fmas);
}

}  // namespace faltung::exact::gpu
