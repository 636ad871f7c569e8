#include <CLI/CLI.hpp>
#include <memory>

#include "bench/convert.hpp"
#include "bench/convolve.hpp"
#include "options.hpp"

namespace {

void add_devices_option(CLI::App& command, std::vector<std::string>& devices) {
  command
      .add_option("--device", devices,
                  "Devices, such as cpu,cuda:0 [FALTUNG_DEVICE, or the CPU and every GPU]")
      ->delimiter(',');
}

}  // namespace

void faltung::bench::add_sweep_flags(CLI::App& command, ConvolveFlags& flags) {
  add_devices_option(command, flags.devices);
  cli::add_value_option(command, "--size", "A,B",
                        "The image's one to three extents [8192,8192 on a GPU; 2048,2048 on the CPU]",
                        [&flags](const std::string& text) { flags.size = cli::parse_integers(text); });
  command.add_option("--kernels", flags.kernels, "Kernel sizes, such as 3,5,7x63 [2 to 255]")->delimiter(',');
  command.add_option("--methods", flags.methods, "Methods, such as direct,auto [all that the device has]")
      ->delimiter(',');
  command.add_option("--dtype", flags.dtype, "The type of the image and of the result")
      ->check(CLI::IsMember({"int8", "uint8", "int16", "uint16", "float32", "float64"}))
      ->capture_default_str();
  cli::add_threads_option(command);
}

namespace faltung::cli {
namespace {

void add_timing_flags(CLI::App& command, int& milliseconds, bool& json) {
  command.add_option("--milliseconds", milliseconds, "How long to time each row")
      ->check(CLI::Range(1, 60000))
      ->capture_default_str();
  command.add_flag("--json", json, "Print JSON");
}

void add_convert_case(CLI::App& parent) {
  const auto flags = std::make_shared<bench::ConvertFlags>();
  CLI::App& command =
      *parent.add_subcommand("convert", "Time int16 to float32: plain, transposed and unaligned");
  add_devices_option(command, flags->devices);
  add_value_option(command, "--size", "A,B",
                   "The image's extents [16384,16384 on a GPU; 4096,4096 on the CPU]",
                   [flags](const std::string& text) { flags->size = parse_integers(text); });
  add_threads_option(command);
  add_timing_flags(command, flags->milliseconds, flags->json);
  command.callback([flags] { bench::bench_convert(*flags); });
}

void add_convolve_case(CLI::App& parent) {
  const auto flags = std::make_shared<bench::ConvolveFlags>();
  CLI::App* command =
      parent.add_subcommand("convolve", "Time each method on random data that lies on the device");
  bench::add_sweep_flags(*command, *flags);
  add_boundary_option(*command, flags->boundary);
  add_plan_option(*command, flags->effort);
  command->add_flag("--host", flags->from_host, "Time from host memory to host memory, transfers included");
  add_timing_flags(*command, flags->milliseconds, flags->json);
  command->callback([flags] { bench::bench_convolve(*flags); });
}

}  // namespace

void add_bench_command(CLI::App& program) {
  CLI::App* command =
      program.add_subcommand("bench", "Time faltung on this machine, and check the timed results");
  command->require_subcommand(1);
  add_convolve_case(*command);
  add_convert_case(*command);
}

}  // namespace faltung::cli
