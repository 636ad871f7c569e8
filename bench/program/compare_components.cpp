#include <algorithm>
#include <queue>
#include <random>
#include <utility>

#include "faltung/components.hpp"
#include "program/compare_cases.hpp"
#include "program/timing.hpp"

namespace faltung::bench {
namespace {

Array coin_tosses(const Shape& shape) {
  Array mask(ElementType::boolean, shape);
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  std::generate_n(mask.data<bool>(), mask.size(), [&] { return random() % 2 == 0; });
  return mask;
}

/// Visits the voxels of a cube that lie at most a step away along each axis.
template <class Visit>
void around(std::int64_t voxel, std::int64_t side, const Visit& visit) {
  const auto near = [side](std::int64_t place) {
    return std::pair(std::max<std::int64_t>(place - 1, 0), std::min(place + 2, side));
  };
  const auto [z_begin, z_end] = near(voxel / side / side);
  const auto [y_begin, y_end] = near(voxel / side % side);
  const auto [x_begin, x_end] = near(voxel % side);
  for (std::int64_t z = z_begin; z < z_end; ++z) {
    for (std::int64_t y = y_begin; y < y_end; ++y) {
      for (std::int64_t x = x_begin; x < x_end; ++x) visit((z * side + y) * side + x);
    }
  }
}

/// Floods each component from its first voxel and wipes it out. All of it must have had the next number.
bool are_components(const Array& labels, const Components& found) {
  const Array copied = copy_to(labels);
  const Array downloaded = copy_to(found.numbers);
  const std::byte* const given = labels.data();
  std::byte* const left = copied.data();
  const std::int32_t* const numbers = downloaded.data<std::int32_t>();
  const std::int64_t side = labels.shape()[0];
  std::queue<std::int64_t> open;
  std::int64_t count = 0;
  for (std::int64_t seed = 0; seed < side * side * side; ++seed) {
    if (given[seed] == std::byte{} && numbers[seed] != 0) return false;
    if (left[seed] == std::byte{}) continue;
    const auto take = [&](std::int64_t voxel) {
      if (left[voxel] != given[seed]) return;
      left[voxel] = {};
      open.push(voxel);
    };
    ++count;
    for (take(seed); !open.empty(); open.pop()) {
      if (numbers[open.front()] != count) return false;
      around(open.front(), side, take);
    }
  }
  return count == found.count;
}

CompareTime time_labelling(const char* name, const Array& host, const std::string& device, double budget_ms) {
  const Array labels = device == "cpu" ? host : copy_to(host, device);
  std::optional<Components> found;
  const auto work = [&] {
    found.reset();
    found = label_components(labels, {.device = device});
  };
  const double ms = time_work(work, device, budget_ms).run_ms;
  return {name, host.shape(), host.size() * (1 + size_of(ElementType::int32)), ms,
          found && are_components(host, *found)};
}

}  // namespace

std::vector<CompareTime> time_components(const Array& labels, const std::string& device, double budget_ms) {
  return {time_labelling("components", labels, device, budget_ms),
          time_labelling("components-noise", coin_tosses(labels.shape()), device, budget_ms)};
}

}  // namespace faltung::bench
