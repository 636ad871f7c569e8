#include "ops/convolve/assembly.hpp"

#include <algorithm>
#include <utility>

#include "core/element_traits.hpp"
#include "memory/device_copy.hpp"
#include "ops/convolve/adjoint.hpp"
#include "ops/convolve/terms.hpp"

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
      parts_(problem.parts),
      normalizes_(reduction.normalizes),
      has_parts_as_channels_(is_complex(reduction.input_type) && problem.channels > 1) {
  problem_.parts = Parts::real;
  const auto build = [&](const Problem& step) {
    return reduction.folded_into ? build_folding(candidate, step, *reduction.folded_into, device)
                                 : planner.build(candidate, step, device);
  };
  Problem step = problem;
  if (reduction.marks_gaps) step.combination = {Rule::keep_gaps, {problem.input_type}};
  // The errors of the real convolutions add up to at most twice the bound of one, in modulus.
  if (is_complex(reduction.output_type)) step.tolerance_share = 0.5;

  if (!is_complex(reduction.output_type) || has_parts_as_channels_) {
    steps_.push_back({build(step), real, real, real});
  } else if (parts_ != Parts::real) {
    steps_.push_back({build(step), imaginary, real, real});
    planes_.emplace(step, device);
  } else if (!is_complex(reduction.input_type)) {
    for (const Part part : {real, imaginary}) steps_.push_back({build(step), part, real, part});
  } else if (!reduction.has_complex_taps) {
    steps_.push_back({build(step), real, real, real});
    step.fill = 0;  // The fill value is real.
    steps_.push_back({build(step), real, imaginary, imaginary});
  } else {
    step.parts = Parts::as_pair;
    const Triple& extents = reduction.folded_into ? reduction.folded_into->input : problem.output;
    steps_.push_back({std::make_unique<Terms>(step, extents, build, device), imaginary, real, real});
    planes_.emplace(step, device);
  }
  while (stacks_.size() <= steps_.back().taps) stacks_.emplace_back(problem_, device);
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
    stacks_[imaginary].assign(std::vector<double>(problem_.kernels * volume(problem_.kernel)));
  } else if (stacks_.size() > imaginary && !problem_.taps_on_device) {
    stacks_[imaginary].assign(kernels.on_host.back());
  }
  if (planes_) lay_out_planes(stream);
  for (const Step& step : steps_) step.executor->set_taps(planes_ ? *planes_ : stacks_[step.taps], stream);
}

/// The real part of the result takes the planes (re, -im). In a bank of two, the imaginary part takes (im,
/// re).
void Assembly::lay_out_planes(Stream stream) {
  std::vector<std::pair<Part, double>> sources{{real, 1}, {imaginary, -1}};
  if (parts_ == Parts::as_planes) sources.insert(sources.end(), {{imaginary, 1}, {real, 1}});
  if (!problem_.taps_on_device) {
    std::vector<double> values;
    for (std::int64_t kernel = 0; kernel < problem_.kernels; ++kernel) {
      for (const auto& [part, sign] : sources) {
        for (const double tap : stacks_[part][kernel]) values.push_back(sign * tap);
      }
    }
    return planes_->assign(values);
  }
  const std::int64_t count = volume(problem_.kernel);
  const Buffer& room = planes_->on_device(stream);
  for (int index = 0; const auto& [part, sign] : sources) {
    View target = plane_of(room, problem_, count, index % 2);
    if (index++ >= 2)
      target = View(advanced(target.address(), room.bytes / 2), target.type(), target.shape());
    enqueue_copy(plane_of(stacks_[part].on_device(stream), problem_, count, 0), target, stream,
                 {.scale = sign});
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
}

void Assembly::run(const Operands& operands, Stream stream) {
  const std::int64_t input_size = size_of(problem_.input_type);
  const std::int64_t output_size = size_of(problem_.output_type);
  if (has_parts_as_channels_) {
    for (std::int64_t image = 0; image < operands.batch; ++image) {
      const auto channels_of = [&](const Operand& operand, std::int64_t size) {
        return Operand{advanced(operand.address, image * operand.batch_stride), operand.strides, size};
      };
      steps_.front().executor->run(
          {channels_of(operands.input, input_size), channels_of(operands.output, output_size), 2}, stream);
    }
    return;
  }
  for (const Step& step : steps_) {
    Operands parts = operands;
    if (parts_ == Parts::as_planes) {
      parts.input.strides[z_axis] = input_size;
      parts.input.round_stride = std::exchange(parts.input.batch_stride, 0);
      parts.output.round_stride = std::exchange(parts.output.batch_stride, output_size) - 2 * output_size;
      parts.batch *= 2;
      parts.stack = {.count = 2};
    }
    if (step.input == imaginary) parts.input.address.offset += input_size;
    if (step.output == imaginary) parts.output.address.offset += output_size;
    step.executor->run(parts, stream);
  }
}

std::int64_t Assembly::scratch_bytes() const {
  std::int64_t bytes = 0;
  for (const Step& step : steps_) bytes += step.executor->scratch_bytes();
  return bytes;
}

}  // namespace faltung::convolution
