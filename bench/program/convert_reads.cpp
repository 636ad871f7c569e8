#include "program/convert_reads.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <map>

#include "core/layout.hpp"
#include "ops/convolve/solver.hpp"
#include "ops/convolve/taps.hpp"
#include "program/data.hpp"
#include "program/timing.hpp"
#include "runtime/registry.hpp"

namespace faltung::bench {
namespace {

constexpr std::size_t tilings_per_way = 3;

std::string way_of(const Candidate& candidate) {
  if (candidate.method == "direct") return "loads";
  return fmt::format("texture {}{}", candidate.parameters.contains("converting") ? "converting" : "raw",
                     candidate.parameters.contains("texel") ? " x4" : "");
}

/// For each way, the fastest of its most promising tilings.
std::map<std::string, Candidate> fastest_of_each_way(const convolution::Reduction& reduction,
                                                     const Device& device) {
  const Search search = convolution::planner.search(reduction.problem, device, "auto");
  std::vector<Candidate> offered = search.enumerate(search.problem.sizes);
  std::ranges::stable_sort(offered, {}, &Candidate::seconds);
  std::vector<Candidate> shortlist;
  std::map<std::string, std::size_t> taken;
  for (const Candidate& each : offered) {
    if (each.method != "direct" && each.method != "texture") continue;
    if (taken[way_of(each)]++ < tilings_per_way) shortlist.push_back(each);
  }
  const std::vector<double> times = search.time(shortlist);
  for (std::size_t index = 0; index < times.size(); ++index) shortlist[index].seconds = times[index];
  std::ranges::stable_sort(shortlist, {}, &Candidate::seconds);
  std::map<std::string, Candidate> fastest;
  for (const Candidate& each : shortlist) fastest.try_emplace(way_of(each), each);
  return fastest;
}

/// The taps must make every sum exact, since the results are compared with the CPU's bit for bit.
void time_ways(const DeviceInfo& info, const ConstView& host_image, const ConstView& kernel, ElementType type,
               double budget_ms, std::vector<ReadTiming>& timings) {
  const ConvolutionOptions options{.dtype = type, .method = "direct", .device = "cpu"};
  const Array expected = convolve(host_image, kernel, options);
  const Array image = copy_to(host_image, info.id);
  const Array poison = poisoned(type, image.shape(), info.id);
  const Array out(type, image.shape(), info.id);
  const Array downloaded(type, image.shape());
  const Device& device = find_device(info.id);
  const convolution::Reduction reduction = convolution::reduce(image, kernel, options);
  const std::string work = fmt::format("{} int16 to {}, {} taps", to_string(image.shape()), name_of(type),
                                       to_string(kernel.shape()));
  for (const auto& [way, candidate] : fastest_of_each_way(reduction, device)) {
    const auto executor =
        build_with(read_taps(reduction, kernel).on_host.front(), candidate, reduction.problem, device);
    const Work run = [&] {
      for_each_batch(reduction, image, out,
                     [&](const convolution::Operands& operands) { executor->run(operands, {}); });
    };
    copy(poison, out);
    const double ms = time_work(run, info.id, budget_ms).run_ms;
    copy(out, downloaded);
    timings.push_back(
        {work, way, ms, std::memcmp(downloaded.data(), expected.data(), out.size() * size_of(type)) == 0});
  }
}

}  // namespace

std::vector<ReadTiming> time_reads(const DeviceInfo& device, const ConstView& image, double budget_ms) {
  constexpr std::array<float, 9> eighths{0.125, 0.25, -0.125, 0.375, 0.5, -0.25, 0.125, -0.375, 0.25};
  constexpr float one = 1;
  const ConstView quarter(image.data<std::int16_t>(), {image.shape()[0] / 2, image.shape()[1] / 2});
  std::vector<ReadTiming> timings;
  time_ways(device, quarter, ConstView(eighths.data(), {3, 3}), ElementType::int16, budget_ms, timings);
  time_ways(device, image, ConstView(&one, {1, 1}), ElementType::float32, budget_ms, timings);
  return timings;
}

}  // namespace faltung::bench
