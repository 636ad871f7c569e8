#include "ops/convolve/cpu/judge.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <type_traits>

namespace faltung::convolution::cpu {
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
        least_key_(key_of(std::max(static_cast<T>(level), std::numeric_limits<T>::denorm_min()))),
        keys_(key_of(evidence.ceiling) - least_key_),
        leaf_(block_.leaf(0, part)) {}

  /// How many of `count` probes in a row are settled by their first sample and the one `step` after it, as
  /// nearly all are. It stops at the end of a leaf.
  [[gnu::always_inline]] std::int64_t settle(std::int64_t first, std::int64_t step, std::int64_t spacing,
                                             std::int64_t count) {
    const T* const start = find(first);
    const std::int64_t end = std::min(count * spacing, first_ + leaf_size_ - first - step);
    std::int64_t settled = 0;
    for (std::int64_t offset = 0; offset < end; offset += spacing, ++settled) {
      if (!is_bright(start[offset]) || !is_bright(start[offset + step])) break;
    }
    return settled;
  }

  bool vouch_for(std::int64_t first, const Triple& extent) {
    const Triple& shape = block_.layout().shape;
    int wanted = volume(extent) < fewest_to_skip_peak ? 1 : 2;
    for (std::int64_t z = 0; z < extent[z_axis]; ++z) {
      for (std::int64_t y = 0; y < extent[y_axis]; ++y) {
        const std::int64_t row = first + (z * shape[y_axis] + y) * shape[x_axis];
        for (std::int64_t x = 0; x < extent[x_axis]; ++x) {
          const T sample = *find(row + x);
          if ((is_bright(sample) || !std::isfinite(sample)) && --wanted == 0) return true;
        }
      }
    }
    return false;
  }

 private:
  using Bits = std::conditional_t<std::is_same_v<T, float>, std::uint32_t, std::uint64_t>;

  /// Ordered as magnitudes are.
  static Bits key_of(T value) { return std::bit_cast<Bits>(value) << 1; }

  [[nodiscard]] bool is_bright(T sample) const { return key_of(sample) - least_key_ < keys_; }

  const T* find(std::int64_t index) {
    if (index < first_ || index >= first_ + leaf_size_) {
      const std::int64_t leaf = index / leaf_size_;
      first_ = leaf * leaf_size_;
      leaf_ = block_.leaf(leaf, part_);
    }
    return leaf_ + (index - first_);
  }

  const PairBlock<T>& block_;
  int part_;
  std::int64_t leaf_size_;
  Bits least_key_;
  Bits keys_;  ///< From the least up to the ceiling.
  const T* leaf_;
  std::int64_t first_ = 0;
};

}  // namespace

Judge::Lines Judge::lines_of(const Box& outputs) const {
  const auto along = [&](Axis axis) {
    return ProbeLine(problem_, probes_.axes[axis], axis, outputs.origin[axis], outputs.extent[axis]);
  };
  return {along(z_axis), along(y_axis), along(x_axis)};
}

template <class T>
bool Judge::probes_reach(const Evidence<T>& evidence, int part, const Lines& lines, double level) const {
  if (!(level <= evidence.levels.peak)) return false;
  const Box& outputs = evidence.outputs[part];
  const Triple& shape = evidence.samples.layout().shape;
  const auto place_of = [&](ProbeSpan span, Axis axis) {
    return span.first + problem_.lead[axis] - outputs.origin[axis];
  };
  const auto& [planes, rows, columns] = lines;
  const std::int64_t spacing = probes_.axes[x_axis].spacing;
  Witnesses<T> witnesses(evidence, part, level);
  for (std::int64_t z = 0; z < planes.size(); ++z) {
    for (std::int64_t y = 0; y < rows.size(); ++y) {
      const std::int64_t row =
          (place_of(planes[z], z_axis) * shape[y_axis] + place_of(rows[y], y_axis)) * shape[x_axis];
      for (std::int64_t x = 0; x < columns.size();) {
        const ProbeSpan span = columns[x];
        const std::int64_t first = row + place_of(span, x_axis);
        const std::int64_t step = span.count > 1 ? 1 : rows[y].count > 1 ? shape[x_axis] : 0;
        // The last probe is off the lattice.
        const std::int64_t on_lattice = std::max<std::int64_t>(columns.size() - 1 - x, 1);
        const std::int64_t settled = step == 0 ? 0 : witnesses.settle(first, step, spacing, on_lattice);
        if (settled == 0 && !witnesses.vouch_for(first, {planes[z].count, rows[y].count, span.count}))
          return false;
        x += std::max<std::int64_t>(settled, 1);
      }
    }
  }
  return true;
}

template <class T>
Verdict Judge::operator()(const Evidence<T>& evidence) const {
  const int parts = volume(evidence.outputs[1].extent) == 0 ? 1 : 2;
  const std::array lines{lines_of(evidence.outputs[0]), lines_of(evidence.outputs[parts - 1])};
  const auto all_reach = [&](double first, double second) {
    return probes_reach(evidence, 0, lines[0], first) &&
           (parts == 1 || probes_reach(evidence, 1, lines[1], second));
  };
  const double trusted = evidence.floor / evidence.tolerance;
  const auto sound_level = [&](int part) {
    const bool is_clipped = std::ranges::any_of(lines[part], &ProbeLine::is_clipped);
    return std::max(trusted, evidence.floor / (is_clipped ? probes_.edge_weight : probes_.inner_weight));
  };
  // Some probe nearly always falls short of a high level, and a look at the sums is cheaper than finding it.
  const bool is_in_reach = std::max(sound_level(0), sound_level(1)) < evidence.levels.peak / 32;
  if (is_in_reach && all_reach(sound_level(0), sound_level(1))) return Verdict::sound;
  // Flushing doubles the error.
  if (all_reach(2 * trusted, 2 * trusted)) return Verdict::dense;
  if (evidence.levels.least >= 2 * trusted) return Verdict::flush;
  return all_reach(trusted, trusted) ? Verdict::marginal : Verdict::hard;
}

template Verdict Judge::operator()(const Evidence<float>&) const;
template Verdict Judge::operator()(const Evidence<double>&) const;

}  // namespace faltung::convolution::cpu
