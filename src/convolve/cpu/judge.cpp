#include "convolve/cpu/judge.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace faltung::cpu {
namespace {

/// Tells which samples of one block are bright enough. It keeps to a leaf, since finding one takes a
/// division.
template <class T>
class Witnesses {
 public:
  Witnesses(const Evidence<T>& evidence, int part, double level)
      : block_(evidence.samples),
        part_(part),
        leaf_size_(block_.layout().leaf_size),
        level_(std::max(static_cast<T>(level), std::numeric_limits<T>::denorm_min())),
        ceiling_(evidence.ceiling),
        leaf_(block_.leaf(0, part)) {}

  bool vouches(std::int64_t index) {
    if (static_cast<std::uint64_t>(index - first_) >= static_cast<std::uint64_t>(leaf_size_)) {
      first_ = index - index % leaf_size_;
      leaf_ = block_.leaf(index / leaf_size_, part_);
    }
    const T magnitude = std::abs(leaf_[index - first_]);
    return (magnitude >= level_ && magnitude < ceiling_) || !std::isfinite(magnitude);
  }

  bool vouch_for(std::int64_t first, const Triple& extent) {
    const Triple& shape = block_.layout().shape;
    int wanted = volume(extent) < fewest_to_skip_peak ? 1 : 2;
    for (std::int64_t z = 0; z < extent[z_axis]; ++z) {
      for (std::int64_t y = 0; y < extent[y_axis]; ++y) {
        const std::int64_t row = first + (z * shape[y_axis] + y) * shape[x_axis];
        for (std::int64_t x = 0; x < extent[x_axis]; ++x) {
          if (vouches(row + x) && --wanted == 0) return true;
        }
      }
    }
    return false;
  }

 private:
  const PairBlock<T>& block_;
  int part_;
  std::int64_t leaf_size_;
  T level_;
  T ceiling_;
  const T* leaf_;
  std::int64_t first_ = 0;
};

}  // namespace

ProbeLine Judge::line_of(const Box& outputs, Axis axis) const {
  return {problem_, probes_.axes[axis], axis, outputs.origin[axis], outputs.extent[axis]};
}

double Judge::weight_of(const Box& outputs) const {
  for (const Axis axis : {z_axis, y_axis, x_axis}) {
    if (line_of(outputs, axis).is_clipped()) return probes_.edge_weight;
  }
  return probes_.inner_weight;
}

template <class T>
bool Judge::probes_reach(const Evidence<T>& evidence, int part, double level) const {
  if (!(level <= evidence.levels.peak)) return false;
  const Box& outputs = evidence.outputs[part];
  const Triple& shape = evidence.samples.layout().shape;
  const auto place_of = [&](ProbeSpan span, Axis axis) {
    return span.first + problem_.lead[axis] - outputs.origin[axis];
  };
  const ProbeLine planes = line_of(outputs, z_axis);
  const ProbeLine rows = line_of(outputs, y_axis);
  const ProbeLine columns = line_of(outputs, x_axis);
  Witnesses<T> witnesses(evidence, part, level);
  for (std::int64_t z = 0; z < planes.size(); ++z) {
    for (std::int64_t y = 0; y < rows.size(); ++y) {
      const std::int64_t row =
          (place_of(planes[z], z_axis) * shape[y_axis] + place_of(rows[y], y_axis)) * shape[x_axis];
      const std::int64_t below = rows[y].count > 1 ? shape[x_axis] : 0;
      for (std::int64_t x = 0; x < columns.size(); ++x) {
        const ProbeSpan span = columns[x];
        const std::int64_t first = row + place_of(span, x_axis);
        // The first two samples nearly always settle it.
        const std::int64_t step = span.count > 1 ? 1 : below;
        if (step != 0 && witnesses.vouches(first) && witnesses.vouches(first + step)) continue;
        if (!witnesses.vouch_for(first, {planes[z].count, rows[y].count, span.count})) return false;
      }
    }
  }
  return true;
}

template <class T>
Verdict Judge::operator()(const Evidence<T>& evidence) const {
  // Flushing doubles the error.
  const double trusted = evidence.floor / evidence.tolerance;
  Verdict verdict = Verdict::sound;
  for (const int part : {0, 1}) {
    const Box& outputs = evidence.outputs[part];
    if (volume(outputs.extent) == 0) continue;
    if (verdict == Verdict::sound &&
        probes_reach(evidence, part, std::max(trusted, evidence.floor / weight_of(outputs)))) {
      continue;
    }
    verdict = Verdict::flush;
  }
  if (verdict == Verdict::sound || evidence.levels.least >= 2 * trusted) return verdict;
  for (const int part : {0, 1}) {
    if (volume(evidence.outputs[part].extent) > 0 && !probes_reach(evidence, part, 2 * trusted))
      return Verdict::hard;
  }
  return verdict;
}

template Verdict Judge::operator()(const Evidence<float>&) const;
template Verdict Judge::operator()(const Evidence<double>&) const;

}  // namespace faltung::cpu
