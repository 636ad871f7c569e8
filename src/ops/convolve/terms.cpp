#include "ops/convolve/terms.hpp"

#include "memory/device_copy.hpp"
#include "runtime/registry.hpp"

namespace faltung::convolution {

Problem problem_of(const Term& term, Problem complex) {
  complex.parts = Parts::real;
  if (term.input == 1) complex.fill = 0;  // The fill value is real.
  if (term.output) complex.combination = {Rule::add, {complex.output_type}};
  return complex;
}

Triple extents_of_taps(const Problem& problem) {
  Triple extents = problem.kernel;
  if (is_pair(problem)) extents[z_axis] *= 2;
  return extents;
}

View plane_of(const Buffer& stack, const Problem& problem, std::int64_t count, int index) {
  const std::int64_t size = size_of(problem.sum_type);
  return {advanced(stack.address, index * count * size),
          problem.sum_type,
          {problem.kernels, count},
          {stack.bytes / problem.kernels, size}};
}

Terms::Terms(const Problem& complex, const Triple& extents, const Build& build, const Device& device)
    : problem_(complex),
      extents_(extents),
      scratch_(allocate_on(device, complex.batch * volume(extents) * size_of(complex.output_type))) {
  for (const Term& term : terms) {
    executors_.push_back(build(problem_of(term, complex)));
    stacks_.emplace_back(problem_of(term, complex), device);
  }
}

void Terms::set_taps(const TapStack& taps, Stream stream) {
  const std::int64_t count = volume(problem_.kernel);
  for (std::size_t index = 0; const Term& term : terms) {
    TapStack& own = stacks_[index];
    if (problem_.taps_on_device) {
      enqueue_copy(plane_of(taps.on_device(stream), problem_, count, term.taps),
                   own.room_for({problem_.kernels, count}), stream, {.scale = term.sign});
    } else {
      std::vector<double> values;
      for (std::int64_t kernel = 0; kernel < problem_.kernels; ++kernel) {
        for (const double tap : taps[kernel].subspan(term.taps * count, count))
          values.push_back(term.sign * tap);
      }
      own.assign(values);
    }
    executors_[index++]->set_taps(own, stream);
  }
}

void Terms::run(const Operands& operands, Stream stream) {
  const Operand scratch = dense_operand(scratch_.address, extents_, problem_.output_type);
  for (std::size_t index = 0; const Term& term : terms) {
    Operands parts = operands;
    parts.input.address.offset += term.input * size_of(problem_.input_type);
    parts.output.address.offset += term.output.value_or(0) * size_of(problem_.output_type);
    (term.output ? parts.others[0] : parts.output) = scratch;
    executors_[index++]->run(parts, stream);
  }
}

std::int64_t Terms::scratch_bytes() const {
  std::int64_t bytes = scratch_.bytes;
  for (const auto& executor : executors_) bytes += executor->scratch_bytes();
  return bytes;
}

}  // namespace faltung::convolution
