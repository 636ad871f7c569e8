#include "convolve/gpu/spectral.hpp"

#include <algorithm>
#include <cmath>
#include <future>

#include "convolve/gpu/repair.hpp"
#include "core/arithmetic.hpp"
#include "core/thread_start.hpp"

namespace faltung {
namespace {

/// Each part is one tile, and all that lies beyond it is zero.
Problem problem_of_parts(const Triple& part, ElementType real_type) {
  return {.input = part,
          .output = part,
          .input_type = real_type,
          .output_type = real_type,
          .sum_type = real_type};
}

}  // namespace

ProgramSource with_element_types(ProgramSource program, const Problem& problem) {
  program.types["INPUT"] = problem.input_type;
  program.types["OUTPUT"] = problem.output_type;
  program.integers["INPUT_IS_REAL"] = static_cast<int>(problem.input_type == problem.sum_type);
  program.integers["MAY_BE_EXCEPTIONAL"] = static_cast<int>(may_be_exceptional(problem));
  return program;
}

std::vector<std::unique_ptr<Kernel>> make_kernels(std::vector<ProgramSource> programs, const Problem& problem,
                                                  const Accelerator& device) {
  const std::size_t wanted = programs.size();
  if (may_be_exceptional(problem)) programs.push_back(repair_program(problem, device));
  std::vector<std::future<std::unique_ptr<Kernel>>> pending;
  pending.reserve(programs.size());
  for (const ProgramSource& program : programs) {
    pending.push_back(on_new_thread([&] { return device.make_kernel(program); }));
  }
  std::vector<std::unique_ptr<Kernel>> kernels;
  kernels.reserve(wanted);
  for (std::size_t index = 0; index < wanted; ++index) kernels.push_back(pending[index].get());
  return kernels;
}

TapImages::TapImages(const Problem& problem, Taps taps, const Triple& part, const Triple& extents,
                     std::int64_t points, const Accelerator& device)
    : geometry(problem_of_parts(extents, problem.sum_type), extents, device) {
  const double largest =
      std::abs(*std::ranges::max_element(taps, {}, [](double tap) { return std::abs(tap); }));
  const int exponent = largest == 0 ? 0 : std::ilogb(largest);
  gain = real_bytes(std::ldexp(1.0, exponent), problem.sum_type);

  Triple counts{};
  for (const Axis axis : {z_axis, y_axis, x_axis}) counts[axis] = ceil_div(problem.kernel[axis], part[axis]);
  std::vector<double> parts(volume(counts) * volume(part));
  const auto [depth, height, width] = problem.kernel;
  for (std::int64_t index = 0; index < std::ssize(taps); ++index) {
    const Triple tap{index / width / height, index / width % height, index % width};
    std::int64_t which = 0;
    std::int64_t within = 0;
    for (const Axis axis : {z_axis, y_axis, x_axis}) {
      which = which * counts[axis] + tap[axis] / part[axis];
      within = within * part[axis] + tap[axis] % part[axis];
    }
    parts[which * volume(part) + within] = std::ldexp(taps[index], -exponent - ceil_log2(points));
  }
  values = device.make_buffer(real_bytes(parts, problem.sum_type));
  operands = {dense_operand(values.address, part, problem.sum_type), {}, volume(counts)};
  for (const Axis axis : {y_axis, x_axis}) {
    if (part[axis] == 1) operands.input.strides[axis] = 0;
  }
}

}  // namespace faltung
