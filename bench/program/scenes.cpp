#include "program/scenes.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "program/data.hpp"
#include "program/tasks.hpp"

namespace faltung::bench {
namespace {

constexpr double star = 1e7;
constexpr int lone_stars = 10;
constexpr double rare = 1e-3;

/// What a scene may know of the sample that it makes.
struct Site {
  Triple extents;
  Triple place;
  Random random;
  double least_exponent;  ///< Under which `exp` gives 0 in the image's type.
};

/// The same stream for every sample of a cube of `side`.
Random random_of_cell(const Site& site, std::int64_t side) {
  const auto [z, y, x] = site.place;
  Random mixer(static_cast<std::uint64_t>(((z / side) << 42) ^ ((y / side) << 21) ^ (x / side)));
  return Random(static_cast<std::uint64_t>(mixer.below(std::int64_t{1} << 52)));
}

/// The squared distance from the image's centre, where the middle of each face is at 1.
double squared_radius(const Site& site) {
  double squares = 0;
  for (const Axis axis : {z_axis, y_axis, x_axis}) {
    const auto extent = static_cast<double>(site.extents[axis]);
    const double offset = (2 * static_cast<double>(site.place[axis]) + 1 - extent) / extent;
    squares += offset * offset;
  }
  return squares;
}

/// A share of the cubes of `side` hold one round lump each. This is 1 at its centre, and 0 from its rim on.
double lump(const Site& site, std::int64_t side, double share) {
  Random cell = random_of_cell(site, side);
  if (cell.uniform() >= share) return 0;
  const double radius = static_cast<double>(side) * (0.1 + 0.2 * cell.uniform());
  double squares = 0;
  for (const Axis axis : {z_axis, y_axis, x_axis}) {
    if (site.extents[axis] == 1) continue;
    const double centre = radius + (static_cast<double>(side) - 2 * radius) * cell.uniform();
    const double offset = static_cast<double>(site.place[axis] % side) - centre;
    squares += offset * offset;
  }
  return std::max(1 - squares / (radius * radius), 0.0);
}

double noise(Site& site) { return 2 * site.random.uniform() - 1; }

double sky(Site& site) { return 0.01 + 0.002 * noise(site); }

/// Flat patches, shading and grain, clipped to 8 bits, so that shadows are black with a rim of specks.
double photo(Site& site) {
  const double patch = random_of_cell(site, 173).uniform();
  const double shade = std::sin(static_cast<double>(site.place[x_axis]) / 97 + 9 * patch) *
                       std::cos(static_cast<double>(site.place[y_axis] + site.place[z_axis]) / 131);
  const double light = 270 * patch - 35 + 50 * shade + 90 * lump(site, 47, 0.2) + 3 * noise(site);
  return std::clamp(std::floor(light), 0.0, 255.0);
}

/// Nuclei of 300 to 60,000 counts over a camera's offset of 100, with shot noise.
double microscopy(Site& site) {
  const double height = lump(site, 61, 0.5);
  const double strength = random_of_cell(site, 61).uniform();
  const double photons = 20 + (height > 0 ? 300 * std::pow(200, 2 * strength) * height : 0);
  return std::floor(100 + photons + 1.7 * std::sqrt(photons) * noise(site));
}

double mask(Site& site) {
  return lump(site, 61, 0.3) > 0 && random_of_cell(site, 427).uniform() < 0.9 ? 1 : 0;
}

double crowded(Site& site) {
  constexpr std::int64_t side = 64;
  Random cell = random_of_cell(site, side);
  for (const Axis axis : {x_axis, y_axis, z_axis}) {
    if (site.place[axis] % side != cell.below(std::min(side, site.extents[axis]))) return sky(site);
  }
  return star;
}

double sparse(Site& site) { return site.random.uniform() < rare ? site.random.uniform() : 0; }

/// It underflows four fifths of the way to the edge.
double blob(Site& site) { return std::exp(site.least_exponent * squared_radius(site) / 0.64); }

double scattered_nan(Site& site) { return site.random.uniform() < rare ? NAN : site.random.uniform(); }

/// A disk that nearly touches the edges, as in a radio map.
double blank(Site& site) { return squared_radius(site) > 0.95 ? NAN : site.random.uniform(); }

template <class T>
void paint(const std::string& name, T* samples, const Triple& extents) {
  static const std::map<std::string, double (*)(Site&)> painters{
      {"noise", noise},   {"photo", photo}, {"microscopy", microscopy},
      {"mask", mask},     {"stars", sky},   {"crowded", crowded},
      {"sparse", sparse}, {"blob", blob},   {"scattered-nan", scattered_nan},
      {"blank", blank}};
  const auto painter = painters.at(name);
  constexpr std::int64_t chunk = 1 << 16;
  const std::int64_t count = volume(extents);
  on_every_core((count + chunk - 1) / chunk, [&](std::int64_t part) {
    Site site{extents, place_of(part * chunk, extents), Random(static_cast<std::uint64_t>(part) << 32),
              std::log(static_cast<double>(std::numeric_limits<T>::denorm_min()))};
    for (std::int64_t index = part * chunk; index < std::min((part + 1) * chunk, count); ++index) {
      if (site.place[x_axis] == extents[x_axis]) site.place = place_of(index, extents);
      samples[index] = static_cast<T>(painter(site));
      ++site.place[x_axis];
    }
  });
  if (name != "stars") return;
  Random random(4);
  for (int turn = 0; turn < lone_stars; ++turn) samples[random.below(count)] = star;
}

}  // namespace

bool has_gaps(const std::string& name) { return name == "scattered-nan" || name == "blank"; }

Array scene(const std::string& name, ElementType type, const Shape& shape) {
  Array image(type, shape);
  if (type == ElementType::float64) {
    paint(name, image.data<double>(), triple_of(shape));
  } else {
    paint(name, image.data<float>(), triple_of(shape));
  }
  return image;
}

}  // namespace faltung::bench
