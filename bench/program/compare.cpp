#include "program/compare.hpp"

#include <cstdio>
#include <nlohmann/json.hpp>

#include "core/fail.hpp"
#include "core/layout.hpp"
#include "io/image_file.hpp"
#include "printing.hpp"
#include "program/compare_cases.hpp"
#include "program/devices.hpp"
#include "program/table.hpp"
#include "program/timing.hpp"

namespace faltung::bench {
namespace {

using Json = nlohmann::ordered_json;

void save(const Volumes& volumes, const std::filesystem::path& folder, const std::string& name) {
  const auto write = [&](const Array& volume, const char* role) {
    io::write_image(folder / fmt::format("{}_{}.npy", name, role), {volume.shape(), volume.type()}, volume);
  };
  write(volumes.prediction, "prediction");
  write(volumes.reference, "reference");
}

/// Bytes read and written in a millisecond. The longer budget also lets an idle GPU raise its clocks.
double copy_rate(const Array& labels, const std::string& device, double budget_ms) {
  const Array source = copy_to(mask_of(labels), device);
  const Array destination(source.type(), source.shape(), device);
  return 2.0 * source.size() / copy_ms(source, destination, device, 3 * budget_ms);
}

Json time_device(const DeviceInfo& device, const CompareFlags& flags) {
  const std::int64_t side = flags.side.value_or(device.is_gpu ? 512 : device.id == "cpu" ? 256 : 64);
  const Volumes cells = blobs(side);
  const Volumes lumps = organs(side);
  if (!flags.save.empty()) {
    save(cells, flags.save, "blobs");
    save(lumps, flags.save, "organs");
  }
  const double rate = copy_rate(cells.reference, device.id, flags.milliseconds);
  Json json{{"id", device.id},
            {"name", device.name},
            {"driver", device.driver},
            {"copy_gigabytes_per_second", rate / 1e6},
            {"results", Json::array()}};
  if (device.id == "cpu") json["threads"] = num_threads();
  for (const auto& times : {time_counts(cells, device.id, flags.milliseconds),
                            time_confusion(cells, device.id, flags.milliseconds),
                            time_scores(lumps, device.id, flags.milliseconds),
                            time_components(lumps.reference, device.id, flags.milliseconds)}) {
    for (const auto& [name, size, bytes, ms, is_right] : times) {
      json["results"].push_back({{"case", name},
                                 {"size", size},
                                 {"status", is_right ? "ok" : "wrong"},
                                 {"ms", ms},
                                 {"gigabytes_per_second", bytes / ms / 1e6},
                                 {"floor_ms", bytes / rate}});
    }
  }
  return json;
}

void print_table(const DeviceInfo& device, const Json& json) {
  fmt::print("{}: {}\nThe floor reads both operands at the rate of a copy, {:.1f} GB/s\n", device.id,
             device.name, json["copy_gigabytes_per_second"].get<double>());
  const Table table(
      {{"case", 16, true}, {"size", 18, true}, {"ms", 9}, {"GB/s", 7}, {"x floor", 7}, {"result", 0, true}});
  for (const Json& result : json["results"]) {
    const double ms = result["ms"];
    table.print(
        {result["case"].get<std::string>(), to_string(result["size"].get<Shape>()), fmt::format("{:.4f}", ms),
         fmt::format("{:.1f}", result["gigabytes_per_second"].get<double>()),
         fmt::format("{:.2f}", ms / result["floor_ms"].get<double>())},
        result["status"].get<std::string>());
  }
}

}  // namespace

void bench_compare(const CompareFlags& flags) {
  const std::vector<DeviceInfo> chosen = devices_for(flags.devices);
  if (!flags.save.empty() && chosen.size() > 1 && !flags.side)
    reject("--save takes volumes of one size; give --side, or one --device");
  Json timed = Json::array();
  for (const DeviceInfo& device : chosen) {
    if (!flags.json && !timed.empty()) std::puts("");
    timed.push_back(time_device(device, flags));
    if (!flags.json) print_table(device, timed.back());
  }
  const Json json{{"format", 1}, {"benchmark", "compare"}, {"devices", timed}};
  if (flags.json) cli::print_indented(json);
  for (const Json& device : timed) {
    for (const Json& result : device["results"]) {
      if (result["status"] == "ok") continue;
      fail(ErrorKind::device, "the case '{}' on {} gave a wrong result", result["case"].get<std::string>(),
           device["id"].get<std::string>());
    }
  }
}

}  // namespace faltung::bench
