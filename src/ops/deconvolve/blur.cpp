#include "ops/deconvolve/blur.hpp"

#include <algorithm>
#include <limits>

#include "ops/convolve/factors.hpp"

namespace faltung::deconvolution {
namespace {

using convolution::Problem;
using convolution::Rule;

constexpr std::size_t most_builds = 24;

Problem adjoint_of(Problem problem) {
  std::swap(problem.input, problem.output);
  for (const Axis axis : {z_axis, y_axis, x_axis}) problem.lead[axis] = problem.kernel[axis] - 1;
  problem.combination = {Rule::update, {problem.sum_type, problem.sum_type}};
  return problem;
}

convolution::Operand operand_of(const View& view) {
  return convolution::dense_operand(view.address(), {view.shape()[0], view.shape()[1], view.shape()[2]},
                                    view.type());
}

}  // namespace

Problem forward_problem(const Request& request, const PsfStack& psfs, const Triple& window) {
  Problem problem{.output = window,
                  .kernel = psfs.extents(),
                  .input_type = request.real_type,
                  .output_type = request.real_type,
                  .sum_type = request.real_type,
                  .is_separable = psfs.is_separable(),
                  .is_judged = false,
                  .combination = {Rule::ratio, {request.sample_type}}};
  for (const Axis axis : {z_axis, y_axis, x_axis})
    problem.input[axis] = window[axis] + problem.kernel[axis] - 1;
  return problem;
}

Blur::Blur(Way way, const Request& request, const PsfStack& psfs, const Triple& window, const Device& device,
           const Thrift& thrift)
    : way_(way),
      problem_(way == Way::forward ? forward_problem(request, psfs, window)
                                   : adjoint_of(forward_problem(request, psfs, window))),
      taps_(problem_, device),
      ranking_(convolution::planner.rank(problem_, device, "auto", Effort::estimate)) {
  const auto build = [&](std::size_t index) {
    executor_.reset();
    executor_ = convolution::planner.build(ranking_[index], problem_, device);
    set_psf(psfs.taps(0), {});
    if (device.memory != Memory::host) as_accelerator(device).synchronize({});
  };
  // Only a built executor knows its scratch memory.
  std::size_t leanest = 0;
  std::size_t built = 0;
  std::int64_t least = std::numeric_limits<std::int64_t>::max();
  for (std::size_t index = 0; index < std::min(ranking_.size(), most_builds); ++index) {
    if (index > 0 &&
        (least <= thrift.bytes || ranking_[index].seconds >= thrift.slowdown * ranking_[0].seconds))
      break;
    build(built = index);
    if (scratch_bytes() < least) std::tie(least, leanest) = std::pair(scratch_bytes(), index);
  }
  if (built != leanest) build(leanest);
  std::swap(ranking_.front(), ranking_[leanest]);
}

void Blur::set_psf(std::vector<double> taps, Stream stream) {
  if (way_ == Way::forward) std::ranges::reverse(taps);  // A problem is a correlation.
  taps_.assign(problem_.is_separable ? factorise(problem_, taps) : std::vector<convolution::Factors>(), taps);
  executor_->set_taps(taps_, stream);
}

void Blur::run(const View& input, const View& output, std::initializer_list<const View*> others,
               const convolution::Constants& constants, Stream stream) {
  convolution::Operands operands{
      .input = operand_of(input), .output = operand_of(output), .constants = constants};
  std::ranges::transform(others, operands.others.begin(), [](const View* view) { return operand_of(*view); });
  executor_->run(operands, stream);
}

std::int64_t Blur::scratch_bytes() const {
  return executor_->scratch_bytes() + volume(problem_.kernel) * size_of(ElementType::float64);
}

}  // namespace faltung::deconvolution
