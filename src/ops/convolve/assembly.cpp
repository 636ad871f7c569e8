#include "ops/convolve/assembly.hpp"

#include <algorithm>
#include <functional>

#include "core/element_traits.hpp"
#include "memory/device_copy.hpp"
#include "ops/convolve/adjoint.hpp"
#include "runtime/registry.hpp"

namespace faltung::convolution {

ProgramSource normalize_program(ElementType real_type) {
  constexpr std::int64_t threads = 64;
  return {.entry = "convolve/taps/normalize",
          .threads = threads,
          .shared_bytes = (3 * threads + 1) * size_of(real_type),
          .types = {{"REAL", real_type}}};
}

Assembly::Assembly(const Reduction& reduction, const Problem& problem, const Candidate& candidate,
                   const Device& device)
    : problem_(paired(problem)),
      extents_(reduction.folded_into ? reduction.folded_into->input : problem.output),
      normalizes_(reduction.normalizes) {
  const auto add = [&](Part taps, Part input, Part output, const Combination& combination = {}) {
    Problem term = problem;
    term.combination = combination;
    if (input == imaginary) term.fill = 0;  // The fill value is real.
    // The errors of the real convolutions add up to at most twice the bound of one, in modulus.
    if (is_complex(reduction.output_type)) term.tolerance_share = 0.5;
    terms_.push_back({reduction.folded_into ? build_folding(candidate, term, *reduction.folded_into, device)
                                            : planner.build(candidate, term, device),
                      taps, input, output});
    while (stacks_.size() <= taps) stacks_.emplace_back(problem_, device);
  };
  if (!is_complex(reduction.output_type)) {
    add(real, real, real,
        reduction.marks_gaps ? Combination{Rule::keep_gaps, {problem.input_type}} : problem.combination);
  } else if (problem.parts == Parts::as_planes) {
    add(imaginary, real, real);
    planes_.emplace(problem, device);
  } else if (!is_complex(reduction.input_type)) {
    for (const Part part : {real, imaginary}) add(part, real, part);
  } else if (!reduction.has_complex_taps) {
    for (const Part part : {real, imaginary}) add(real, part, part);
  } else {
    const Combination added{Rule::add, {problem.output_type}};
    add(real, imaginary, in_scratch);
    add(imaginary, real, imaginary, added);
    add(real, real, in_scratch);
    add(negated_imaginary, imaginary, real, added);
    scratch_ = allocate_on(device, problem.batch * volume(extents_) * size_of(problem.output_type));
  }
  if (problem.taps_on_device && reduction.needs_sums())
    normalize_ = as_accelerator(device).make_kernel(normalize_program(problem.sum_type));
}

void Assembly::set_kernels(const Kernels& kernels, Stream stream) {
  if (problem_.taps_on_device) {
    copy_on_device(kernels, stream);
  } else {
    stacks_[real].assign(kernels.factors, kernels.on_host.empty() ? Taps() : kernels.on_host.front());
  }
  if (stacks_.size() > imaginary && std::max(kernels.on_device.size(), kernels.on_host.size()) <= imaginary) {
    const std::vector<double> zeros(problem_.kernels * volume(problem_.kernel));
    for (std::size_t part = imaginary; part < stacks_.size(); ++part) stacks_[part].assign(zeros);
  } else if (stacks_.size() > imaginary && !problem_.taps_on_device) {
    std::vector<double> values = kernels.on_host.back();
    for (std::size_t part = imaginary; part < stacks_.size(); ++part) {
      stacks_[part].assign(values);
      std::ranges::transform(values, values.begin(), std::negate{});
    }
  }
  if (planes_) lay_out_planes(kernels, stream);
  for (const Term& term : terms_) term.executor->set_taps(planes_ ? *planes_ : stacks_[term.taps], stream);
}

/// The real part of the result takes the planes (re, -im), and the imaginary part (im, re).
void Assembly::lay_out_planes(const Kernels& kernels, Stream stream) {
  constexpr std::array<std::pair<Part, double>, 4> sources{
      {{real, 1}, {imaginary, -1}, {imaginary, 1}, {real, 1}}};
  if (!problem_.taps_on_device) {
    std::vector<double> values;
    for (const auto& [part, sign] : sources) {
      for (const double tap : stacks_[part][0]) values.push_back(sign * tap);
    }
    return planes_->assign(values);
  }
  const std::int64_t count = kernels.on_device.front().size();
  const View room = planes_->room_for({2, 2, count});
  for (std::int64_t index = 0; const auto& [part, sign] : sources) {
    const Address target =
        advanced(room.address(), index / 2 * room.strides()[0] + index % 2 * room.strides()[1]);
    enqueue_copy(ConstView(stacks_[part].on_device(stream).address, room.type(), {count}),
                 View(target, room.type(), {count}), stream, {.scale = sign});
    ++index;
  }
}

void Assembly::copy_on_device(const Kernels& kernels, Stream stream) {
  constexpr Scaling negated{.scale = -1};
  const Shape& shape = kernels.on_device.front().shape();
  const std::uint32_t is_complex = kernels.on_device.size() > imaginary ? 1 : 0;
  held_.on_device.clear();
  for (std::size_t part = 0; part < kernels.on_device.size(); ++part) {
    const View room = stacks_[part].room_for(shape);
    enqueue_copy(kernels.on_device[part], room, stream,
                 part == imaginary && kernels.are_to_be_conjugated ? negated : Scaling{});
    held_.on_device.push_back(room);
  }
  if (normalize_) {
    normalize_->launch(
        problem_.kernels,
        {held_.on_device.front().address(), is_complex != 0 ? held_.on_device.back().address() : Address{},
         static_cast<std::uint32_t>(volume(problem_.kernel)), is_complex, normalizes_ ? 1U : 0U,
         static_cast<float>(least_share_of_sum)},
        stream);
  }
  if (is_complex != 0 && stacks_.size() > negated_imaginary)
    enqueue_copy(held_.on_device.back(), stacks_[negated_imaginary].room_for(shape), stream, negated);
}

void Assembly::run(const Operands& operands, Stream stream) {
  const Operand scratch = dense_operand(scratch_.address, extents_, problem_.output_type);
  for (const Term& term : terms_) {
    Operands parts = operands;
    if (planes_) {
      const std::int64_t size = size_of(problem_.output_type);
      parts.input.strides[z_axis] = size_of(problem_.input_type);
      parts.input.round_stride = std::exchange(parts.input.batch_stride, 0);
      parts.output.round_stride = std::exchange(parts.output.batch_stride, size) - 2 * size;
      parts.batch *= 2;
      parts.stack = {.count = 2};
    }
    if (term.input == imaginary) parts.input.address.offset += size_of(problem_.input_type);
    if (term.output == imaginary) parts.output.address.offset += size_of(problem_.output_type);
    if (term.output == in_scratch) parts.output = scratch;
    if (scratch_.bytes > 0) parts.others[0] = scratch;
    term.executor->run(parts, stream);
  }
}

std::int64_t Assembly::scratch_bytes() const {
  std::int64_t bytes = scratch_.bytes;
  for (const Term& term : terms_) bytes += term.executor->scratch_bytes();
  return bytes;
}

}  // namespace faltung::convolution
