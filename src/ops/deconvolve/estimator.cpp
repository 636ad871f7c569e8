#include "ops/deconvolve/estimator.hpp"

#include <algorithm>

#include "memory/device_copy.hpp"
#include "memory/transfer.hpp"
#include "runtime/registry.hpp"

namespace faltung::deconvolution {
namespace {

Variation variation_of(const DeconvolutionOptions& options, const Triple& extents) {
  Variation variation{std::clamp(1 / options.tv, 1e-30, 1e30)};
  std::array<double, 3> spacing{1, 1, 1};
  std::ranges::copy_backward(options.spacing, spacing.end());
  const double finest = options.spacing.empty() ? 1 : std::ranges::min(options.spacing);
  for (const Axis axis : {z_axis, y_axis, x_axis}) {
    if (extents[axis] > 1) variation.stiffness[axis] = finest / spacing[axis] * (finest / spacing[axis]);
  }
  return variation;
}

}  // namespace

Estimator::Estimator(const Request& request, const PsfStack& psfs, const Triple& window, const Device& device,
                     const Thrift& thrift)
    : request_(request),
      device_(device),
      window_(window),
      extended_(forward_problem(request, psfs, window).input),
      margin_(psfs.margin()),
      forward_(Blur::Way::forward, request, psfs, window, device, thrift),
      back_(Blur::Way::back, request, psfs, window, device, thrift),
      steps_(make_steps(request.real_type, device)) {}

std::int64_t Estimator::array_bytes(const Request& request, const PsfStack& psfs, const Triple& window) {
  const std::int64_t extended = volume(forward_problem(request, psfs, window).input);
  return volume(window) * (size_of(request.sample_type) + size_of(request.real_type)) +
         extended * (request.options.tv > 0 ? 4 : 3) * size_of(request.real_type);
}

View Estimator::new_array(ElementType type, const Triple& extents) {
  buffers_.push_back(allocate_on(device_, volume(extents) * size_of(type)));
  return {buffers_.back().address, type, {extents.begin(), extents.end()}};
}

void Estimator::allocate() {
  const ElementType real = request_.real_type;
  arrays_ = Arrays{new_array(request_.sample_type, window_), new_array(real, window_),
                   new_array(real, extended_), new_array(real, extended_), new_array(real, extended_)};
  if (request_.options.tv > 0) smoothed_ = new_array(real, extended_);
}

double Estimator::estimated_seconds() const {
  return forward_.ranking().front().seconds + back_.ranking().front().seconds;
}

void Estimator::set_psf(const std::vector<double>& taps, Stream stream) {
  forward_.set_psf(taps, stream);
  back_.set_psf(taps, stream);
}

void Estimator::load(const ConstView& window, const Levels& levels, Stream stream) {
  levels_ = levels;
  const Scaling scaling{1 / levels.unit};
  if (window.memory() == device_.memory) return enqueue_copy(window, arrays().samples, stream, scaling);
  const View& room = scaling.is_identity() ? arrays().samples : arrays().ratio;
  upload(as_accelerator(device_), window, room.address(), stream, room.type());
  if (!scaling.is_identity()) enqueue_copy(room, arrays().samples, stream, scaling);
}

void Estimator::run_back(const convolution::Constants& constants, Stream stream) {
  back_.run(arrays().ratio, arrays().lookahead, {&arrays().factor, &arrays().estimate}, constants, stream);
}

void Estimator::start(std::span<const Lattice> held, Stream stream) {
  // From ones, an update gives one more than the adjoint of the weights, so that needs no third convolution.
  steps_->weigh(arrays(), stream);
  for (const Lattice& lattice : held) steps_->exchange(arrays().ratio, lattice, 0, {}, stream);
  run_back({}, stream);
  steps_->begin(arrays(), levels_.first, stream);
  iteration_ = 0;
}

void Estimator::compare(Stream stream) {
  forward_.run(arrays().lookahead, arrays().ratio, {&arrays().samples},
               {levels_.shift, levels_.background + levels_.shift, levels_.floor()}, stream);
}

void Estimator::update(Stream stream) {
  if (smoothed_) {
    steps_->smooth(arrays().lookahead, *smoothed_, variation_of(request_.options, extended_), stream);
    std::swap(arrays_.value().lookahead, *smoothed_);
  }
  const auto done = static_cast<double>(++iteration_);
  run_back({std::max(done - 2, 0.0) / (done + 1), least_share, levels_.least(done)}, stream);
}

void Estimator::store(const Region& region, const View& out, Stream stream) {
  const View& estimate = arrays().estimate;
  Address first = estimate.address();
  for (const Axis axis : {z_axis, y_axis, x_axis})
    first.offset += (margin_[axis] + region.start[axis]) * estimate.strides()[axis];
  const ConstView part(first, estimate.type(), out.shape(), estimate.strides());
  if (out.memory() == device_.memory) return enqueue_copy(part, out, stream, {levels_.unit});
  const View dense(arrays().ratio.address(), out.type(), out.shape());
  enqueue_copy(part, dense, stream, {levels_.unit});
  download(as_accelerator(device_), dense.address(), out, stream);
}

}  // namespace faltung::deconvolution
