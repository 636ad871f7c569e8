#include "conformance/hard_data.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <stdexcept>

namespace faltung::test {
namespace {

double unit_interval(std::uint64_t bits) { return static_cast<double>(bits >> 11) * 0x1p-53; }

double ten_to(double exponent) { return std::pow(10.0, exponent); }

double sky(Site& site) { return 0.01 + 0.002 * site.noise(); }

/// Magnitudes that vary over up to `decades` on both sides of 1.
std::vector<Scene> wide_ranges(double decades) {
  return {
      {"log-uniform", [=](Site& s) { return std::copysign(1.0, s.noise()) * ten_to(decades * s.noise()); }},
      {"heavy tail", [](Site& s) { return std::pow(1 - s.uniform(), -3); }},
      {"ramp", [=](Site& s) { return ten_to(decades * s.centred()[2]); }},
      {"noisy slope", [](Site& s) { return s.noise() * ten_to(-9 * s.centred()[1] - 4 * s.centred()[2]); }},
      {"terraces", [=](Site& s) { return s.uniform() * ten_to(decades * (2 * s.of_cube(37) - 1)); }},
      {"low terraces", [=](Site& s) { return s.noise() * ten_to(-decades / 6 * s.of_cube(37)); }},
      {"huge", [=](Site& s) { return s.noise() * ten_to(decades); }},
      {"tiny", [=](Site& s) { return s.noise() * ten_to(-decades); }},
      {"huge beside tiny",
       [=](Site& s) { return s.uniform() * ten_to(s.of_cube(53) < 0.5 ? decades : -decades); }},
      // These two underflow inside the image.
      {"blob", [=](Site& s) { return ten_to(-1.6 * decades * s.squared_radius()); }},
      {"negative decay", [=](Site& s) { return -ten_to(-1.4 * decades * std::sqrt(s.squared_radius())); }},
  };
}

std::vector<Scene> sparse_scenes(double decades) {
  return {
      {"sparse", [](Site& s) { return s.uniform() < 1e-3 ? s.uniform() : 0; }},
      {"sparse and wide",
       [=](Site& s) { return s.uniform() < 5e-3 ? s.noise() * ten_to(decades * s.noise()) : 0; }},
      {"half zeros", [](Site& s) { return std::max(s.noise(), 0.0); }},
      {"mask", [](Site& s) { return s.of_cube(41) < 0.6 && s.of_cube(7) < 0.3 ? 1.0 : 0.0; }},
      {"blank regions", [](Site& s) { return s.of_cube(43) < 0.4 ? 0 : std::pow(s.noise(), 6); }},
  };
}

std::vector<Scene> bright_spots(double largest) {
  const auto stars = [](double share, double value) {
    return [=](Site& s) { return s.uniform() < share ? value : sky(s); };
  };
  return {
      {"stars", stars(2e-4, 1e7)},
      {"crowded stars", stars(6e-3, 1e7)},
      {"markers", stars(3e-4, -largest)},
      {"stars of every size",
       [](Site& s) { return sky(s) * (s.uniform() < 2e-3 ? ten_to(14 * s.uniform()) : 1); }},
      {"bright corners",
       [](Site& s) {
         const auto is_at_an_end = [](double c) { return c == 0 || std::abs(c) == 1; };
         return std::ranges::all_of(s.centred(), is_at_an_end) ? 1e9 : sky(s);
       }},
      {"bright lines", [](Site& s) { return std::fmod(s.x, 97) == 40 || s.y == 64 ? 1e8 : sky(s); }},
      // Windows in the smallest of these holes see no bright sample, while a coarse look at the block would.
      {"dim holes",
       [](Site& s) { return s.uniform() * (s.of_cube(13) < 0.03 || s.of_cube(31) < 0.1 ? 1e-7 : 1e5); }},
      {"dim rim",
       [](Site& s) {
         const double reach = std::ranges::max(s.centred(), {}, [](double c) { return std::abs(c); });
         return s.uniform() * (std::abs(reach) > 0.88 ? 1e-12 : 1);
       }},
  };
}

}  // namespace

Site::Site(const Shape& shape, std::uint64_t seed) : seed_(seed), engine_(seed) {
  if (shape.size() > extents_.size()) throw std::invalid_argument("a painted array has up to three axes");
  std::copy_backward(shape.begin(), shape.end(), extents_.end());
}

double Site::uniform() { return unit_interval(engine_()); }

double Site::of_cube(double side) const {
  std::uint64_t bits = seed_;
  for (const double part : {side, z / side, y / side, x / side}) {
    bits = (bits + static_cast<std::uint64_t>(part) + 1) * 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 31)) * 0xbf58476d1ce4e5b9;
  }
  return unit_interval(bits);
}

std::array<double, 3> Site::centred() const {
  const auto along = [](double index, double extent) {
    return extent == 1 ? 0 : 2 * index / (extent - 1) - 1;
  };
  return {along(z, extents_[0]), along(y, extents_[1]), along(x, extents_[2])};
}

double Site::squared_radius() const {
  const auto [w, v, u] = centred();
  return w * w + v * v + u * u;
}

bool Site::advance() {
  if (++x < extents_[2]) return true;
  x = 0;
  if (++y < extents_[1]) return true;
  y = 0;
  return ++z < extents_[0];
}

reference::Tensor painted(const Shape& shape, const Painter& painter, std::uint64_t seed) {
  reference::Tensor tensor{shape, {}};
  Site site(shape, seed);
  do tensor.values.push_back(painter(site));
  while (site.advance());
  return tensor;
}

std::vector<Scene> hard_scenes(ElementType type) {
  const bool is_wide = type == ElementType::float64;
  const double decades = is_wide ? 300 : 35;
  std::vector<Scene> all = wide_ranges(decades);
  for (const auto& more : {sparse_scenes(decades), bright_spots(is_wide ? 1.7e308 : 3.4e38)})
    all.insert(all.end(), more.begin(), more.end());
  return all;
}

std::vector<Scene> gap_patterns() {
  const auto scattered = [](double share) {
    return [=](Site& s) { return s.uniform() < share ? NAN : 1.0; };
  };
  return {
      {"scattered NaN", scattered(1e-3)},
      {"a third NaN", scattered(0.3)},
      {"nearly all NaN", scattered(0.997)},
      {"NaN outside a disk", [](Site& s) { return s.squared_radius() > 0.7 ? NAN : 1.0; }},
      {"square gaps", [](Site& s) { return s.of_cube(29) < 0.2 || s.of_cube(11) < 0.1 ? NAN : 1.0; }},
      {"dead lines", [](Site& s) { return std::fmod(s.x, 64) == 63 || s.y == 32 ? NAN : 1.0; }},
      {"infinities", [](Site& s) { return s.uniform() < 4e-4 ? std::copysign(INFINITY, s.noise()) : 1.0; }},
      {"infinities among gaps",
       [](Site& s) { return s.uniform() < 4e-4    ? INFINITY
                            : s.of_cube(17) < 0.1 ? NAN
                                                  : 1.0; }},
  };
}

Painter scene_named(const std::string& name, ElementType type) {
  for (const auto& scenes : {hard_scenes(type), gap_patterns()}) {
    const auto found = std::ranges::find(scenes, name, &Scene::name);
    if (found != scenes.end()) return found->painter;
  }
  throw std::invalid_argument("no scene is named " + name);
}

Painter with_gaps(const Painter& scene, const Painter& gaps) {
  return [=](Site& site) {
    const double gap = gaps(site);
    return std::isfinite(gap) ? scene(site) : gap;
  };
}

Array kernel_of(const Shape& shape, const Painter& painter) {
  reference::Tensor taps = painted(shape, painter, 2);
  double norm = 0;
  for (const double tap : taps.values) norm += std::abs(tap);
  for (double& tap : taps.values) tap /= norm;
  return reference::array_of(taps, ElementType::float64);
}

Array kernel_named(const std::string& name, const Shape& shape) {
  const auto bell = [](Site& s) {
    const auto [w, v, u] = s.centred();
    return std::exp(-7.7 * (s.squared_radius() + u * v + v * w));
  };
  const std::map<std::string, Painter> painters{
      {"bell", bell},
      {"gaussian", [](Site& s) { return std::exp(-8 * s.squared_radius()); }},
      {"disk", [](Site& s) { return s.squared_radius() <= 1 ? 1.0 : 0.0; }},
      {"ring", [](Site& s) { return std::abs(s.squared_radius() - 0.75) < 0.3 ? 1.0 : 0.0; }},
      {"delta", [](Site& s) { return s.z + s.y == 0 && s.x == 1 ? 1.0 : 0.0; }},
      {"box", [](Site&) { return 1.0; }},
      {"positive", [](Site& s) { return s.uniform(); }},
      {"negative", [=](Site& s) { return -bell(s); }},
      {"random", [](Site& s) { return s.noise(); }},
      {"ripple", [=](Site& s) { return bell(s) * std::cos(s.x + s.y / 2); }},
  };
  return kernel_of(shape, painters.at(name));
}

}  // namespace faltung::test
