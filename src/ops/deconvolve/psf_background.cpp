#include "ops/deconvolve/psf_background.hpp"

#include <cmath>
#include <numeric>

namespace faltung::deconvolution {
namespace {

/// Fewer cannot tell a floor from a tail.
constexpr std::int64_t fewest_blocks = 5;
constexpr std::int64_t largest_small_crop = 4096;
/// In standard deviations. Noise alone does not reach it.
constexpr double least_height = 5.5;

struct Block {
  double count = 0;
  double mean = 0;
  double variance = 0;
  /// Half the mean square of the steps between neighbours, along the axis where that is least. It equals the
  /// variance for white noise, and is far less for light.
  double roughness = 0;
};

Block survey(const PsfVolume& psf, const Triple& begin, const Triple& end) {
  Block block{.roughness = INFINITY};
  psf.for_box(begin, end, [&](std::int64_t at) {
    block.mean += psf.values[at];
    ++block.count;
  });
  block.mean /= block.count;
  psf.for_box(begin, end,
              [&](std::int64_t at) { block.variance += std::pow(psf.values[at] - block.mean, 2); });
  block.variance /= std::max(block.count - 1, 1.0);
  for (const Axis axis : {z_axis, y_axis, x_axis}) {
    const auto length = static_cast<double>(end[axis] - begin[axis]);
    if (length < 2) continue;
    Triple last = end;
    --last[axis];
    double squares = 0;
    psf.for_box(begin, last, [&](std::int64_t at) {
      squares += std::pow(psf.values[at + psf.stride(axis)] - psf.values[at], 2);
    });
    block.roughness = std::min(block.roughness, squares * length / (2 * block.count * (length - 1)));
  }
  return block;
}

/// From the darkest to the brightest.
std::vector<Block> blocks_of(const PsfVolume& psf) {
  Triple counts{};
  for (const Axis axis : {z_axis, y_axis, x_axis})
    counts[axis] = std::clamp<std::int64_t>(psf.extents[axis] / 3, 1, 7);
  const PsfVolume grid{counts};
  std::vector<Block> blocks;
  for (std::int64_t index = 0; index < grid.size(); ++index) {
    Triple begin = grid.place_of(index);
    Triple end{};
    for (const Axis axis : {z_axis, y_axis, x_axis}) {
      end[axis] = (begin[axis] + 1) * psf.extents[axis] / counts[axis];
      begin[axis] = begin[axis] * psf.extents[axis] / counts[axis];
    }
    blocks.push_back(survey(psf, begin, end));
  }
  std::ranges::sort(blocks, {}, &Block::mean);
  return blocks;
}

/// The mean of the blocks that noise alone sets apart from the darkest, which by itself would be too dark.
Block floor_of(const std::vector<Block>& blocks) {
  const std::size_t dark = std::max<std::size_t>(blocks.size() / 4, 2);
  std::vector<double> variances(dark);
  for (std::size_t index = 0; index < dark; ++index) variances[index] = blocks[index].variance;
  std::ranges::sort(variances);
  Block floor{.variance = variances[dark / 2]};
  double used = 0;
  double variance = 0;
  for (const Block& block : blocks) {
    if (used > 0 && block.mean > floor.mean + (1.5 + 4 / used) * std::sqrt(floor.variance / block.count))
      break;
    ++used;
    floor.count += block.count;
    floor.mean += (block.mean - floor.mean) / used;
    floor.roughness += (block.roughness - floor.roughness) / used;
    variance += (block.variance - variance) / used;
  }
  floor.variance = variance;
  return floor;
}

double median_roughness(std::vector<Block> blocks) {
  const auto middle = blocks.begin() + std::ssize(blocks) / 2;
  std::ranges::nth_element(blocks, middle, {}, &Block::roughness);
  return middle->roughness;
}

/// Noise never repeats in a mirror, while the fine rings of a computed PSF, which may look like noise, do.
bool is_mirrored(const PsfVolume& psf, double noise) {
  const std::int64_t width = psf.extents[x_axis];
  const std::int64_t peak = (std::ranges::max_element(psf.values) - psf.values.begin()) % width;
  return std::ranges::any_of(std::array{2 * peak, 2 * peak + 1, 2 * peak - 1}, [&](std::int64_t twice) {
    double squares = 0;
    double count = 0;
    for (std::int64_t at = 0; at < psf.size(); ++at) {
      const std::int64_t x = at % width;
      if (2 * x >= twice || twice - x >= width) continue;
      squares += std::pow(psf.values[at] - psf.values[at + twice - 2 * x], 2);
      ++count;
    }
    return squares < 0.1 * count * noise * noise;
  });
}

PsfVolume box_sums(PsfVolume sums, std::int64_t reach) {
  std::vector<double> running;
  for (const Axis axis : {z_axis, y_axis, x_axis}) {
    const std::int64_t length = sums.extents[axis];
    if (length == 1) continue;
    running.assign(length + 1, 0);
    sums = sums.with_lines(axis, length, [&](const std::vector<double>& from, std::vector<double>& to) {
      std::partial_sum(from.begin(), from.end(), running.begin() + 1);
      for (std::int64_t at = 0; at < length; ++at)
        to[at] = running[std::min(at + reach + 1, length)] - running[std::max<std::int64_t>(at - reach, 0)];
    });
  }
  return sums;
}

/// A true tail keeps falling, so that the light farther in rises well above its darkest part.
bool is_flat(double level, double rise, double height) {
  return rise < 0.25 * std::abs(level) && rise < 0.05 * height;
}

std::optional<PsfBackground> from_blocks(const PsfVolume& psf, const std::vector<Block>& blocks,
                                         bool is_counts) {
  if (std::ssize(blocks) < fewest_blocks) return {};
  const Block floor = floor_of(blocks);
  const double noise = std::sqrt(floor.variance);
  const double height = std::ranges::max(psf.values) - floor.mean;
  if (height <= least_height * noise) return {};
  const PsfBackground background{floor.mean, noise, noise / std::sqrt(floor.count)};
  if (is_flat(floor.mean, blocks[blocks.size() / 2].mean - floor.mean, height)) return background;
  // A camera's noise is white, and about as strong in most places as in the darkest.
  const bool is_noisy = floor.roughness > 0.4 * floor.variance && noise > 1e-7 * height &&
                        median_roughness(blocks) < 8 * floor.variance;
  // In a tight crop of a bright bead, light hides both signs, and only the whole numbers tell of a camera.
  if ((is_noisy || (is_counts && noise > 0)) && !is_mirrored(psf, noise)) return background;
  return {};
}

/// For a crop so small that most blocks hold light. The rim is the fifth of it that is farthest from the
/// peak.
std::optional<PsfBackground> from_rim(const PsfVolume& psf) {
  if (std::ranges::max(psf.extents) < 7 || psf.size() > largest_small_crop) return {};
  const auto top = std::ranges::max_element(psf.values);
  const Triple peak = psf.place_of(top - psf.values.begin());
  std::vector<std::pair<double, double>> by_distance;
  for (std::int64_t at = 0; at < psf.size(); ++at) {
    double square = 0;
    for (const Axis axis : {z_axis, y_axis, x_axis})
      square += std::pow(
          static_cast<double>(psf.place_of(at)[axis] - peak[axis]) / static_cast<double>(psf.extents[axis]),
          2);
    by_distance.emplace_back(square, psf.values[at]);
  }
  std::ranges::stable_sort(by_distance, std::greater(), &std::pair<double, double>::first);
  PsfVolume line{{1, 1, psf.size()}};
  std::ranges::transform(by_distance, line.values.begin(), &std::pair<double, double>::second);
  const std::int64_t count = std::max<std::int64_t>(psf.size() / 5, 2);
  const Block rim = survey(line, {0, 0, 0}, {1, 1, count});
  const Block inner = survey(line, {0, 0, count}, {1, 1, 2 * count});
  const double noise = std::sqrt(rim.variance);
  const double height = *top - rim.mean;
  if (height <= least_height * noise || noise > 0.25 * std::abs(rim.mean) ||
      !is_flat(rim.mean, inner.mean - rim.mean, height))
    return {};
  return PsfBackground{rim.mean, noise, noise / std::sqrt(rim.count)};
}

}  // namespace

std::optional<PsfBackground> find_background(const PsfVolume& psf, bool is_counts) {
  const std::optional<PsfBackground> floor = from_blocks(psf, blocks_of(psf), is_counts);
  const std::optional<PsfBackground> rim = from_rim(psf);
  if (!floor || !rim) return floor ? floor : rim;
  // Light can only raise an estimate, while choosing the darkest blocks lowers theirs by chance.
  return floor->level + 3 * floor->error < rim->level ? floor : rim;
}

void remove_background(PsfVolume& psf, const PsfBackground& background) {
  // Each voxel takes the mean over the smallest box in which the voxels that are still open show light.
  PsfVolume rest = psf;
  for (double& value : rest.values) value -= background.level;
  PsfVolume open{psf.extents, std::vector<double>(psf.size(), 1)};
  std::ranges::fill(psf.values, 0);
  for (const std::int64_t reach : {0, 1, 2, 4, 8, 16}) {
    const PsfVolume sums = reach == 0 ? rest : box_sums(rest, reach);
    const PsfVolume counts = reach == 0 ? open : box_sums(open, reach);
    const double threshold = (reach == 0 ? 5 : reach == 1 ? 4 : 3) * background.noise;
    for (std::int64_t at = 0; at < psf.size(); ++at) {
      if (open.values[at] == 0) continue;
      const double mean = sums.values[at] / counts.values[at];
      if (mean <= threshold / std::sqrt(counts.values[at]) + 2 * background.error) continue;
      psf.values[at] = mean;
      rest.values[at] = open.values[at] = 0;
    }
  }
}

}  // namespace faltung::deconvolution
