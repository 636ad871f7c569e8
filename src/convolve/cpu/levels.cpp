#include "convolve/cpu/levels.hpp"

#include <algorithm>
#include <cmath>

#include "convolve/cpu/scans.hpp"

namespace faltung::cpu {
namespace {

constexpr double safe_range = 0x1p40;

bool is_safe(double peak) { return peak >= 1 / safe_range && peak <= safe_range; }

double square(double value) { return value * value; }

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
  const int exponent = excess_exponent<T>(neighbours.peak);
  if (exponent == 0 && std::isinf(ceiling) && !neighbours.has_nan) {
    const Scan scan = code.scan(samples, count);
    if (std::isfinite(scan.squares) && (scan.peak == 0 || is_safe(scan.peak))) return levels_from(scan, 1);
  }
  T scale = std::ldexp(T{1}, -exponent);
  Scan scan = code.scan_under(samples, count, ceiling, scale);
  if (scan.peak != 0 && !is_safe(scan.peak * scale)) {
    scale = std::ldexp(T{1}, -excess_exponent<T>(scan.peak));
    scan = code.scan_under(samples, count, ceiling, scale);
  }
  return levels_from(scan, scale);
}

template int excess_exponent<float>(double);
template int excess_exponent<double>(double);
template Levels levels_of(const float*, std::int64_t, float, const Levels&);
template Levels levels_of(const double*, std::int64_t, double, const Levels&);

}  // namespace faltung::cpu
