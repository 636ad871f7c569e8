#include "ops/convolve/direction.hpp"

#include "core/element_traits.hpp"
#include "ops/convolve/gpu/box.hpp"

namespace faltung::convolution {
namespace {

std::string_view method_for(const Problem& problem, std::string_view asked) {
  return problem.is_only_factors ? "separable" : asked;
}

}  // namespace

DeviceChoice place(const Reduction& reduction, const Problem& problem, const Device& home,
                   const ConvolutionOptions& options) {
  const std::int64_t bytes = element_count(reduction.input_shape) * size_of(reduction.input_type) +
                             element_count(reduction.output_shape) * size_of(reduction.output_type);
  return planner.place(problem, method_for(problem, options.method),
                       {"image", options.device, options.expected_runs, bytes}, home);
}

Direction::Direction(Reduction reduction, std::string method, Effort effort, const Device& device)
    : reduction_(std::move(reduction)), method_(std::move(method)), effort_(effort), device_(device) {
  if (!reduction_.summed_shape.empty() && element_count(reduction_.output_shape) > 0)
    bank_sum_.emplace(reduction_.output_shape, reduction_.summed_shape, reduction_.output_type, device);
}

const Direction::Choice& Direction::choice_for(const Problem& problem) {
  const Kind kind{problem.is_separable, problem.is_only_factors, problem.taps_on_device, problem.sum_type,
                  problem.is_box};
  if (const auto known = choices_.find(kind); known != choices_.end()) return known->second;
  const bool is_empty = element_count(reduction_.output_shape) == 0;
  const Effort effort = is_empty || problem.is_only_factors ? Effort::estimate : effort_;
  Choice choice{problem, planner.rank(problem, device_, method_for(problem, method_), effort)};
  if (!is_empty) {
    const Candidate& best = choice.ranking.front();
    const bool separates = best.method == "separable";
    const Kind built{kind.is_separable && (separates || is_complex(reduction_.input_type)),
                     kind.is_only_factors, kind.taps_on_device, kind.sum_type,
                     kind.is_box && (separates || gpu::sums_boxes(best.parameters))};
    choice.assembly = &assemblies_.try_emplace(built, reduction_, problem, best, device_).first->second;
  }
  return choices_.emplace(kind, std::move(choice)).first->second;
}

void Direction::set_kernels(const Kernels& kernels, Stream stream) {
  const Choice& choice = choice_for(problem_with(reduction_, kernels));
  if (choice.assembly != nullptr) choice.assembly->set_kernels(kernels, stream);
  current_ = &choice;
}

void Direction::run(const ConstView& image, const View& out, Stream stream) {
  if (current_->assembly == nullptr) return;
  for_each_batch(reduction_, image, bank_sum_ ? bank_sum_->terms() : out,
                 [&](const Operands& operands) { current_->assembly->run(operands, stream); });
  if (bank_sum_) (*bank_sum_)(out, stream);
}

std::int64_t Direction::scratch_bytes() const {
  std::int64_t bytes = bank_sum_ ? bank_sum_->scratch_bytes() : 0;
  for (const auto& [kind, assembly] : assemblies_) bytes += assembly.scratch_bytes();
  return bytes;
}

}  // namespace faltung::convolution
