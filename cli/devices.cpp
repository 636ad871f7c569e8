#include <fmt/core.h>
#include <sys/utsname.h>

#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>

#include "commands.hpp"
#include "devices/check.hpp"
#include "faltung/faltung.hpp"
#include "printing.hpp"
#include "runtime/registry.hpp"

namespace faltung::cli {
namespace {

void print_json() {
  auto list = nlohmann::ordered_json::array();
  for (const DeviceInfo& device : devices()) {
    list.push_back({{"id", device.id},
                    {"name", device.name},
                    {"driver", device.driver},
                    {"is_gpu", device.is_gpu},
                    {"has_float64", device.has_float64},
                    {"has_textures", device.has_textures},
                    {"compute_units", device.compute_units},
                    {"memory_bytes", device.memory_bytes}});
  }
  print_indented(list);
}

void print_device(const DeviceInfo& device) {
  fmt::print("{:<9} {}: {} compute units, {:.1f} GiB{}{} ({})\n", device.id, device.name,
             device.compute_units, static_cast<double>(device.memory_bytes) / 0x1p30,
             device.has_float64 ? ", float64" : "", device.has_textures ? ", textures" : "", device.driver);
}

void print_missing_back_ends() {
  for (const MissingBackEnd& back_end : missing_back_ends()) {
    fmt::print("{:<9} not available: {}\n", back_end.name, back_end.reason);
  }
}

void print_text() {
  for (const DeviceInfo& device : devices()) print_device(device);
  print_missing_back_ends();
}

/// Of all devices if none is named.
void print_check(const std::vector<std::string>& names) {
  std::vector<DeviceInfo> chosen = names.empty() ? devices() : std::vector<DeviceInfo>();
  for (const std::string& name : names) chosen.push_back(find_device(name).info);
  utsname system{};
  uname(&system);
  fmt::print("faltung {} on {} {}, {}\n", version(), system.sysname, system.release, system.machine);
  int faults = 0;
  for (const DeviceInfo& device : chosen) {
    print_device(device);
    if (device.id != "cpu") faults += check_device(device);
  }
  if (names.empty()) print_missing_back_ends();
  std::fflush(stdout);
  if (faults > 0) fail(ErrorKind::device, "{} of the tests failed; please send in the report above", faults);
}

}  // namespace

void add_devices_command(CLI::App& program) {
  CLI::App* command =
      program.add_subcommand("devices", "List the devices, and say why a back end is missing");
  const auto names = std::make_shared<std::vector<std::string>>();
  CLI::Option* json = command->add_flag("--json")->description("Print the devices as a JSON array");
  CLI::Option* check = command->add_flag("--check")
                           ->description("Test every family of kernels on each device, and print a report")
                           ->excludes(json);
  command->add_option("--device", *names, "Check only these devices")
      ->type_name(device_patterns("|", "|"))
      ->delimiter(',')
      ->needs(check);
  command->callback([json, check, names] {
    if (*check) return print_check(*names);
    *json ? print_json() : print_text();
  });
}

}  // namespace faltung::cli
