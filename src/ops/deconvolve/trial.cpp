#include "ops/deconvolve/trial.hpp"

#include <algorithm>

#include "core/slabs.hpp"
#include "memory/device_copy.hpp"
#include "memory/host_copy.hpp"
#include "memory/transfer.hpp"
#include "runtime/registry.hpp"

namespace faltung::deconvolution {
namespace {

/// A device runs so many iterations while the host judges those before.
std::int64_t round_length(const Device& device) { return device.memory == Memory::host ? 1 : 4; }

std::int64_t scored_count(const Holdout& holdout) {
  std::int64_t count = 0;
  for (const Lattice& lattice : holdout.scored) count += volume(lattice.count);
  return count;
}

/// It takes the place of each scored sample, so that the ratio there gives the model away. That keeps its
/// precision as long as the model is not far larger.
double marker_for(ElementType sample_type, const Levels& levels) {
  if (sample_type == ElementType::uint16) return 65535;
  if (sample_type == ElementType::int16) return 32767;
  return static_cast<float>(1e12 * (levels.first + levels.background + levels.shift));
}

void bring_to_host(const Device& device, const ConstView& dense, std::vector<double>& values, Stream stream) {
  values.resize(dense.size());
  if (values.empty()) return;
  const View out(values.data(), dense.shape());
  if (device.memory == Memory::host) return convert_on_host(dense, out);
  const Array on_host(dense.type(), dense.shape());
  download(as_accelerator(device), dense.address(), on_host, stream);
  convert_on_host(on_host, out);
}

/// The samples in which the noise is examined. They pass through the ratio, which is not yet in use.
std::vector<double> patch_of(const Estimator& estimator, Stream stream) {
  const Lattice patch = noise_patch(estimator.window());
  const Box box{{patch.start.begin(), patch.start.end()}, {patch.count.begin(), patch.count.end()}};
  const Arrays& arrays = estimator.arrays();
  const View dense(arrays.ratio.address(), arrays.ratio.type(), box.shape);
  enqueue_copy(part_of(arrays.samples, box), dense, stream);
  std::vector<double> values;
  bring_to_host(estimator.device(), dense, values, stream);
  return values;
}

/// Rows of values at the scored samples, on their way to the host.
class Scores {
 public:
  Scores(Estimator& estimator, const Holdout& holdout, Stream stream)
      : estimator_(estimator),
        holdout_(holdout),
        stream_(stream),
        type_(estimator.arrays().ratio.type()),
        count_(scored_count(holdout)),
        rows_(allocate_on(estimator.device(), round_length(estimator.device()) * count_ * size_of(type_))) {}

  void take(const View& array, double replacement, std::int64_t row) const {
    Address next = advanced(rows_.address, row * count_ * size_of(type_));
    for (const Lattice& lattice : holdout_.scored) {
      estimator_.steps().exchange(array, lattice, replacement, next, stream_);
      next.offset += volume(lattice.count) * size_of(type_);
    }
  }

  /// Waits for the first rows.
  void fetch(std::int64_t rows, std::vector<double>& values) const {
    bring_to_host(estimator_.device(), {rows_.address, type_, {rows * count_}}, values, stream_);
  }

 private:
  Estimator& estimator_;
  const Holdout& holdout_;
  Stream stream_;
  ElementType type_;
  std::int64_t count_;
  Buffer rows_;
};

}  // namespace

Judge run_trial(Estimator& estimator, const Psf& psf, Stream stream,
                const std::function<void(std::int64_t)>& on_iteration) {
  const Holdout holdout = choose_holdout(estimator.window(), psf, patch_of(estimator, stream));
  const Arrays& arrays = estimator.arrays();
  const double shift = estimator.levels().shift;
  const double marker = marker_for(arrays.samples.type(), estimator.levels());
  const std::int64_t length = round_length(estimator.device());
  const Scores scores(estimator, holdout, stream);
  estimator.start(holdout.held, stream);
  scores.take(arrays.samples, marker, 0);
  std::vector<double> values;
  scores.fetch(1, values);
  const std::int64_t count = std::ssize(values);
  Judge judge(values);
  const auto judge_round = [&] {
    for (double& value : values) value = (marker + shift) / std::max(value + 1, 1e-7) - shift;
    for (std::int64_t row = 0; row < length; ++row) {
      judge.take(std::span(values).subspan(row * count, count));
      if (judge.has_decided()) return true;
    }
    return false;
  };
  for (std::int64_t done = 0;;) {
    for (std::int64_t row = 0; row < length; ++row) {
      estimator.compare(stream);
      scores.take(arrays.ratio, 0, row);
      for (const Lattice& held : holdout.held) estimator.steps().exchange(arrays.ratio, held, 0, {}, stream);
      estimator.update(stream);
      on_iteration(++done);
    }
    if (length > 1 && done > length && judge_round()) return judge;
    scores.fetch(length, values);
    if (length == 1 && judge_round()) return judge;
  }
}

std::int64_t trial_bytes(const Triple& window, const Psf& psf, ElementType real_type, const Device& device) {
  constexpr std::int64_t judges_values = 3;
  const std::int64_t wide = size_of(ElementType::float64);
  return scored_count(choose_holdout(window, psf)) *
         (round_length(device) * (2 * size_of(real_type) + wide) + judges_values * wide);
}

}  // namespace faltung::deconvolution
