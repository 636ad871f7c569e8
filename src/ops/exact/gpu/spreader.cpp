#include "ops/exact/gpu/spreader.hpp"

#include "core/arithmetic.hpp"
#include "core/element_traits.hpp"
#include "ops/exact/gpu/operand.hpp"
#include "ops/exact/gpu/transforms.hpp"
#include "transform/field/winograd.hpp"

namespace faltung::exact::gpu {
namespace {

struct Channel {
  Modulus modulus;
  std::array<field::WinogradFactors, 2> factors{};
};

Channel channel_of(std::uint64_t modulus, std::int64_t odd) {
  const field::Ring ring{modulus};
  Channel channel;
  channel.factors = {winograd_factors(ring, odd), winograd_factors(ring, odd, true)};
  if (modulus == field::mersenne_61) return channel;
  channel.modulus = Modulus::of(modulus);
  for (field::WinogradFactors& factors : channel.factors) {
    for (std::uint64_t& factor : factors) factor = field::montgomery_form(ring, factor);
  }
  return channel;
}

}  // namespace

Spreader::Spreader(const Problem& problem, std::int64_t odd, std::int64_t row_length,
                   std::span<const std::uint64_t> moduli, const Accelerator& device)
    : problem_(problem),
      odd_(odd),
      row_length_(row_length),
      count_(moduli.size()),
      row_inverse_(odd == 1 ? 0 : field::Ring{static_cast<std::uint64_t>(odd)}.inverse(row_length)),
      threads_(plain_threads(device)) {
  const ElementType part = moduli.front() == field::mersenne_61 ? ElementType::uint64 : ElementType::uint32;
  kernel_ = device.make_kernel({.entry = "exact/spread",
                                .threads = threads_,
                                .resident_groups = 4,
                                .integers = {{"ODD", odd}},
                                .types = {{"REAL", part}}});
  std::vector<Channel> channels;
  for (const std::uint64_t modulus : moduli) channels.push_back(channel_of(modulus, odd));
  channels_ = device.make_buffer(channels);
}

double Spreader::seconds(std::int64_t odd, std::int64_t words, const Device& device) {
  const double passes = odd > 1 ? 2 : 1;
  return 3e-6 * (1 + passes) +
         static_cast<double>(words) * (8 * passes / device.rates.memory_bytes +
                                       static_cast<double>(60 + 8 * odd) / device.rates.float32_fmas);
}

void Spreader::launch(const Operand& operand, const Address& terms, const Address& lines, bool is_inverse,
                      Stream stream) const {
  const Source source = Source::of(operand, problem_, terms);
  const std::int64_t group_columns = threads_ * (odd_ == 1 ? 4 : 1);
  kernel_->launch(
      count_ * ceil_div(row_length_, group_columns),
      {terms, source, lines, ceil_log2(row_length_), row_inverse_, channels_, count_, is_inverse ? 1 : 0},
      stream);
}

}  // namespace faltung::exact::gpu
