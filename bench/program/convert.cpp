#include "program/convert.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdio>
#include <nlohmann/json.hpp>

#include "core/fail.hpp"
#include "core/layout.hpp"
#include "faltung/convert.hpp"
#include "printing.hpp"
#include "program/convert_reads.hpp"
#include "program/data.hpp"
#include "program/devices.hpp"
#include "program/table.hpp"
#include "program/timing.hpp"
#include "runtime/cpu/cpu.hpp"

namespace faltung::bench {
namespace {

using Json = nlohmann::ordered_json;

constexpr double bytes_per_element = sizeof(std::int16_t) + sizeof(float);

struct Case {
  const char* name;
  bool transposes;
  bool is_odd;
};

constexpr std::array cases{Case{"plain", false, false}, Case{"transposed", true, false},
                           Case{"odd", false, true}, Case{"odd-transposed", true, true}};

/// The odd cases take an odd number of columns, from the second on: rows then have a pitch and are unaligned.
ConstView source_of(const Case& timed, const ConstView& image) {
  if (!timed.is_odd) return image;
  const std::int64_t width = (image.shape()[1] - 2) | 1;
  return {advanced(image.address(), sizeof(std::int16_t)),
          image.type(),
          {image.shape()[0], width},
          image.strides()};
}

/// Compares every element of a dense result with its source; both are on the host.
bool is_right(const ConstView& source, const ConstView& result, bool transposes) {
  constexpr std::int64_t band = 32;
  const std::int64_t rows = source.shape()[0];
  const std::int64_t columns = source.shape()[1];
  const std::int64_t pitch = source.strides()[0] / size_of(source.type());
  const auto* const from = source.data<std::int16_t>();
  const auto* const to = result.data<float>();
  std::atomic<bool> right = true;
  parallel_for((rows + band - 1) / band, num_threads(), [&](std::int64_t index, int) {
    for (std::int64_t left = 0; left < columns; left += band) {
      for (std::int64_t y = index * band; y < std::min(rows, (index + 1) * band); ++y) {
        for (std::int64_t x = left; x < std::min(columns, left + band); ++x) {
          if (to[transposes ? x * rows + y : y * columns + x] != from[y * pitch + x]) right = false;
        }
      }
    }
  });
  return right;
}

Shape size_for(const DeviceInfo& device, const ConvertFlags& flags) {
  const std::int64_t side = device.is_gpu ? 16384 : device.id == "cpu" ? 4096 : 1024;
  if (flags.size.empty()) return {side, side};
  if (flags.size.size() != 2 || std::ranges::min(flags.size) < 2) {
    reject("--size is {}; expected two extents of at least 2", to_string(flags.size));
  }
  return flags.size;
}

Json time_device(const DeviceInfo& device, const ConstView& host_image, double budget_ms) {
  const Array image = copy_to(host_image, device.id);
  const Array poison = poisoned(ElementType::float32, image.shape(), device.id);
  const Array storage(ElementType::float32, image.shape(), device.id);
  const Array downloaded(ElementType::float32, image.shape());
  // The longer budget also lets an idle GPU raise its clocks.
  const double floor_ms =
      copy_ms(poison, storage, device.id, 3 * budget_ms) * bytes_per_element / (2 * sizeof(float));
  Json json{{"id", device.id},       {"name", device.name},  {"driver", device.driver},
            {"size", image.shape()}, {"floor_ms", floor_ms}, {"results", Json::array()}};
  if (device.id == "cpu") json["threads"] = num_threads();
  for (const Case& timed : cases) {
    const ConstView source = source_of(timed, image);
    const ConvertOptions options{.transpose = timed.transposes ? std::vector{1, 0} : std::vector{0, 1},
                                 .device = device.id};
    const View out(storage.address(), storage.type(), transposed(source, options.transpose).shape());
    copy(poison, storage);
    const Work work = [&] { convert(source, out, options); };
    const double ms = time_work(work, device.id, budget_ms).run_ms;
    const double call_ms = elapsed_ms(work);
    copy(storage, downloaded);
    const bool right = is_right(source_of(timed, host_image), downloaded, timed.transposes);
    json["results"].push_back({{"case", timed.name},
                               {"status", right ? "ok" : "wrong"},
                               {"ms", ms},
                               {"gigabytes_per_second", bytes_per_element * out.size() / ms / 1e6},
                               {"floor_ratio", ms / floor_ms},
                               {"call_ms", call_ms}});
  }
  return json;
}

Json reads_of(const DeviceInfo& device, const ConstView& image, double budget_ms) {
  Json json = Json::array();
  if (!device.has_textures) return json;
  for (const auto& [work, way, ms, is_right] : time_reads(device, image, budget_ms)) {
    json.push_back({{"work", work}, {"case", way}, {"status", is_right ? "ok" : "wrong"}, {"ms", ms}});
  }
  return json;
}

void print_reads(const Json& reads) {
  std::optional<Table> table;
  Json loads;
  for (const Json& read : reads) {
    if (read["case"] == "loads") {
      loads = read;
      fmt::print("{}\n", read["work"].get<std::string>());
      table = Table({{"read by", 21, true}, {"ms", 9}, {"x loads", 7}, {"result", 0, true}});
    }
    const double ms = read["ms"];
    table.value().print({read["case"].get<std::string>(), fmt::format("{:.4f}", ms),
                         fmt::format("{:.2f}", ms / loads["ms"].get<double>())},
                        read["status"].get<std::string>());
  }
}

void require_right(const Json& results, const std::string& device) {
  for (const Json& result : results) {
    if (result["status"] == "ok") continue;
    fail(ErrorKind::device, "the case '{}' on {} gave a wrong result", result["case"].get<std::string>(),
         device);
  }
}

void print_table(const DeviceInfo& device, const Json& json) {
  fmt::print("{}: {}\n{} int16 to float32; at the speed of a copy that takes {:.4f} ms\n", device.id,
             device.name, to_string(json["size"].get<Shape>()), json["floor_ms"].get<double>());
  const Table table({{"case", 14, true}, {"ms", 9}, {"GB/s", 7}, {"x floor", 7}, {"result", 0, true}});
  for (const Json& result : json["results"]) {
    table.print({result["case"].get<std::string>(), fmt::format("{:.4f}", result["ms"].get<double>()),
                 fmt::format("{:.1f}", result["gigabytes_per_second"].get<double>()),
                 fmt::format("{:.2f}", result["floor_ratio"].get<double>())},
                result["status"].get<std::string>());
  }
  print_reads(json["reads"]);
}

}  // namespace

void bench_convert(const ConvertFlags& flags) {
  Json timed = Json::array();
  std::optional<Array> image;
  for (const DeviceInfo& device : devices_for(flags.devices)) {
    const Shape size = size_for(device, flags);
    if (!image || image->shape() != size) image = random_image(ElementType::int16, size);
    if (!flags.json && !timed.empty()) std::puts("");
    timed.push_back(time_device(device, *image, flags.milliseconds));
    timed.back()["reads"] = reads_of(device, *image, flags.milliseconds);
    if (!flags.json) print_table(device, timed.back());
  }
  const Json json{{"format", 1}, {"benchmark", "convert"}, {"devices", timed}};
  if (flags.json) cli::print_indented(json);
  for (const Json& device : timed) {
    require_right(device["results"], device["id"]);
    require_right(device["reads"], device["id"]);
  }
}

}  // namespace faltung::bench
