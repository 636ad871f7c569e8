#include "program/compare.hpp"

#include "core/fail.hpp"
#include "io/image_file.hpp"
#include "program/compare_cases.hpp"
#include "program/devices.hpp"
#include "program/rows.hpp"
#include "program/timing.hpp"

namespace faltung::bench {
namespace {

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
  Json json = record_of(device);
  json["copy_gigabytes_per_second"] = rate / 1e6;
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

void print_table(const Json& json) {
  fmt::print("The floor reads both operands at the rate of a copy, {} GB/s\n",
             fixed(json["copy_gigabytes_per_second"], 1));
  const Table table(
      {{"case", 16, true}, {"size", 18, true}, {"ms", 9}, {"GB/s", 7}, {"x floor", 7}, {"result", 0, true}});
  for (const Json& result : json["results"]) {
    table.print({text_of(result["case"]), text_of(result["size"]), fixed(result["ms"], 4),
                 fixed(result["gigabytes_per_second"], 1), fixed(result["ms"], 2, result["floor_ms"]),
                 text_of(result["status"])});
  }
}

}  // namespace

void bench_compare(const CompareFlags& flags) {
  const std::vector<DeviceInfo> chosen = devices_for(flags.devices);
  if (!flags.save.empty() && chosen.size() > 1 && !flags.side)
    reject("--save takes volumes of one size; give --side, or one --device");
  Json timed = Json::array();
  for (const DeviceInfo& device : chosen) {
    if (!flags.json) print_title(device, timed.empty());
    timed.push_back(time_device(device, flags));
    if (!flags.json) print_table(timed.back());
  }
  conclude("compare", {{"devices", timed}}, flags.json);
}

}  // namespace faltung::bench
