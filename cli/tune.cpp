#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>

#include "bench/convolve.hpp"
#include "bench/data.hpp"
#include "bench/devices.hpp"
#include "bench/fft.hpp"
#include "bench/mersenne_squarings.hpp"
#include "commands.hpp"
#include "convolve/default_axes.hpp"
#include "convolve/reduction.hpp"
#include "convolve/search.hpp"
#include "fft/reduction.hpp"
#include "fft/search.hpp"
#include "memory.hpp"
#include "mersenne/search.hpp"
#include "options.hpp"
#include "plan/wisdom.hpp"
#include "runtime/registry.hpp"

namespace faltung::cli {
namespace {

struct TuneFlags {
  bench::ConvolveFlags convolve;
  bench::FftFlags fft;
  bench::MersenneFlags mersenne;
  Thoroughness thoroughness{.recipes_per_method = 8, .ignore_wisdom = true};
};

/// Before anything is timed in vain.
void announce_wisdom(const Device& device) {
  const auto file = wisdom_file(device);
  if (!file || !store_wisdom(device, {})) {
    fail(ErrorKind::io, "{}: cannot store wisdom; set FALTUNG_CACHE_DIR to a folder of your own",
         file.value_or("the cache folder").string());
  }
  fmt::print("{} ({}), wisdom in {}\n", device.info.id, device.info.name, file->string());
}

void measure_and_print(const Search& search, const Thoroughness& thoroughness) {
  std::vector<Candidate> ranking = measure_candidates(search, thoroughness);
  std::erase_if(ranking, [](const Candidate& candidate) { return !candidate.was_timed(); });
  fmt::print("{}", format_ranking(ranking));
  std::fflush(stdout);
}

void tune_kernel(const bench::Sweep& sweep, const Shape& kernel, const Thoroughness& thoroughness) {
  const Device& device = find_device(sweep.device.id);
  const Reduction reduction =
      reduce(pattern_of(sweep.type, sweep.size), bench::random_image(ElementType::float32, kernel),
             {.axes = last_axes(sweep.size.size(), kernel.size()), .dtype = sweep.type});
  const bool all_methods = std::ranges::count(sweep.methods, "auto") != 0;
  for (const std::string& method : all_methods ? std::vector<std::string>{"auto"} : sweep.methods) {
    fmt::print("{} {}, {} taps:\n", to_string(sweep.size), name_of(sweep.type), to_string(kernel));
    if (const auto objection = objection_to(method, reduction.problem, device)) {
      fmt::print("  {} cannot serve: {}\n", method, *objection);
      continue;
    }
    measure_and_print(make_search(reduction.problem, reduction.taps, device, method), thoroughness);
  }
}

void tune_convolution(const TuneFlags& flags) {
  for (const bench::Sweep& sweep : bench::sweeps_for(flags.convolve)) {
    announce_wisdom(find_device(sweep.device.id));
    for (const Shape& kernel : sweep.kernels) tune_kernel(sweep, kernel, flags.thoroughness);
  }
}

void tune_size(const bench::FftWork& work, const Device& device, const Thoroughness& thoroughness) {
  fourier::Problem problem = fourier::reduce(pattern_of(work.type, work.shape()), work.options()).problem;
  const auto tune = [&](std::string_view transform) {
    fmt::print("{} {}, {}:\n", to_string(work.shape()), name_of(work.type), transform);
    if (const auto objection = objection_to("native", problem, device))
      return fmt::print("  native cannot serve: {}\n", *objection);
    measure_and_print(make_search(problem, device, "native"), thoroughness);
  };
  if (!problem.is_real()) return tune("FFT");
  tune("real FFT");
  problem.kind = fourier::Kind::real_inverse;
  tune("real inverse FFT");
}

void tune_fft(const TuneFlags& flags) {
  const std::vector<bench::FftWork> all = bench::fft_work_for(flags.fft);
  for (const DeviceInfo& info : bench::devices_for(flags.fft.devices)) {
    const Device& device = find_device(info.id);
    announce_wisdom(device);
    for (const bench::FftWork& work : all) tune_size(work, device, flags.thoroughness);
  }
}

void tune_mersenne(const TuneFlags& flags) {
  for (const DeviceInfo& info : bench::devices_for(flags.mersenne.devices)) {
    const Device& device = find_device(info.id);
    announce_wisdom(device);
    for (const std::int64_t exponent : bench::exponents_for(info, flags.mersenne)) {
      fmt::print("M{}, a squaring of {}:\n", exponent, flags.mersenne.test);
      measure_and_print(mersenne::make_search({exponent, bench::safety_for(flags.mersenne)}, device, "auto"),
                        flags.thoroughness);
    }
  }
}

}  // namespace

void add_tune_command(CLI::App& program) {
  const auto flags = std::make_shared<TuneFlags>();
  CLI::App* command =
      program.add_subcommand("tune", "Time the planner's candidates and keep the times as wisdom");
  command->require_subcommand(0, 1);
  CLI::App* convolve = command->add_subcommand("convolve", "Only convolutions");
  CLI::App* fft = command->add_subcommand("fft", "Only Fourier transforms");
  CLI::App* squarings = command->add_subcommand("mersenne", "Only squarings modulo 2^p - 1");
  bench::add_devices_option(*command, flags->convolve.devices);
  add_threads_option(*command);
  bench::add_sweep_flags(*convolve, flags->convolve);
  bench::add_size_flags(*fft, flags->fft);
  bench::add_exponent_flags(*squarings, flags->mersenne);
  for (CLI::App* each : {command, convolve, fft, squarings}) {
    each->add_option("--candidates", flags->thoroughness.recipes_per_method,
                     "How many of each method to time")
        ->check(CLI::Range(1, 1000))
        ->capture_default_str();
  }
  command->callback([flags, command, convolve, fft, squarings] {
    if (flags->fft.devices.empty()) flags->fft.devices = flags->convolve.devices;
    if (flags->mersenne.devices.empty()) flags->mersenne.devices = flags->convolve.devices;
    const bool takes_all = command->get_subcommands().empty();
    if (takes_all || convolve->parsed()) tune_convolution(*flags);
    if (takes_all || fft->parsed()) tune_fft(*flags);
    if (takes_all || squarings->parsed()) tune_mersenne(*flags);
  });
}

}  // namespace faltung::cli
