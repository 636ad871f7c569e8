#include "program/convert.hpp"

#include <algorithm>
#include <array>
#include <atomic>

#include "core/fail.hpp"
#include "core/layout.hpp"
#include "faltung/convert.hpp"
#include "program/convert_reads.hpp"
#include "program/data.hpp"
#include "program/devices.hpp"
#include "program/rows.hpp"
#include "program/timing.hpp"
#include "runtime/cpu/cpu.hpp"

namespace faltung::bench {
namespace {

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
  Json json = record_of(device);
  json.update({{"size", image.shape()}, {"floor_ms", floor_ms}});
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
      fmt::print("{}\n", text_of(read["work"]));
      table = Table({{"read by", 21, true}, {"ms", 9}, {"x loads", 7}, {"result", 0, true}});
    }
    table.value().print({text_of(read["case"]), fixed(read["ms"], 4), fixed(read["ms"], 2, loads["ms"]),
                         text_of(read["status"])});
  }
}

void print_table(const Json& json) {
  fmt::print("{} int16 to float32; at the speed of a copy that takes {} ms\n", text_of(json["size"]),
             fixed(json["floor_ms"], 4));
  const Table table({{"case", 14, true}, {"ms", 9}, {"GB/s", 7}, {"x floor", 7}, {"result", 0, true}});
  for (const Json& result : json["results"]) {
    table.print({text_of(result["case"]), fixed(result["ms"], 4), fixed(result["gigabytes_per_second"], 1),
                 fixed(result["floor_ratio"], 2), text_of(result["status"])});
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
    if (!flags.json) print_title(device, timed.empty());
    timed.push_back(time_device(device, *image, flags.milliseconds));
    timed.back()["reads"] = reads_of(device, *image, flags.milliseconds);
    if (!flags.json) print_table(timed.back());
  }
  conclude("convert", {{"devices", timed}}, flags.json);
}

}  // namespace faltung::bench
