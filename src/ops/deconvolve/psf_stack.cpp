#include "ops/deconvolve/psf_stack.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "core/element_traits.hpp"
#include "core/layout.hpp"
#include "memory/host_copy.hpp"
#include "ops/convolve/factors.hpp"

namespace faltung::deconvolution {
namespace {

/// Twelve widths of a PSF's profile. The width is a Gaussian's standard deviation, but makes little of faint
/// tails, which carry few errors.
std::int64_t halo_for(const std::vector<double>& profile) {
  const double squares = std::inner_product(profile.begin(), profile.end(), profile.begin(), 0.0);
  return static_cast<std::int64_t>(std::ceil(12 * std::numbers::inv_sqrtpi / (2 * squares)));
}

/// Calls `visit(offset from the centre, tap)` for each tap that is not zero.
template <class Visit>
void for_each_tap(const Psf& psf, const Visit& visit) {
  const auto [depth, height, width] = psf.extents;
  for (std::int64_t index = 0; index < std::ssize(psf.taps); ++index) {
    if (psf.taps[index] == 0) continue;
    visit(Triple{index / (height * width) - depth / 2, index / width % height - height / 2,
                 index % width - width / 2},
          psf.taps[index]);
  }
}

Array as_float64(const ConstView& psf, Stream stream) {
  if (is_complex(psf.type())) reject("the PSF is {}; expected real intensities", name_of(psf.type()));
  Array values(ElementType::float64, psf.shape());
  if (psf.memory() == Memory::host) {
    convert_on_host(psf, values);
  } else {
    stream.done = nullptr;
    convert_on_host(copy_to(psf, "cpu", stream.memory == psf.memory() ? stream : Stream{}), values);
  }
  return values;
}

}  // namespace

PsfStack::PsfStack(const Request& request, const ConstView& given, Stream stream) {
  const Array values = as_float64(given, stream);
  const Shape shape(given.shape().end() - std::ssize(request.options.axes), given.shape().end());
  for (std::int64_t index = 0; index < request.psfs; ++index) {
    try {
      add(prepare_psf({values.data<double>() + index * element_count(shape), shape}, request.options.spacing,
                      request.options.psf_spacing));
    } catch (const Error& error) {
      if (request.psfs == 1) throw;
      fail(error.kind(), "at index {} of the stack, {}", index, error.what());
    }
  }
  const convolution::Problem problem{.kernel = extents(), .sum_type = request.real_type};
  for (std::int64_t index = 0; index < request.psfs && is_separable_; ++index)
    is_separable_ = !convolution::factorise(problem, taps(index)).empty();
}

void PsfStack::add(Psf psf) {
  std::array<std::vector<double>, 3> profiles;
  for (const Axis axis : {z_axis, y_axis, x_axis}) profiles[axis].resize(psf.extents[axis]);
  for_each_tap(psf, [&](const Triple& offset, double tap) {
    for (const Axis axis : {z_axis, y_axis, x_axis}) {
      before_[axis] = std::max(before_[axis], -offset[axis]);
      after_[axis] = std::max(after_[axis], offset[axis]);
      profiles[axis][psf.extents[axis] / 2 + offset[axis]] += tap;
    }
  });
  for (const Axis axis : {z_axis, y_axis, x_axis}) {
    const std::int64_t reach = std::max(before_[axis], after_[axis]);
    if (reach > 0) halo_[axis] = std::max({halo_[axis], reach, halo_for(profiles[axis])});
  }
  psfs_.push_back(std::move(psf));
}

Triple PsfStack::extents() const {
  return {before_[0] + after_[0] + 1, before_[1] + after_[1] + 1, before_[2] + after_[2] + 1};
}

std::vector<double> PsfStack::taps(std::int64_t index) const {
  const Triple box = extents();
  std::vector<double> values(volume(box));
  for_each_tap(psfs_.at(index), [&](const Triple& offset, double tap) {
    std::int64_t place = 0;
    for (const Axis axis : {z_axis, y_axis, x_axis}) place = place * box[axis] + before_[axis] + offset[axis];
    values[place] = tap;
  });
  return values;
}

bool PsfStack::is_like(const PsfStack& other) const {
  return before_ == other.before_ && after_ == other.after_ && is_separable_ == other.is_separable_;
}

}  // namespace faltung::deconvolution
