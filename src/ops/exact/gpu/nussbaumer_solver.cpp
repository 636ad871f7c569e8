// Nussbaumer's convolution on a GPU, for one modulus after the other. A plan keeps the outer transform of
// `b`; the inner ones would double its size at each depth, so each run repeats them.

#include <algorithm>

#include "ops/exact/gpu/residue_executor.hpp"
#include "ops/exact/gpu/spreader.hpp"
#include "ops/exact/nussbaumer_lines.hpp"
#include "transform/field/nussbaumer/gpu_steps.hpp"

namespace faltung::exact::gpu {
namespace {

using field::nussbaumer::Batch;
using field::nussbaumer::OddModulus;
using field::nussbaumer::Split;

constexpr std::int64_t word_bytes = sizeof(std::uint32_t);

class Convolver final : public LineConvolver {
 public:
  Convolver(const Problem& problem, const NussbaumerLines& lines, const Accelerator& device)
      : spreader_(problem, 1, lines.length(), lines.moduli, device),
        line_{.bits = lines.bits, .is_cyclic = true},
        steps_(Split(lines.bits).ring_bits, 2 * lines.length(), 2 * lines.length(), device),
        spectrum_(device.allocate(2 * lines.line_bytes())) {
    for (const std::uint64_t modulus : lines.moduli)
      held_.push_back({OddModulus(modulus), device.allocate(spectrum_.bytes)});
  }

  void hold(const Address& terms, const Address& b, Stream stream) override {
    spreader_.spread_b(terms, b, stream);
    Address line = b;
    for (const auto& [modulus, spectrum] : held_) {
      steps_.forward(line_, line, spectrum, modulus, stream);
      line.offset += line_.terms() * word_bytes;
    }
  }

  void convolve(const Address& terms, const Address& a, const Address&, Stream stream) override {
    spreader_.spread_a(terms, a, stream);
    Address line = a;
    for (const auto& [modulus, held] : held_) {
      steps_.forward(line_, line, spectrum_, modulus, stream);
      steps_.multiply(spectrum_.address, held.address, modulus, stream);
      steps_.inverse(line_, spectrum_, line, modulus, stream);
      line.offset += line_.terms() * word_bytes;
    }
  }

  [[nodiscard]] std::int64_t scratch_bytes() const override {
    return steps_.scratch_bytes() + (1 + std::ssize(held_)) * spectrum_.bytes;
  }

 private:
  struct Held {
    OddModulus modulus;
    Buffer spectrum;
  };

  Spreader spreader_;
  Batch line_;
  field::nussbaumer::GpuSteps steps_;
  Buffer spectrum_;
  std::vector<Held> held_;
};

std::optional<std::string> objection(const Problem& problem, const Device& device) {
  constexpr std::int64_t least_group = 8;  // The threads of one schoolbook product.
  if (device.limits.group_size < least_group)
    return fmt::format("it needs groups of {} threads", least_group);
  const NussbaumerLines lines(problem);
  // For each modulus two lines and a spectrum, and two spectra to work in.
  const std::int64_t bytes = (4 * lines.count() + 4) * lines.line_bytes();
  if (bytes > device.info.memory_bytes ||
      std::max<std::int64_t>(lines.count(), 2) * lines.line_bytes() > device.limits.allocation_bytes)
    return fmt::format("its {} MiB of working memory do not fit the device", bytes >> 20);
  return std::nullopt;
}

std::vector<Recipe> recipes(const Problem& problem, const Device& device) {
  const NussbaumerLines lines(problem);
  const double each = field::nussbaumer::gpu_seconds({.bits = lines.bits, .is_cyclic = true}, device);
  const std::int64_t words = lines.count() * lines.length();
  return {{{{"length", lines.length()}, {"moduli", lines.count()}},
           static_cast<double>(lines.count()) * each + Spreader::seconds(1, words, device) +
               combining_seconds(problem, words, device) + transfer_seconds(problem, device)}};
}

std::unique_ptr<Executor> build(const Problem& problem, const Parameters&, const Device& device) {
  const NussbaumerLines lines(problem);
  std::vector<Channels> channels;
  channels.push_back({lines.moduli, std::make_unique<Convolver>(problem, lines, as_accelerator(device))});
  return make_residue_executor(problem, lines.length(), std::move(channels), as_accelerator(device));
}

}  // namespace

template <>
Solver solver<"nussbaumer">() {
  return {objection, recipes, build};
}

}  // namespace faltung::exact::gpu
