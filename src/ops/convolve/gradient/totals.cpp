#include "ops/convolve/gradient/totals.hpp"

#include "core/arithmetic.hpp"
#include "runtime/registry.hpp"

namespace faltung::convolution::gradient {
namespace {

constexpr std::int64_t threads = 128;
constexpr std::int64_t most_slices = 32;

}  // namespace

Totals::Totals(const Problem& problem, const Device& device)
    : type_(problem.sum_type),
      taps_(volume(problem.kernel)),
      sums_(allocate_on(device, problem.kernels * taps_ * size_of(type_))),
      is_started_(problem.kernels) {
  if (device.memory == Memory::host) return;
  kernel_ = as_accelerator(device).make_kernel({.entry = "convolve/gradient_total",
                                                .threads = threads,
                                                .shared_bytes = threads * size_of(type_),
                                                .types = {{"REAL", type_}}});
}

template <class T>
void Totals::add_on_cpu(const Layers& layers, const StackOrder& stack, int sign, bool is_added) {
  const T* terms = ConstView(layers.address, type_, {}).data<T>();
  T* sums = View(sums_.address, type_, {}).data<T>();
  const std::int64_t pitch = stack.count * taps_;
  for (std::int64_t index = 0; index < pitch; ++index) {
    T& sum = sums[(stack.first + index / taps_ * stack.step) * taps_ + index % taps_];
    double total = 0;
    for (std::int64_t layer = 0; layer < layers.count; ++layer) total += terms[layer * pitch + index];
    sum = static_cast<T>(sign * total + (is_added ? sum : 0));
  }
}

void Totals::add(const Layers& layers, const StackOrder& stack, int sign, Stream stream) {
  const bool is_added = is_started_[stack.first];
  is_started_[stack.first] = true;
  if (!kernel_) {
    return type_ == ElementType::float64 ? add_on_cpu<double>(layers, stack, sign, is_added)
                                         : add_on_cpu<float>(layers, stack, sign, is_added);
  }
  const std::int64_t slices = std::min(power_of_two(ceil_log2(ceil_div(layers.count, 4))), most_slices);
  const auto word = [](std::int64_t value) { return static_cast<std::uint32_t>(value); };
  kernel_->launch(ceil_div(stack.count * taps_, threads / slices),
                  {layers.address, sums_, stack.first * taps_, stack.step * taps_, word(taps_),
                   word(stack.count), word(layers.count), word(slices), sign, is_added ? 1U : 0U},
                  stream);
}

}  // namespace faltung::convolution::gradient
