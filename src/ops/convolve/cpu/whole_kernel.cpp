#include "ops/convolve/cpu/whole_kernel.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "ops/convolve/cpu/line_sums.hpp"

namespace faltung::convolution::cpu {
namespace {

using Tap = WholeKernel::Tap;

/// Splits the kernel's taps into a column and a row, if it is their product and they are fewer.
void separate(WholeKernel& kernel) {
  const Tap corner = kernel.last.front();
  std::vector<Tap> row;
  std::vector<Tap> column;
  int divisor = 0;
  for (const Tap& tap : kernel.last) {
    if (tap.row == corner.row) divisor = std::gcd(divisor, tap.value);
  }
  for (const Tap& tap : kernel.last) {
    if (tap.row == corner.row) row.push_back({0, tap.column, static_cast<std::int16_t>(tap.value / divisor)});
    if (tap.column == corner.column)
      column.push_back({tap.row, 0, static_cast<std::int16_t>(tap.value / row.front().value)});
  }
  if (row.size() * column.size() != kernel.last.size() || row.size() + column.size() >= kernel.last.size())
    return;
  for (std::size_t index = 0; index < kernel.last.size(); ++index) {
    const Tap& tap = kernel.last[index];
    const Tap& down = column[index / row.size()];
    const Tap& across = row[index % row.size()];
    if (tap.row != down.row || tap.column != across.column || tap.value != down.value * across.value) return;
  }
  kernel.first = column;
  kernel.last = row;
}

}  // namespace

double snapped(double value) {
  const double brief = std::abs(value) < 1e30 ? static_cast<float>(value) : value;
  return std::abs(value - brief) <= 0x1p-50 * std::abs(value) ? brief : value;
}

std::optional<double> make_whole(std::vector<double>& taps) {
  double least = std::numeric_limits<double>::infinity();
  for (const double tap : taps) least = tap == 0 ? least : std::min(least, std::abs(tap));
  for (int parts = 1; parts <= 16 && least > 1e-30 && std::isfinite(least); ++parts) {
    const auto whole = [&](double tap) { return snapped(tap / least * parts); };
    const auto is_whole = [&](double tap) {
      return std::abs(whole(tap)) < 0x1p20 && whole(tap) == std::rint(whole(tap));
    };
    if (!std::ranges::all_of(taps, is_whole)) continue;
    std::ranges::transform(taps, taps.begin(), whole);
    return least / parts;
  }
  return std::nullopt;
}

std::optional<WholeKernel> whole_kernel(std::vector<double> taps, std::int64_t width) {
  const std::optional<double> gain = make_whole(taps);
  if (!gain) return std::nullopt;
  double highest = 0;
  double lowest = 0;
  for (const double tap : taps) (tap > 0 ? highest : lowest) += 255 * tap;
  if (highest - lowest > 0xfff0 || (highest - lowest) * *gain >= largest_rounded_sum) return std::nullopt;
  WholeKernel kernel;
  kernel.gain = static_cast<float>(*gain);
  if (std::max(highest, -lowest) > 0x7fff) kernel.centre = static_cast<std::int16_t>((highest + lowest) / 2);
  for (std::int64_t index = 0; index < std::ssize(taps); ++index) {
    if (taps[index] != 0)
      kernel.last.push_back({index / width, index % width, static_cast<std::int16_t>(taps[index])});
  }
  separate(kernel);
  return kernel;
}

}  // namespace faltung::convolution::cpu
