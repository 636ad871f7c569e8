#include "ops/convolve/cpu/levels.hpp"

#include <algorithm>
#include <cmath>

#include "ops/convolve/cpu/scans.hpp"

namespace faltung::convolution::cpu {
namespace {

constexpr double safe_range = 0x1p40;

bool is_safe(double peak) { return peak >= 1 / safe_range && peak <= safe_range; }

double square(double value) { return value * value; }

bool is_ordinary(const Levels& levels) {
  return !levels.has_nan && (levels.peak == 0 || is_safe(levels.peak));
}
bool is_ordinary(const Scan& scan, double scale) {
  return std::isfinite(scan.squares) && (scan.peak == 0 || is_safe(scan.peak * scale));
}

Levels levels_from(const Scan& scan, double scale) {
  return {scan.peak, scan.least, scan.peak == 0 ? 0 : scan.squares / square(scan.peak * scale), scan.has_nan,
          scan.has_infinity};
}

}  // namespace

Levels& Levels::operator+=(const Levels& other) {
  if (other.peak > peak) {
    squares = squares * square(peak / other.peak) + other.squares;
    peak = other.peak;
  } else if (other.peak > 0) {
    squares += other.squares * square(other.peak / peak);
  }
  least = std::min(least, other.least);
  has_nan |= other.has_nan;
  has_infinity |= other.has_infinity;
  return *this;
}

template <class T>
int excess_exponent(double peak) {
  constexpr int most = std::numeric_limits<T>::max_exponent - 2;
  return peak == 0 || is_safe(peak) ? 0 : std::clamp(std::ilogb(peak), -most, most);
}

template <class T>
Levels levels_of(const T* samples, std::int64_t count, T ceiling, const Levels& neighbours) {
  const ScanCode<T>& code = scan_code<T>();
  if (std::isinf(ceiling) && is_ordinary(neighbours)) {
    const Scan scan = code.scan(samples, count);
    if (is_ordinary(scan, 1)) return levels_from(scan, 1);
  }
  T scale = std::ldexp(T{1}, -excess_exponent<T>(neighbours.peak));
  Scan scan = code.scan_under(samples, count, ceiling, scale);
  if (scan.peak != 0 && !is_safe(scan.peak * scale)) {
    scale = std::ldexp(T{1}, -excess_exponent<T>(scan.peak));
    scan = code.scan_under(samples, count, ceiling, scale);
  }
  return levels_from(scan, scale);
}

template <class T>
std::optional<Levels> copy_with_levels(const Grid& from, T* to, const Triple& extent,
                                       const Levels& neighbours) {
  if (neighbours.has_nan) return std::nullopt;
  const int exponent = excess_exponent<T>(neighbours.peak);
  const T scale = exponent == 0 ? 1 : std::ldexp(T{1}, -exponent);
  const Scan scan = scan_code<T>().scan_copying(from, to, extent, scale);
  return is_ordinary(scan, scale) ? std::optional(levels_from(scan, scale)) : std::nullopt;
}

template std::optional<Levels> copy_with_levels(const Grid&, float*, const Triple&, const Levels&);
template std::optional<Levels> copy_with_levels(const Grid&, double*, const Triple&, const Levels&);
template int excess_exponent<float>(double);
template int excess_exponent<double>(double);
template Levels levels_of(const float*, std::int64_t, float, const Levels&);
template Levels levels_of(const double*, std::int64_t, double, const Levels&);

}  // namespace faltung::convolution::cpu
