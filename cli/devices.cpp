#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>

#include "commands.hpp"
#include "faltung/device.hpp"
#include "printing.hpp"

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

void print_text() {
  for (const DeviceInfo& device : devices()) {
    fmt::print("{:<9} {}: {} compute units, {:.1f} GiB{}{} ({})\n", device.id, device.name,
               device.compute_units, static_cast<double>(device.memory_bytes) / 0x1p30,
               device.has_float64 ? ", float64" : "", device.has_textures ? ", textures" : "", device.driver);
  }
  for (const MissingBackEnd& back_end : missing_back_ends()) {
    fmt::print("{:<9} not available: {}\n", back_end.name, back_end.reason);
  }
}

}  // namespace

void add_devices_command(CLI::App& program) {
  CLI::App* command =
      program.add_subcommand("devices", "List the devices, and say why a back end is missing");
  const CLI::Option* json = command->add_flag("--json")->description("Print the devices as a JSON array");
  command->callback([json] { *json ? print_json() : print_text(); });
}

}  // namespace faltung::cli
