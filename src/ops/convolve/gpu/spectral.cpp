#include "ops/convolve/gpu/spectral.hpp"

#include <algorithm>
#include <future>

#include "core/arithmetic.hpp"
#include "core/thread_start.hpp"
#include "ops/convolve/gpu/criteria.hpp"
#include "ops/convolve/terms.hpp"

namespace faltung::convolution::gpu {
namespace {

/// Each part is one tile, and all that lies beyond it is zero.
Problem problem_of_parts(const Triple& part, ElementType real_type) {
  return {.input = part,
          .output = part,
          .input_type = real_type,
          .output_type = real_type,
          .sum_type = real_type};
}

/// The two halves of a complex kernel that rides as a pair stay together.
Pieces pieces_of(const Problem& problem, const Triple& part, std::int64_t row_step) {
  Triple piece = row_step > 0 ? Triple{1, 1, volume(part)} : part;
  if (is_pair(problem)) piece[z_axis] *= 2;
  return {extents_of_taps(problem), piece};
}

}  // namespace

KernelCut::KernelCut(const Triple& kernel, const Triple& block) {
  for (const Axis axis : {z_axis, y_axis, x_axis}) {
    // Past three quarters of a block, cutting the kernel into parts of half a block is less work.
    const std::int64_t taps = kernel[axis];
    counts[axis] = 4 * (taps - 1) <= 3 * block[axis] ? 1 : ceil_div(taps, block[axis] / 2 + 1);
    part[axis] = ceil_div(taps, counts[axis]);
    step[axis] = block[axis] - part[axis] + 1;
  }
}

Partition::Partition(const KernelCut& cut)
    : count(static_cast<std::int32_t>(volume(cut.counts))),
      down(static_cast<std::int32_t>(cut.counts[y_axis])),
      across(static_cast<std::int32_t>(cut.counts[x_axis])),
      depth(static_cast<std::int32_t>(cut.part[z_axis])),
      height(static_cast<std::int32_t>(cut.part[y_axis])),
      width(static_cast<std::int32_t>(cut.part[x_axis])) {}

bool output_holds_sums(const Problem& problem) {
  const Rule rule = problem.combination.rule;
  return problem.output_type == problem.sum_type && (rule == Rule::plain || rule == Rule::keep_gaps);
}

ProgramSource with_element_types(ProgramSource program, const Problem& problem) {
  program.types["INPUT"] = problem.input_type;
  program.integers["INPUT_IS_REAL"] = static_cast<int>(problem.input_type == problem.sum_type);
  program.integers["OUTPUT_HOLDS_SUMS"] = static_cast<int>(output_holds_sums(problem));
  program.integers["MAY_BE_NON_FINITE"] = static_cast<int>(may_be_non_finite(problem));
  program.integers["UNPAIRED"] = 0;
  program.integers["JUDGED"] = static_cast<int>(problem.is_judged);
  program.integers["COMPLEX"] = static_cast<int>(problem.parts == Parts::as_pair);
  program.integers["INTERPOLATE"] = static_cast<int>(problem.interpolate);
  return with_store(std::move(program), problem);
}

ProgramSource with_court(ProgramSource program) {
  constexpr std::int64_t court_bytes = 80 + criteria_bytes;
  program.shared_bytes = round_up(program.shared_bytes, 16) + court_bytes;
  program.integers["COURT_BYTES"] = court_bytes;
  return program;
}

std::vector<std::unique_ptr<Kernel>> make_kernels(std::vector<ProgramSource> programs,
                                                  const std::vector<ProgramSource>& others,
                                                  const Accelerator& device) {
  const std::size_t wanted = programs.size();
  programs.insert(programs.end(), others.begin(), others.end());
  std::vector<std::future<std::unique_ptr<Kernel>>> pending;
  pending.reserve(programs.size());
  for (const ProgramSource& program : programs) {
    const auto make = [&] { return device.make_kernel(program); };
    pending.push_back(pending.empty() ? std::async(std::launch::deferred, make) : on_new_thread(make));
  }
  std::vector<std::unique_ptr<Kernel>> kernels;
  kernels.reserve(wanted);
  for (std::size_t index = 0; index < wanted; ++index) kernels.push_back(pending[index].get());
  return kernels;
}

std::int64_t scratch_budget(const Problem& problem, double images, const Device& device) {
  constexpr std::int64_t small_bytes = 16 << 20;
  const auto image_bytes =
      static_cast<double>(problem.batch * volume(problem.output) * size_of(problem.sum_type));
  return std::min({std::max(static_cast<std::int64_t>(images * image_bytes), small_bytes),
                   device.limits.allocation_bytes, device.info.memory_bytes / 8});
}

bool has_room_for_spectra(const Problem& problem, std::int64_t bytes, const Device& device) {
  return problem.kernels == 1 ||
         problem.kernels * bytes <= std::min(device.limits.allocation_bytes, device.info.memory_bytes / 4);
}

TapImages::TapImages(const Problem& problem, const Triple& part, const Triple& extents, std::int64_t points,
                     const Accelerator& device, std::int64_t row_step)
    : geometry(problem_of_parts(extents, problem.sum_type), extents, device),
      // The quick way to load pads with zeros, but reads the type of the input.
      run{.holds_taps = 1, .pads_with_zeros = problem.input_type == problem.sum_type ? 1U : 0U},
      parts_(problem, pieces_of(problem, part, row_step), device),
      points_(points) {
  const std::int64_t images = problem.kernels * pieces_of(problem, part, row_step).per_kernel();
  operands = {dense_operand(parts_.values().address, part, problem.sum_type), {}, images};
  if (is_pair(problem)) operands.input.batch_stride *= 2;
  for (const Axis axis : {y_axis, x_axis}) {
    if (part[axis] == 1) operands.input.strides[axis] = 0;
  }
}

}  // namespace faltung::convolution::gpu
