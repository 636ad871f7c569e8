#include "ops/masks/surface_distances.hpp"

#include <algorithm>
#include <unordered_map>

#include "core/fail.hpp"
#include "ops/masks/distance_summary.hpp"
#include "runtime/cpu/cpu.hpp"

namespace faltung::masks {
namespace {

struct SurfacePass {
  Layer layer;
  std::vector<std::size_t> structures;
};

/// Each structure joins the first pass after all those that hold one of its labels.
std::vector<SurfacePass> passes_for(std::span<const Structure> structures) {
  std::vector<SurfacePass> passes;
  std::array<std::unordered_map<std::int64_t, std::size_t>, 2> first_free;
  for (std::size_t index = 0; index < structures.size(); ++index) {
    const std::array<std::span<const std::int64_t>, 2> labels{structures[index].predicted,
                                                              structures[index].actual};
    std::size_t number = 0;
    for (const int side : {0, 1}) {
      for (const std::int64_t label : labels.at(side)) number = std::max(number, first_free.at(side)[label]);
    }
    SurfacePass& pass = number < passes.size() ? passes[number] : passes.emplace_back();
    pass.structures.push_back(index);
    for (const int side : {0, 1}) {
      for (const std::int64_t label : labels.at(side)) {
        first_free.at(side)[label] = number + 1;
        pass.layer.members.at(side).push_back({label, pass.layer.surfaces});
      }
      ++pass.layer.surfaces;
    }
  }
  for (SurfacePass& pass : passes) {
    for (auto& members : pass.layer.members) std::ranges::sort(members, {}, &Layer::Member::label);
  }
  return passes;
}

}  // namespace

std::vector<SurfaceDistances> measure_surfaces(Engine& engine, std::span<const Structure> structures,
                                               const Spacing& spacing, Convention convention,
                                               const std::function<bool(double)>& on_progress) {
  const SurfaceGrid grid(engine.shape(), spacing, convention == Convention::deepmind);
  const std::vector<SurfacePass> passes = passes_for(structures);
  std::vector<SurfaceDistances> distances(structures.size());
  double passes_done = 0;
  const auto advance = [&](double share) {
    if (on_progress && !on_progress((passes_done + share) / static_cast<double>(passes.size())))
      fail(ErrorKind::cancelled, "the comparison was cancelled");
  };
  for (const SurfacePass& pass : passes) {
    Samples samples = engine.measure(pass.layer, grid, advance);
    parallel_for(std::ssize(pass.structures), num_threads(), [&](std::int64_t index, int) {
      const std::size_t structure = pass.structures[index];
      distances[structure] =
          summarise(samples[2 * index], samples[2 * index + 1], convention, structures[structure].tolerance);
    });
    advance(1);
    ++passes_done;
  }
  return distances;
}

}  // namespace faltung::masks
