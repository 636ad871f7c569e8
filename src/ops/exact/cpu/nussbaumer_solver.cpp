// Nussbaumer's convolution on the CPU, for one modulus after the other. A plan keeps the outer transform of
// `b`.

#include <atomic>

#include "core/fail.hpp"
#include "ops/exact/cpu/joiner.hpp"
#include "ops/exact/nussbaumer_lines.hpp"
#include "ops/exact/solver.hpp"
#include "transform/field/nussbaumer/cpu_convolver.hpp"

namespace faltung::exact::cpu {
namespace {

using cpu::tile_length;
using field::nussbaumer::CpuConvolver;

/// For spreading or joining.
Schedule tiles_of(std::int64_t terms, const NussbaumerLines& lines) {
  constexpr double residue_seconds = 0.7e-9;
  return {ceil_div(terms, tile_length), residue_seconds * static_cast<double>(terms * (lines.count() + 1))};
}

class CpuExecutor final : public Executor {
 public:
  explicit CpuExecutor(const Problem& problem)
      : shape_(problem),
        outputs_(volume(problem.output)),
        a_(problem, problem.a, shape_.moduli, std::vector<std::uint64_t>(shape_.count(), 1)),
        b_(problem, problem.b, shape_.moduli, std::vector<std::uint64_t>(shape_.count(), 1)),
        joiner_(problem, shape_.moduli),
        convolver_(shape_.bits, shape_.moduli),
        memory_(allocate_host(shape_.count() * shape_.line_bytes())) {
    for (std::int64_t index = 0; index < shape_.count(); ++index)
      lines_.push_back(static_cast<std::uint32_t*>(memory_.get()) + index * shape_.length());
  }

  void hold(const Address& b, Stream /*stream*/) override {
    spread(b_, b);
    for (std::size_t index = 0; index < lines_.size(); ++index) convolver_.hold(index, line(index));
  }

  bool run(const Address& a, const Address& out, Stream /*stream*/) override {
    spread(a_, a);
    for (std::size_t index = 0; index < lines_.size(); ++index) convolver_.convolve(index, line(index));
    return join(bytes_at(out));
  }

  [[nodiscard]] std::int64_t scratch_bytes() const override {
    return shape_.count() * shape_.line_bytes() + convolver_.scratch_bytes();
  }

 private:
  [[nodiscard]] std::uint32_t* line(std::size_t index) const {
    return static_cast<std::uint32_t*>(lines_[index]);
  }

  void spread(const cpu::Spreader& spreader, const Address& terms) const {
    tiles_of(shape_.length(), shape_).run([&](std::int64_t tile, int /*worker*/) {
      const std::int64_t first = tile * tile_length;
      spreader.spread(bytes_at(terms), first, std::min(tile_length, shape_.length()), lines_, first);
    });
  }

  bool join(void* out) const {
    const Schedule tiles = tiles_of(outputs_, shape_);
    std::vector<std::vector<cpu::Carry>> carries(tiles.workers());
    std::atomic<bool> fits = true;
    tiles.run([&](std::int64_t tile, int worker) {
      const std::int64_t first = tile * tile_length;
      if (!joiner_.join(lines_, 0, first, std::min(tile_length, outputs_ - first), out, carries[worker]))
        fits = false;
    });
    for (const auto& some : carries) cpu::add_carries(some, static_cast<std::uint64_t*>(out));
    return fits;
  }

  NussbaumerLines shape_;
  std::int64_t outputs_;
  cpu::Spreader a_;
  cpu::Spreader b_;
  cpu::Joiner joiner_;
  CpuConvolver convolver_;
  std::shared_ptr<void> memory_;
  cpu::Lines lines_;
};

std::optional<std::string> objection(const Problem& problem, const Device& device) {
  const NussbaumerLines lines(problem);
  // For each modulus a line and a spectrum, and a spectrum to work in.
  const std::int64_t bytes = (3 * lines.count() + 2) * lines.line_bytes();
  if (bytes <= device.info.memory_bytes) return std::nullopt;
  return fmt::format("its {} MiB of working memory do not fit the machine", bytes >> 20);
}

std::vector<Recipe> recipes(const Problem& problem, const Device& device) {
  const NussbaumerLines lines(problem);
  const int cores = device.info.compute_units;
  return {{{{"length", lines.length()}, {"moduli", lines.count()}},
           static_cast<double>(lines.count()) * CpuConvolver::seconds(lines.bits, cores) +
               2 * tiles_of(lines.length(), lines).elapsed_seconds(cores) +
               tiles_of(volume(problem.output), lines).elapsed_seconds(cores)}};
}

std::unique_ptr<Executor> build(const Problem& problem, const Parameters& /*parameters*/,
                                const Device& /*device*/) {
  return std::make_unique<CpuExecutor>(problem);
}

}  // namespace

template <>
Solver solver<"nussbaumer">() {
  return {objection, recipes, build};
}

}  // namespace faltung::exact::cpu
