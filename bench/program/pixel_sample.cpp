#include "program/pixel_sample.hpp"

#include <algorithm>
#include <cmath>

#include "program/data.hpp"
#include "program/tasks.hpp"

namespace faltung::bench {
namespace {

using Indices = std::vector<std::int64_t>;

constexpr std::int64_t image_bands = 16;
constexpr std::int64_t result_bands = 512;
constexpr int random_pixels = 4096;

/// The notable samples of a run of an array.
struct Band {
  std::int64_t lowest = 0;
  std::int64_t highest = 0;
  std::int64_t faintest = 0;  ///< Of those that are not zero.
  std::int64_t edge = 0;      ///< Where zeros or NaN begin or end, the first such place from mid-run on.
};

template <class T>
Band survey(const T* samples, std::int64_t first, std::int64_t end) {
  Band band{first, first, first, first};
  double lowest = INFINITY;
  double highest = -INFINITY;
  double faintest = INFINITY;
  for (std::int64_t index = first; index < end; ++index) {
    const double sample = samples[index];
    if (sample < lowest) lowest = sample, band.lowest = index;
    if (sample > highest) highest = sample, band.highest = index;
    if (std::abs(sample) < faintest && sample != 0) faintest = std::abs(sample), band.faintest = index;
  }
  const auto differ = [](T a, T b) { return (a == 0) != (b == 0) || std::isnan(a) != std::isnan(b); };
  const T* const edge = std::adjacent_find(samples + (first + end) / 2, samples + end, differ);
  if (edge != samples + end) band.edge = edge - samples;
  return band;
}

std::vector<Band> survey(const ConstView& array, std::int64_t most_bands) {
  const std::int64_t count = std::min(most_bands, array.size());
  std::vector<Band> bands(count);
  on_every_core(count, [&](std::int64_t band) {
    const std::int64_t first = band * array.size() / count;
    const std::int64_t end = (band + 1) * array.size() / count;
    bands[band] = array.type() == ElementType::float64 ? survey(array.data<double>(), first, end)
                                                       : survey(array.data<float>(), first, end);
  });
  return bands;
}

/// Steps from a sample to outputs: across its footprint and over the rim, and by powers of two, where a
/// transform's butterflies leave ghosts of a bright one.
Indices steps_along(std::int64_t taps) {
  const std::int64_t radius = taps / 2;
  Indices steps{0, 1, radius / 4, radius / 2, 3 * radius / 4, radius - 1, radius, radius + 1, taps};
  for (std::int64_t ghost = 8; ghost <= 512; ghost *= 2) steps.push_back(ghost);
  return steps;
}

/// Outputs on the axes and the diagonals through `centre`.
void add_surroundings(Indices& pixels, const Triple& centre, const Triple& extents, const Triple& kernel) {
  const std::array steps{steps_along(kernel[z_axis]), steps_along(kernel[y_axis]),
                         steps_along(kernel[x_axis])};
  for (std::int64_t way = 0; way < 27; ++way) {
    const Triple direction = place_of(way, {3, 3, 3});
    for (std::size_t step = 0; step < steps[0].size(); ++step) {
      std::int64_t index = 0;
      for (const Axis axis : {z_axis, y_axis, x_axis}) {
        const std::int64_t place = centre[axis] + (direction[axis] - 1) * steps[axis][step];
        index = index * extents[axis] + std::clamp<std::int64_t>(place, 0, extents[axis] - 1);
      }
      pixels.push_back(index);
    }
  }
}

}  // namespace

Indices pixels_to_check(const ConstView& image, const Shape& kernel, const ConstView& out) {
  const Triple extents = triple_of(image.shape());
  const std::int64_t last = image.size() - 1;
  Indices landmarks{0, extents[x_axis] - 1, last - extents[x_axis] + 1, last};
  for (const Band& band : survey(image, image_bands))
    landmarks.insert(landmarks.end(), {band.highest, band.edge});

  Indices pixels;
  for (const std::int64_t landmark : landmarks)
    add_surroundings(pixels, place_of(landmark, extents), extents, triple_of(kernel));
  // Stray rounding on zeros or on a dim sky is extreme in its band, so the result itself points to it.
  for (const Band& band : survey(out, result_bands))
    pixels.insert(pixels.end(),
                  {band.lowest, band.highest, band.faintest, band.edge, std::min(band.edge + 1, last)});
  Random random(3);
  for (int turn = 0; turn < random_pixels; ++turn) pixels.push_back(random.below(image.size()));

  std::ranges::sort(pixels);
  pixels.erase(std::unique(pixels.begin(), pixels.end()), pixels.end());
  return pixels;
}

}  // namespace faltung::bench
