#include "ops/exact/gpu/spreader.hpp"

#include "core/arithmetic.hpp"
#include "core/element_traits.hpp"
#include "ops/exact/gpu/transforms.hpp"
#include "transform/field/gpu/field.hpp"
#include "transform/field/winograd.hpp"

namespace faltung::exact::gpu {
namespace {

struct Channel {
  field::Field field;
  std::array<std::uint32_t, 2> powers{};
  std::array<field::WinogradFactors, 2> factors{};
};

struct Source {
  std::int64_t offset;
  std::uint64_t modulus;
  std::int32_t term_bytes, is_signed;
  std::int32_t depth, height, width;
  std::int32_t full_height, full_width;
  std::int32_t is_line;
};

Channel channel_of(std::uint64_t modulus, std::int64_t odd) {
  const field::Ring ring{modulus};
  Channel channel;
  channel.factors = {winograd_factors(ring, odd), winograd_factors(ring, odd, true)};
  if (modulus == field::mersenne_61) return channel;
  channel.field = field::field_of(modulus);
  channel.powers = {field::montgomery_form(ring, 1), field::montgomery_form(ring, std::uint64_t{1} << 32)};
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
  for (Buffer* lines : {&a, &b}) *lines = device.allocate(count_ * odd * row_length * size_of(part));
  kernel_ = device.make_kernel({.entry = "exact/spread",
                                .threads = threads_,
                                .resident_groups = 4,
                                .integers = {{"ODD", odd}},
                                .types = {{"REAL", part}}});
  std::vector<Channel> channels;
  for (const std::uint64_t modulus : moduli) channels.push_back(channel_of(modulus, odd));
  channels_ = device.make_buffer(channels);
}

void Spreader::launch(const Operand& operand, const Address& terms, const Buffer& lines, bool is_inverse,
                      Stream stream) const {
  const auto narrow = [](std::int64_t value) { return static_cast<std::int32_t>(value); };
  const Triple& extents = operand.extents;
  const Triple full = full_extents(problem_);
  const Source source{.offset = terms.offset,
                      .modulus = problem_.result == Result::residues ? problem_.modulus : 0,
                      .term_bytes = narrow(size_of(operand.type)),
                      .is_signed = is_signed_integer(operand.type) ? 1 : 0,
                      .depth = narrow(extents[0]),
                      .height = narrow(extents[1]),
                      .width = narrow(extents[2]),
                      .full_height = narrow(full[1]),
                      .full_width = narrow(full[2]),
                      .is_line = extents[0] * extents[1] == 1 ? 1 : 0};
  const std::int64_t group_columns = threads_ * (odd_ == 1 ? 4 : 1);
  kernel_->launch(
      count_ * ceil_div(row_length_, group_columns),
      {terms, source, lines, ceil_log2(row_length_), row_inverse_, channels_, count_, is_inverse ? 1 : 0},
      stream);
}

}  // namespace faltung::exact::gpu
