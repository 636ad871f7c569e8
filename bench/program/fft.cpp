#include "program/fft.hpp"

#include <algorithm>
#include <optional>

#include "core/element_traits.hpp"
#include "io/naming.hpp"
#include "memory.hpp"
#include "ops/fft/reduction.hpp"
#include "options.hpp"
#include "program/devices.hpp"
#include "program/rows.hpp"
#include "runtime/registry.hpp"

namespace faltung::bench {
namespace {

struct Contestant {
  DeviceInfo device;
  Route route = Route::native;
  std::string absence = {};  ///< Why there is no such device, if there is none.
};

std::string absence_of(const std::string& api) {
  for (const MissingBackEnd& missing : missing_back_ends()) {
    if (missing.name == api) return missing.reason;
  }
  return "no device is a GPU; name another with --device";
}

/// Unless the devices were chosen, an API without a GPU has its rows too.
std::vector<Contestant> contestants_for(const FftFlags& flags) {
  std::vector<Contestant> all;
  const auto add = [&](const DeviceInfo& device, const std::string& absence) {
    for (const Route route : routes_of(device.id)) {
      const std::string& name = route_names.at(static_cast<std::size_t>(route));
      if (flags.routes.empty() || std::ranges::count(flags.routes, name) != 0)
        all.push_back({device, route, absence});
    }
  };
  const std::vector<DeviceInfo> chosen = devices_for(flags.devices);
  for (const DeviceInfo& device : chosen) add(device, "");
  for (const std::string api : {"cuda", "opencl"}) {
    const auto is_of_api = [&](const DeviceInfo& device) { return device.id.starts_with(api); };
    if (!flags.devices.empty() || device_from_environment() != nullptr ||
        std::ranges::any_of(chosen, is_of_api))
      continue;
    DeviceInfo absent;
    absent.id = api;
    add(absent, absence_of(api));
  }
  if (all.empty())
    reject("--routes names none that the devices have; cufft is CUDA's, and cufft-* are OpenCL's");
  return all;
}

/// Several times what the FFT is tested to, since cuFFT promises no bound.
bool is_right(const FftFigures& figures, ElementType type) {
  const double bound = needs_float64(type) ? 1e-13 : 1e-5;
  return figures.error <= bound && figures.round_trip_error <= 2 * bound;
}

Json result_of(const Contestant& contestant, const FftData& data, const FftFlags& flags) {
  const Json row{{"size", data.work.size},
                 {"device", contestant.device.id},
                 {"name", contestant.device.name},
                 {"route", route_names.at(static_cast<std::size_t>(contestant.route))}};
  return completed(row, [&]() -> Json {
    if (!contestant.absence.empty()) return {{"status", "unsupported"}, {"reason", contestant.absence}};
    const FftFigures figures =
        time_route(data, contestant.device, contestant.route, flags.effort, flags.milliseconds);
    return {{"status", is_right(figures, data.work.type) ? "ok" : "wrong"},
            {"ms", figures.ms},
            {"error", figures.error},
            {"round_trip_error", figures.round_trip_error},
            {"scratch_bytes", figures.scratch_bytes},
            {"plan", figures.plan}};
  });
}

Table print_heading(const FftFlags& flags) {
  fmt::print("{} in batches of {}, {}, forward and inverse in turn; CPU threads: {}\n", flags.dtype,
             flags.batch, is_complex(parse_element_type(flags.dtype)) ? "in place" : "out of place",
             num_threads());
  return Table({{"size", 15, true},
                {"device", 8, true},
                {"route", 12, true},
                {"ms", 9},
                {"error", 7},
                {"round trip", 10},
                {"scratch MB", 10},
                {"plan", 0, true}});
}

void print_result(const Table& table, const Json& row) {
  print_row(table, {text_of(row["size"]), text_of(row["device"]), text_of(row["route"])}, row, [&] {
    return Names{fixed(row["ms"], 4), error_text(row["error"]), error_text(row["round_trip_error"]),
                 fixed(row["scratch_bytes"], 1, 1e6)};
  });
}

FftWork work_of(const std::string& size, const FftFlags& flags) {
  FftWork work{cli::parse_integers(size), flags.batch, parse_element_type(flags.dtype)};
  if (work.size.empty() || work.size.size() > 3 || std::ranges::min(work.size) < 1)
    reject("expected one to three positive lengths, such as 1000 or 2048x2048, not '{}'", size);
  std::ignore = fourier::reduce(cli::pattern_of(work.type, work.shape()), work.options());
  return work;
}

}  // namespace

std::vector<FftWork> fft_work_for(const FftFlags& flags) {
  const std::vector<std::string> usual{"1024x1024", "2048x2048", "4096x4096",
                                       "8192x8192", "1000x1000", "1009x1009"};
  std::vector<FftWork> all;
  for (const std::string& size : flags.sizes.empty() ? usual : flags.sizes)
    all.push_back(io::naming("--sizes", [&] { return work_of(size, flags); }));
  return all;
}

void bench_fft(const FftFlags& flags) {
  const std::vector<FftWork> all = fft_work_for(flags);
  const std::vector<Contestant> contestants = contestants_for(flags);
  const std::optional<Table> table = flags.json ? std::nullopt : std::optional(print_heading(flags));
  Json results = Json::array();
  for (const FftWork& work : all) {
    const FftData data(work);
    for (const Contestant& contestant : contestants) {
      results.push_back(result_of(contestant, data, flags));
      if (table) print_result(*table, results.back());
    }
  }
  conclude("fft",
           {{"dtype", flags.dtype}, {"batch", flags.batch}, {"threads", num_threads()}, {"results", results}},
           flags.json);
}

}  // namespace faltung::bench
