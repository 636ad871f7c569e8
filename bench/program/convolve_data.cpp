#include "program/convolve_data.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>

#include "core/element_traits.hpp"
#include "ops/convolve/default_axes.hpp"
#include "options.hpp"
#include "program/data.hpp"
#include "program/pixel_check.hpp"
#include "program/rows.hpp"
#include "program/scenes.hpp"
#include "program/taps.hpp"
#include "program/tasks.hpp"
#include "program/timing.hpp"

namespace faltung::bench {
namespace {

/// All that makes a row's plan.
struct Setting {
  std::string nan;
  std::string taps;
  Shape kernel;
  std::string method;

  bool operator==(const Setting&) const = default;
};

std::vector<Setting> settings_for(const std::string& data, const Sweep& sweep, const ConvolveFlags& flags) {
  const Names policies = !flags.nan.empty() ? flags.nan
                         : has_gaps(data)   ? Names{"propagate", "interpolate"}
                                            : Names{"propagate"};
  const Names all_taps = flags.taps.empty() ? Names{data == "mask" ? "disk" : "bell"} : flags.taps;
  std::vector<Setting> settings;
  for (const std::string& nan : policies) {
    for (const std::string& taps : all_taps) {
      for (const Shape& kernel : sweep.kernels) {
        for (const std::string& method : sweep.methods) settings.push_back({nan, taps, kernel, method});
      }
    }
  }
  return settings;
}

/// Under taps of both signs, the weights that interpolation divides by could cancel.
Array kernel_of(const Setting& setting) {
  Array kernel = named_kernel(setting.taps, setting.kernel);
  if (setting.nan == "interpolate") {
    for (double& tap : std::span(kernel.data<double>(), kernel.size())) tap = std::abs(tap);
  }
  return kernel;
}

class DataRun {
 public:
  explicit DataRun(const Sweep& sweep)
      : sweep_(sweep),
        home_(sweep.from_host ? "cpu" : sweep.device.id),
        clean_(copy_to(scene("noise", sweep.type, sweep.size), home_)),
        image_(sweep.type, sweep.size, home_),
        out_(sweep.type, sweep.size, home_),
        result_(sweep.type, sweep.size) {}

  /// All at once and before any timing. A failure comes again in its own row.
  void compile(const std::vector<Setting>& settings) const {
    on_every_core(std::ssize(settings), [&](std::int64_t index) {
      ConvolutionOptions options = options_of(settings[index]);
      options.effort = Effort::estimate;
      (void)completed({}, [&] {
        const ConvolutionPlan plan(image_, kernel_of(settings[index]), options);
        return Json::object();
      });
    });
  }

  void load(const ConstView& host_image) const { copy(host_image, image_); }

  /// One plan takes the noise and then the loaded image, so an output that it skips keeps a wrong value.
  [[nodiscard]] Json measure(const ConstView& host_image, const Setting& setting) const {
    const Array kernel = kernel_of(setting);
    const ConvolutionOptions options = options_of(setting);
    ConvolutionPlan plan(image_, kernel, options);
    const auto time_on = [&](const Array& image) {
      return time_work([&] { plan.run(image, out_); }, sweep_.device.id, sweep_.budget_ms).run_ms;
    };
    const double clean_ms = time_on(clean_);
    const double ms = time_on(image_);
    copy(out_, result_);
    const PixelVerdict verdict = check_pixels(host_image, kernel, options, result_);
    Json row{{"status", verdict.wrong_pixels == 0 ? "ok" : "wrong"},
             {"plan", plan.summary()},
             {"chosen", plan.method()},
             {"ms", ms},
             {"clean_ms", clean_ms},
             {"clean_ratio", ms / clean_ms},
             {"pixels", verdict.pixels},
             {"wrong_pixels", verdict.wrong_pixels},
             {"pixel_error", verdict.worst_error}};
    if (verdict.wrong_pixels > 0) {
      row["reason"] =
          fmt::format("{} of {} pixels; {}", verdict.wrong_pixels, verdict.pixels, verdict.first_fault);
    }
    return row;
  }

 private:
  [[nodiscard]] ConvolutionOptions options_of(const Setting& setting) const {
    return {.boundary = sweep_.boundary,
            .axes = convolution::last_axes(sweep_.size.size(), setting.kernel.size()),
            .nan = setting.nan == "interpolate" ? NanPolicy::interpolate : NanPolicy::propagate,
            .method = setting.method,
            .device = sweep_.device.id,
            .effort = sweep_.effort};
  }

  const Sweep& sweep_;
  std::string home_;
  Array clean_;
  Array image_;
  Array out_;
  Array result_;  ///< On the host.
};

Table print_heading(const Sweep& sweep) {
  fmt::print("{}\n", sweep.title());
  return Table({{"data", 13, true},
                {"nan", 11, true},
                {"taps", 8, true},
                {"kernel", 12, true},
                {"method", 9, true},
                {"ms", 9},
                {"clean ms", 9},
                {"x clean", 7},
                {"error", 7},
                {"plan", 0, true}});
}

void print_result(const Table& table, const Json& row) {
  Names cells;
  for (const char* key : {"data", "nan", "taps", "kernel", "method"}) cells.push_back(text_of(row[key]));
  print_row(table, cells, row, [&] {
    return Names{fixed(row["ms"], 4), fixed(row["clean_ms"], 4), fixed(row["clean_ratio"], 2),
                 error_text(row["pixel_error"])};
  });
}

Json run_on_device(const Sweep& sweep, const Names& scenes, const ConvolveFlags& flags) {
  const DataRun run(sweep);
  std::vector<Setting> distinct;
  for (const std::string& data : scenes) {
    for (const Setting& setting : settings_for(data, sweep, flags)) {
      if (std::ranges::find(distinct, setting) == distinct.end()) distinct.push_back(setting);
    }
  }
  run.compile(distinct);

  Json device = sweep.record();
  std::optional<Table> table;
  if (!flags.json) table = print_heading(sweep);
  for (const std::string& data : scenes) {
    const Array image = scene(data, sweep.type, sweep.size);
    run.load(image);
    for (const Setting& setting : settings_for(data, sweep, flags)) {
      const Json name{{"data", data},
                      {"nan", setting.nan},
                      {"taps", setting.taps},
                      {"kernel", setting.kernel},
                      {"method", setting.method}};
      device["results"].push_back(completed(name, [&] { return run.measure(image, setting); }));
      if (table) print_result(*table, device["results"].back());
    }
  }
  return device;
}

}  // namespace

void bench_convolve_data(ConvolveFlags flags) {
  if (is_integer(parse_element_type(flags.dtype)))
    reject("--dtype is {}; with --data, expected float32 or float64", flags.dtype);
  if (flags.methods.empty()) flags.methods = {"auto"};
  if (flags.kernels.empty())
    flags.kernels = flags.size.size() == 3 ? Names{"7", "15"} : Names{"7", "31", "127"};
  const Names& scenes = std::ranges::count(flags.data, "all") > 0 ? scene_names : flags.data;

  Json devices = Json::array();
  for (const Sweep& sweep : sweeps_for(flags)) {
    if (!flags.json) print_title(sweep.device, devices.empty());
    devices.push_back(run_on_device(sweep, scenes, flags));
  }
  const std::string& boundary = cli::boundary_names.at(static_cast<std::size_t>(flags.boundary));
  conclude("convolve-data", {{"boundary", boundary}, {"devices", devices}}, flags.json);
}

}  // namespace faltung::bench
