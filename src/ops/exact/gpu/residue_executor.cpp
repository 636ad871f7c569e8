#include "ops/exact/gpu/residue_executor.hpp"

#include "ops/exact/gpu/combiner.hpp"
#include "ops/exact/gpu/spreader.hpp"

namespace faltung::exact::gpu {
namespace {

std::vector<std::uint64_t> moduli_of(const std::vector<Channels>& channels) {
  std::vector<std::uint64_t> moduli;
  for (const Channels& each : channels) moduli.insert(moduli.end(), each.moduli.begin(), each.moduli.end());
  return moduli;
}

class ResidueExecutor final : public Executor {
 public:
  ResidueExecutor(const Problem& problem, std::int64_t odd, std::int64_t row_length,
                  std::vector<Channels> channels, const Accelerator& device)
      : line_bytes_(4 * odd * row_length),
        channels_(std::move(channels)),
        combiner_(problem, odd * row_length, moduli_of(channels_), device) {
    const std::vector<std::uint64_t> moduli = moduli_of(channels_);
    const std::size_t wide = moduli.front() == field::mersenne_61 ? 1 : 0;
    if (wide > 0) wide_.emplace(problem, odd, row_length, std::span(moduli).first(wide), device);
    if (wide < moduli.size())
      narrow_.emplace(problem, odd, row_length, std::span(moduli).subspan(wide), device);
  }

  void hold(const Address& b, Stream stream) override {
    for_each_spreader([&](const Spreader& spreader) { spreader.spread_b(b, stream); });
    for_each_convolver([&](LineConvolver& convolver, const Address&, const Address& lines) {
      convolver.hold(lines, stream);
    });
  }

  bool run(const Address& a, const Address& out, Stream stream) override {
    for_each_spreader([&](const Spreader& spreader) { spreader.spread_a(a, stream); });
    for_each_convolver([&](LineConvolver& convolver, const Address& first, const Address& second) {
      convolver.convolve(first, second, stream);
    });
    for_each_spreader([&](const Spreader& spreader) { spreader.restore_rows(stream); });
    return combiner_.run(narrow_ ? narrow_->a : Buffer{}, wide_ ? wide_->a : Buffer{}, out, stream);
  }

  [[nodiscard]] std::int64_t scratch_bytes() const override {
    std::int64_t bytes = combiner_.scratch_bytes();
    for_each_spreader([&](const Spreader& spreader) { bytes += spreader.a.bytes + spreader.b.bytes; });
    for (const Channels& each : channels_) bytes += each.convolver->scratch_bytes();
    return bytes;
  }

 private:
  template <class Visit>
  void for_each_spreader(const Visit& visit) const {
    if (wide_) visit(*wide_);
    if (narrow_) visit(*narrow_);
  }

  /// With its lines of both operands.
  template <class Visit>
  void for_each_convolver(const Visit& visit) const {
    std::int64_t offset = 0;
    for (const Channels& each : channels_) {
      const bool is_wide = each.moduli.front() == field::mersenne_61;
      const Spreader& lines = is_wide ? wide_.value() : narrow_.value();
      visit(*each.convolver, advanced(lines.a.address, offset), advanced(lines.b.address, offset));
      if (!is_wide) offset += std::ssize(each.moduli) * line_bytes_;
    }
  }

  std::int64_t line_bytes_;
  std::vector<Channels> channels_;
  Combiner combiner_;
  std::optional<Spreader> wide_;
  std::optional<Spreader> narrow_;
};

}  // namespace

std::unique_ptr<Executor> make_residue_executor(const Problem& problem, std::int64_t odd,
                                                std::int64_t row_length, std::vector<Channels> channels,
                                                const Accelerator& device) {
  return std::make_unique<ResidueExecutor>(problem, odd, row_length, std::move(channels), device);
}

double residue_seconds(const Problem& problem, std::int64_t odd, std::int64_t words, const Device& device) {
  const bool carries = problem.result == Result::limbs;
  const std::int64_t bytes = volume(problem.a.extents) * size_of(problem.a.type) +
                             volume(problem.b.extents) * size_of(problem.b.type) +
                             volume(problem.output) * (carries ? 20 : 8) + 4 * words * (odd > 1 ? 5 : 3);
  const int launches = 3 + (odd > 1 ? 1 : 0) + (carries ? 3 : 0);
  return 3e-6 * launches + static_cast<double>(bytes) / device.rates.memory_bytes +
         static_cast<double>(words * (100 + 8 * odd)) / device.rates.float32_fmas;
}

}  // namespace faltung::exact::gpu
