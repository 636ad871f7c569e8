#include "ops/convolve/gradient/kernel_gradient.hpp"

#include <limits>

#include "core/element_traits.hpp"
#include "memory/device_copy.hpp"
#include "ops/convolve/known_answer.hpp"
#include "ops/convolve/taps.hpp"

namespace faltung::convolution {
namespace {

/// No transform wins below this, so none is even estimated.
constexpr std::int64_t fewest_transformed_taps = 1024;

std::unique_ptr<gradient::PartialSums> choose_sums(const Problem& problem, std::string_view method,
                                                   const Device& device) {
  const bool is_cpu = device.memory == Memory::host;
  if (method == "fft" || (method != "direct" && volume(problem.kernel) >= fewest_transformed_taps)) {
    const int workers = is_cpu ? std::min(num_threads(), device.info.compute_units) : 1;
    const double to_beat = method == "fft" ? std::numeric_limits<double>::infinity()
                                           : gradient::direct_seconds(problem, device) / workers;
    if (auto sums = gradient::by_transform(problem, device, to_beat)) return sums;
  }
  return is_cpu ? gradient::direct_on_cpu(problem, device)
                : gradient::direct_on_gpu(problem, as_accelerator(device));
}

}  // namespace

KernelGradient::KernelGradient(Reduction reduction, std::string_view method, const Device& device)
    : reduction_(std::move(reduction)) {
  if (reduction_.needs_sums()) {
    reject("a plan that {} is not linear in its kernel, so it has no kernel gradient",
           reduction_.is_linear ? "normalises" : "interpolates over NaN");
  }
  if (element_count(reduction_.output_shape) == 0) {
    eraser_.emplace(device);
    return;
  }
  require_no_fault(gradient_family, device);
  Problem problem = reduction_.problem;
  sums_ = choose_sums(problem, method, device);
  totals_.emplace_back(problem, device);
  if (is_complex(reduction_.output_type)) totals_.emplace_back(problem, device);
  if (is_complex(reduction_.input_type) && std::exchange(problem.fill, 0) != 0)
    unfilled_sums_ = choose_sums(problem, method, device);
}

// The terms of g conj(x). Correlation conjugates its taps, and so their gradient.
void KernelGradient::add_terms(const Operands& operands, Stream stream) {
  const int sample_parts = is_complex(reduction_.input_type) ? 2 : 1;
  for (int of_sample = 0; of_sample < sample_parts; ++of_sample) {
    gradient::PartialSums& sums = of_sample == 1 && unfilled_sums_ ? *unfilled_sums_ : *sums_;
    for (int of_weight = 0; of_weight < std::ssize(totals_); ++of_weight) {
      Operands parts = operands;
      parts.input.address.offset += of_sample * size_of(reduction_.problem.input_type);
      parts.output.address.offset += of_weight * size_of(reduction_.problem.output_type);
      const bool is_imaginary = of_sample != of_weight;
      const int sign = is_imaginary && (of_sample == 1) != reduction_.correlates ? -1 : 1;
      totals_[is_imaginary ? 1 : 0].add(sums.run(parts, stream), operands.stack, sign, stream);
    }
  }
}

void KernelGradient::run(const ConstView& image, const ConstView& cotangent, const View& out, Stream stream) {
  if (eraser_) return eraser_->erase(out, stream);
  for (gradient::Totals& totals : totals_) totals.restart();
  const auto as_operand = [](const ConstView& view) {
    return View(view.address(), view.type(), view.shape(), view.strides());
  };
  for_each_batch(reduction_, image, as_operand(cotangent),
                 [&](const Operands& operands) { add_terms(operands, stream); });
  const std::vector<ConstView> parts = refer_to_taps(reduction_, out).on_device;
  for (std::size_t part = 0; part < parts.size(); ++part)
    enqueue_copy(totals_[part].view(parts[part].shape()), as_operand(parts[part]), stream);
}

std::int64_t KernelGradient::scratch_bytes() const {
  std::int64_t bytes =
      (sums_ ? sums_->scratch_bytes() : 0) + (unfilled_sums_ ? unfilled_sums_->scratch_bytes() : 0);
  for (const gradient::Totals& totals : totals_) bytes += totals.scratch_bytes();
  return bytes;
}

}  // namespace faltung::convolution
