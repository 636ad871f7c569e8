#include "ops/deconvolve/steps.hpp"

#include <cmath>

#include "core/slabs.hpp"
#include "memory/host_copy.hpp"
#include "ops/deconvolve/levels.hpp"
#include "runtime/cpu/schedule.hpp"

namespace faltung::deconvolution::cpu {
namespace {

constexpr std::int64_t run_length = 1 << 13;

/// Calls `work(begin, end)` for runs that cover `count` elements, each of which takes about so long.
template <class Work>
void in_runs(std::int64_t count, double seconds, const Work& work) {
  Schedule(ceil_div(count, run_length), seconds * static_cast<double>(count)).run([&](std::int64_t run, int) {
    work(run * run_length, std::min(count, (run + 1) * run_length));
  });
}

SampleTotals totals_of(const ConstView& part, double background) {
  std::vector<double> values(part.size());
  convert_on_host(part, View(values.data(), part.shape()));
  SampleTotals totals;
  for (const double value : values) {
    if (!std::isfinite(value)) continue;
    totals.count += 1;
    totals.light += std::max(value - background, 0.0);
    totals.negatives += static_cast<double>(value < 0);
    totals.deficit += std::max(-value, 0.0);
  }
  return totals;
}

/// As kernels/deconvolve/smooth.cl, which explains it.
template <class Real>
class Smoother {
 public:
  Smoother(const ConstView& from, const Variation& variation)
      : values_(from.data<Real>()),
        extents_{from.shape()[0], from.shape()[1], from.shape()[2]},
        pitches_{extents_[1] * extents_[2], extents_[2], 1},
        inverse_weight_(static_cast<Real>(variation.inverse_weight)) {
    std::ranges::copy(variation.stiffness, stiffness_.begin());
  }

  void smooth(std::int64_t begin, std::int64_t end, Real* to) const {
    Triple place{begin / pitches_[0], begin / pitches_[1] % extents_[1], begin % extents_[2]};
    for (std::int64_t index = begin; index < end; ++index) {
      to[index] = smoothed(values_ + index, place);
      for (int axis = 2; axis >= 0 && ++place[axis] == extents_[axis]; --axis) place[axis] = 0;
    }
  }

 private:
  [[nodiscard]] Real conductance(const Real* at, const Triple& ahead) const {
    Real squares = Real(1e-6) * *at * *at + Real(1e-30);
    for (const Axis axis : {z_axis, y_axis, x_axis})
      squares += stiffness_[axis] * (at[ahead[axis]] - *at) * (at[ahead[axis]] - *at);
    return 1 / std::sqrt(squares);
  }

  [[nodiscard]] Real smoothed(const Real* at, const Triple& place) const {
    Triple ahead{};
    for (const Axis axis : {z_axis, y_axis, x_axis})
      ahead[axis] = place[axis] + 1 < extents_[axis] ? pitches_[axis] : 0;
    const Real own = conductance(at, ahead);
    Real divergence = 0;
    Real damping = 0;
    for (const Axis axis : {z_axis, y_axis, x_axis}) {
      Triple from_behind = ahead;
      from_behind[axis] = place[axis] > 0 ? pitches_[axis] : 0;
      const Real* const behind = at - from_behind[axis];
      const Real other = conductance(behind, from_behind);
      divergence += stiffness_[axis] * (own * (at[ahead[axis]] - *at) + other * (*behind - *at));
      damping += stiffness_[axis] * (own + other);
    }
    return *at + *at * divergence / (inverse_weight_ + 2 * *at * damping);
  }

  const Real* values_;
  Triple extents_;
  Triple pitches_;
  Real inverse_weight_;
  std::array<Real, 3> stiffness_{};
};

template <class Real>
class HostSteps final : public Steps {
 public:
  SampleTotals survey(const ConstView& image, double background, Stream /*stream*/) override {
    const std::vector<Box> boxes = slabs(image.shape(), 2 * run_length);
    std::vector<SampleTotals> parts(boxes.size());
    Schedule(std::ssize(boxes), 2e-9 * static_cast<double>(image.size())).run([&](std::int64_t index, int) {
      parts[index] = totals_of(part_of(image, boxes[index]), background);
    });
    SampleTotals totals;
    for (const SampleTotals& part : parts) add(totals, part);
    return totals;
  }

  void weigh(const Arrays& arrays, Stream /*stream*/) override {
    for (const View* array : {&arrays.ratio, &arrays.estimate, &arrays.lookahead, &arrays.factor}) {
      Real* const values = array->data<Real>();
      in_runs(array->size(), 1e-9, [&](auto begin, auto end) { std::fill(values + begin, values + end, 1); });
    }
    if (arrays.samples.type() != arrays.ratio.type()) return;
    const Real* const samples = arrays.samples.data<Real>();
    Real* const ratio = arrays.ratio.data<Real>();
    in_runs(arrays.ratio.size(), 1e-9, [&](std::int64_t begin, std::int64_t end) {
      for (std::int64_t i = begin; i < end; ++i) ratio[i] = std::isfinite(samples[i]) ? 1 : 0;
    });
  }

  void begin(const Arrays& arrays, double first, Stream /*stream*/) override {
    Real* const estimate = arrays.estimate.data<Real>();
    Real* const lookahead = arrays.lookahead.data<Real>();
    Real* const factor = arrays.factor.data<Real>();
    in_runs(arrays.estimate.size(), 2e-9, [&](std::int64_t begin, std::int64_t end) {
      for (std::int64_t i = begin; i < end; ++i) {
        factor[i] = 1 / std::max(estimate[i] - 1, static_cast<Real>(least_sensitivity));
        estimate[i] = lookahead[i] = static_cast<Real>(first);
      }
    });
  }

  void exchange(const View& array, const Lattice& lattice, double value, const Address& taken,
                Stream /*stream*/) override {
    Real* const to = taken.base == nullptr ? nullptr : View(taken, element_type_of<Real>(), {}).data<Real>();
    if (array.type() == ElementType::uint16) return exchange_in<std::uint16_t>(array, lattice, value, to);
    if (array.type() == ElementType::int16) return exchange_in<std::int16_t>(array, lattice, value, to);
    exchange_in<Real>(array, lattice, value, to);
  }

  void smooth(const ConstView& from, const View& to, const Variation& variation, Stream /*stream*/) override {
    const Smoother<Real> smoother(from, variation);
    in_runs(from.size(), 15e-9, [&](auto begin, auto end) { smoother.smooth(begin, end, to.data<Real>()); });
  }

 private:
  template <class T>
  static void exchange_in(const View& array, const Lattice& lattice, double value, Real* taken) {
    T* const values = array.data<T>();
    const Triple& count = lattice.count;
    Schedule(count[0] * count[1], 3e-9 * static_cast<double>(volume(count))).run([&](std::int64_t row, int) {
      const std::int64_t z = lattice.start[0] + row / count[1] * lattice.step[0];
      const std::int64_t y = lattice.start[1] + row % count[1] * lattice.step[1];
      T* const first = values + (z * array.shape()[1] + y) * array.shape()[2] + lattice.start[2];
      for (std::int64_t x = 0; x < count[2]; ++x) {
        if (taken != nullptr) taken[row * count[2] + x] = first[x * lattice.step[2]];
        first[x * lattice.step[2]] = static_cast<T>(value);
      }
    });
  }
};

}  // namespace

std::unique_ptr<Steps> make_steps(ElementType real_type) {
  if (real_type == ElementType::float64) return std::make_unique<HostSteps<double>>();
  return std::make_unique<HostSteps<float>>();
}

}  // namespace faltung::deconvolution::cpu
