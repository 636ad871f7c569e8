#include <CLI/CLI.hpp>
#include <memory>

#include "core/fail.hpp"
#include "ops/exact/solver.hpp"
#include "ops/mersenne/square/engine.hpp"
#include "options.hpp"
#include "program/compare.hpp"
#include "program/convert.hpp"
#include "program/convolve.hpp"
#include "program/convolve_data.hpp"
#include "program/devices.hpp"
#include "program/exact.hpp"
#include "program/fft.hpp"
#include "program/mersenne.hpp"
#include "program/scenes.hpp"
#include "program/taps.hpp"

void faltung::bench::add_devices_option(CLI::App& command, std::vector<std::string>& devices) {
  command
      .add_option("--device", devices,
                  "Devices, such as cpu,cuda:0 [FALTUNG_DEVICE, or the CPU and every GPU]")
      ->delimiter(',');
}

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

void faltung::bench::add_size_flags(CLI::App& command, FftFlags& flags) {
  add_devices_option(command, flags.devices);
  command
      .add_option("--sizes", flags.sizes,
                  "Sizes, such as 1000,2048x2048 [squares of 1024, 2048, 4096, 8192, 1000 and 1009]")
      ->delimiter(',');
  command.add_option("--batch", flags.batch, "How many arrays one call transforms")
      ->check(CLI::Range(1, 1 << 30))
      ->capture_default_str();
  command.add_option("--dtype", flags.dtype, "The type of the samples; a real one takes the real transform")
      ->check(CLI::IsMember({"complex64", "complex128", "float32", "float64"}))
      ->capture_default_str();
  cli::add_threads_option(command);
}

void faltung::bench::add_exponent_flags(CLI::App& command, MersenneFlags& flags) {
  add_devices_option(command, flags.devices);
  command
      .add_option("--exponents", flags.exponents,
                  "Exponents [77936863,136279841,332192831 on a GPU; 1257787,20996011 on the CPU]")
      ->delimiter(',')
      ->check(CLI::Range(std::int64_t{2}, mersenne::largest_exponent));
  command.add_option("--test", flags.test, "Whose lengths to take; those of ll hold any operand")
      ->check(CLI::IsMember({"prp", "ll"}))
      ->capture_default_str();
  cli::add_threads_option(command);
}

void faltung::bench::add_operand_flags(CLI::App& command, ExactFlags& flags) {
  command.add_option("--bits", flags.bits, "Of the integers [136279841 on a GPU; 10^7 and 10^8 on the CPU]")
      ->delimiter(',')
      ->check(CLI::Range(std::int64_t{1}, std::int64_t{1} << 34));
  command.add_option("--terms", flags.terms, "Of the polynomials [2^20 to 2^24 on a GPU; 2^20 on the CPU]")
      ->check(CLI::Range(4, 1 << 29));
}

namespace faltung::cli {
namespace {

void add_timing_flags(CLI::App& command, int& milliseconds, bool& json) {
  command.add_option("--milliseconds", milliseconds, "How long to time each row")
      ->check(CLI::Range(1, 60000))
      ->capture_default_str();
  command.add_flag("--json", json, "Print JSON");
}

void add_compare_case(CLI::App& parent) {
  const auto flags = std::make_shared<bench::CompareFlags>();
  CLI::App& command =
      *parent.add_subcommand("compare", "Time counts of masks, confusion matrices and surface distances");
  bench::add_devices_option(command, flags->devices);
  add_value_option(command, "--side", "N",
                   "Of the label volumes; the masks have twice that [512 on a GPU; 256 on the CPU]",
                   [flags](const std::string& text) {
                     const std::vector<std::int64_t> sides = parse_integers(text);
                     if (sides.size() != 1 || sides[0] < 64 || sides[0] > 2048)
                       reject("'{}' is not a number from 64 to 2048", text);
                     flags->side = sides[0];
                   });
  command.add_option("--save", flags->save, "A folder that receives the label volumes, as .npy files")
      ->check(CLI::ExistingDirectory);
  add_threads_option(command);
  add_timing_flags(command, flags->milliseconds, flags->json);
  command.callback([flags] { bench::bench_compare(*flags); });
}

void add_convert_case(CLI::App& parent) {
  const auto flags = std::make_shared<bench::ConvertFlags>();
  CLI::App& command =
      *parent.add_subcommand("convert", "Time int16 to float32: plain, transposed and unaligned");
  bench::add_devices_option(command, flags->devices);
  add_value_option(command, "--size", "A,B",
                   "The image's extents [16384,16384 on a GPU; 4096,4096 on the CPU]",
                   [flags](const std::string& text) { flags->size = parse_integers(text); });
  add_threads_option(command);
  add_timing_flags(command, flags->milliseconds, flags->json);
  command.callback([flags] { bench::bench_convert(*flags); });
}

void add_data_flags(CLI::App& command, bench::ConvolveFlags& flags) {
  std::vector<std::string> names = bench::scene_names;
  names.emplace_back("all");
  CLI::Option* data =
      command.add_option("--data", flags.data, "Time these images beside noise, and check them by pixel")
          ->delimiter(',')
          ->check(CLI::IsMember(names));
  command.add_option("--taps", flags.taps, "The kernels' values [disk for the mask, and else bell]")
      ->delimiter(',')
      ->check(CLI::IsMember(bench::taps_names))
      ->needs(data);
  command.add_option("--nan", flags.nan, "Policies [both for data with gaps, and else propagate]")
      ->delimiter(',')
      ->check(CLI::IsMember({"propagate", "interpolate"}))
      ->needs(data);
}

void add_convolve_case(CLI::App& parent) {
  const auto flags = std::make_shared<bench::ConvolveFlags>();
  CLI::App* command =
      parent.add_subcommand("convolve", "Time each method on random or hard data that lies on the device");
  bench::add_sweep_flags(*command, *flags);
  add_data_flags(*command, *flags);
  add_boundary_option(*command, flags->boundary);
  add_plan_option(*command, flags->effort);
  command->add_flag("--host", flags->from_host, "Time from host memory to host memory, transfers included");
  add_timing_flags(*command, flags->milliseconds, flags->json);
  command->callback(
      [flags] { flags->data.empty() ? bench::bench_convolve(*flags) : bench::bench_convolve_data(*flags); });
}

void add_exact_case(CLI::App& parent) {
  const auto flags = std::make_shared<bench::ExactFlags>();
  CLI::App& command = *parent.add_subcommand(
      "exact", "Time products of integers and polynomials by each method, and the device's arithmetic");
  bench::add_devices_option(command, flags->devices);
  command.add_option("--cases", flags->cases, "What to time [all]")
      ->delimiter(',')
      ->check(CLI::IsMember(bench::exact_case_names));
  bench::add_operand_flags(command, *flags);
  std::vector<std::string> methods = exact::product_planner.names();
  methods.emplace_back("float64");
  command.add_option("--methods", flags->methods, "Methods; float64 is a floating-point FFT [by case]")
      ->delimiter(',')
      ->check(CLI::IsMember(methods));
  add_plan_option(command, flags->effort);
  add_threads_option(command);
  add_timing_flags(command, flags->milliseconds, flags->json);
  command.callback([flags] { bench::bench_exact(*flags); });
}

void add_fft_case(CLI::App& parent) {
  const auto flags = std::make_shared<bench::FftFlags>();
  CLI::App& command = *parent.add_subcommand("fft", "Compare faltung's FFT with each route to cuFFT");
  bench::add_size_flags(command, *flags);
  command.add_option("--routes", flags->routes, "Routes [all that the device has]")
      ->delimiter(',')
      ->check(CLI::IsMember(bench::route_names));
  add_plan_option(command, flags->effort);
  add_timing_flags(command, flags->milliseconds, flags->json);
  command.callback([flags] { bench::bench_fft(*flags); });
}

void add_mersenne_case(CLI::App& parent) {
  const auto flags = std::make_shared<bench::MersenneFlags>();
  CLI::App& command =
      *parent.add_subcommand("mersenne", "Time squaring modulo 2^p - 1 by each method and length");
  bench::add_exponent_flags(command, *flags);
  CLI::Option* range =
      command.add_option("--range", flags->range, "Time each length that exponents from A to B need")
          ->type_name("A,B")
          ->delimiter(',')
          ->expected(2)
          ->check(CLI::Range(std::int64_t{2}, mersenne::largest_exponent))
          ->excludes("--exponents");
  command.add_option("--methods", flags->methods, "Methods [all; auto with --checked]")
      ->delimiter(',')
      ->check(CLI::IsMember(mersenne::planner.names()));
  CLI::Option* checked =
      command.add_flag("--checked", flags->is_checked, "Time the start of a real test, with its checks")
          ->excludes(range);
  command.add_option("--iterations", flags->iterations, "Of that test")
      ->check(CLI::Range(1, 1'000'000'000))
      ->needs(checked)
      ->capture_default_str();
  add_plan_option(command, flags->effort);
  add_timing_flags(command, flags->milliseconds, flags->json);
  command.callback([flags] { bench::bench_mersenne(*flags); });
}

}  // namespace

void add_bench_command(CLI::App& program) {
  CLI::App* command =
      program.add_subcommand("bench", "Time faltung on this machine, and check the timed results");
  command->require_subcommand(1);
  add_convolve_case(*command);
  add_convert_case(*command);
  add_fft_case(*command);
  add_exact_case(*command);
  add_compare_case(*command);
  add_mersenne_case(*command);
}

}  // namespace faltung::cli
