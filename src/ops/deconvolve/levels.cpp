#include "ops/deconvolve/levels.hpp"

#include <algorithm>
#include <cmath>

#include "core/element_traits.hpp"
#include "core/fail.hpp"

namespace faltung::deconvolution {
namespace {

/// Four standard deviations of noise about zero. A few dead pixels are clipped instead, since a large shift
/// slows the iterations down. Noise alone lies below zero by twice its mean light, so what lies far deeper is
/// a mark such as -1e30.
double shift_for(const SampleTotals& totals) {
  const double deficit = std::min(totals.deficit, 4 * mean_light(totals) * totals.negatives);
  return deficit == 0 ? 0 : 5 * deficit / std::max(totals.negatives, totals.count / 100);
}

}  // namespace

Levels levels_of(const SampleTotals& totals, const Request& request) {
  const bool is_wide = request.real_type == ElementType::float64;
  // All the light may gather in one voxel that is hardly seen.
  if (const double sum = std::max(totals.light, totals.deficit); !(sum < (is_wide ? 1e302 : 1e33))) {
    fail(ErrorKind::overflow,
         "the image's magnitudes add up to {:.3g}, too much for {}; scale it{}, and mark missing samples by "
         "NaN",
         sum, name_of(request.real_type), is_wide ? "" : " or ask for float64");
  }
  const double first = mean_light(totals);
  if (first == 0) return {};
  const double background = request.options.background;
  const double shift = std::max(shift_for(totals), -background);
  const int exponent = std::ilogb(first + std::abs(background) + shift);
  const bool keeps_unit = is_integer(request.sample_type) || (exponent >= -10 && exponent <= 16);
  const int widest = is_wide ? 1000 : 120;
  const double unit = keeps_unit ? 1 : std::ldexp(1.0, std::clamp(exponent, -widest, widest));
  // Light this faint beside the background is lost in rounding, and its floors would underflow.
  if (first / unit < 1e-24) return {};
  return {unit, first / unit, background / unit, shift / unit};
}

void add(SampleTotals& sum, const SampleTotals& part) {
  sum.count += part.count;
  sum.light += part.light;
  sum.negatives += part.negatives;
  sum.deficit += part.deficit;
}

}  // namespace faltung::deconvolution
