#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>

#include "commands.hpp"
#include "core/arithmetic.hpp"
#include "memory.hpp"
#include "ops/convolve/default_axes.hpp"
#include "ops/convolve/reduction.hpp"
#include "ops/convolve/solver.hpp"
#include "ops/exact/reduction.hpp"
#include "ops/exact/solver.hpp"
#include "ops/fft/reduction.hpp"
#include "ops/fft/solver.hpp"
#include "ops/mersenne/square/methods.hpp"
#include "options.hpp"
#include "plan/wisdom.hpp"
#include "program/convolve.hpp"
#include "program/data.hpp"
#include "program/devices.hpp"
#include "program/exact.hpp"
#include "program/fft.hpp"
#include "program/mersenne_squarings.hpp"
#include "runtime/registry.hpp"

namespace faltung::cli {
namespace {

struct TuneFlags {
  bench::ConvolveFlags convolve;
  bench::FftFlags fft;
  bench::ExactFlags exact;
  bench::MersenneFlags mersenne;
  Thoroughness thoroughness{.recipes_per_method = 8, .ignore_wisdom = true};
};

/// Refuses before anything is timed in vain.
const Device& announced(const DeviceInfo& info) {
  const Device& device = find_device(info.id);
  const auto file = wisdom_file(device);
  if (!file || !store_wisdom(device, {})) {
    fail(ErrorKind::io, "{}: cannot store wisdom; set FALTUNG_CACHE_DIR to a folder of your own",
         file.value_or("the cache folder").string());
  }
  fmt::print("{} ({}), wisdom in {}\n", info.id, info.name, file->string());
  return device;
}

template <class Planner, class Problem>
void tune(const TuneFlags& flags, const std::string& title, const Planner& planner, const Problem& problem,
          const Device& device, std::string_view method) {
  fmt::print("{}:\n", title);
  if (const Objection objection = planner.objection_to(method, problem, device))
    return fmt::print("  {} cannot serve: {}\n", method, *objection);
  // This tests an untried driver, and refuses one that fails. Trials would only come out as infinite times.
  if (device.has_untried_driver) (void)planner.rank(problem, device, method, Effort::estimate);
  std::vector<Candidate> ranking =
      measure_candidates(planner.search(problem, device, method), flags.thoroughness);
  std::erase_if(ranking, [](const Candidate& candidate) { return !candidate.was_timed(); });
  fmt::print("{}", format_ranking(ranking));
  std::fflush(stdout);
}

void tune_convolution(const TuneFlags& flags) {
  for (bench::Sweep sweep : bench::sweeps_for(flags.convolve)) {
    const Device& device = announced(sweep.device);
    if (std::ranges::count(sweep.methods, "auto") != 0) sweep.methods = {"auto"};
    for (const Shape& kernel : sweep.kernels) {
      const convolution::Reduction reduction = convolution::reduce(
          pattern_of(sweep.type, sweep.size), pattern_of(ElementType::float32, kernel),
          {.axes = convolution::last_axes(sweep.size.size(), kernel.size()), .dtype = sweep.type});
      const auto title =
          fmt::format("{} {}, {} taps", to_string(sweep.size), name_of(sweep.type), to_string(kernel));
      for (const std::string& method : sweep.methods)
        tune(flags, title, convolution::planner, reduction.problem, device, method);
    }
  }
}

void tune_fft(const TuneFlags& flags) {
  const std::vector<bench::FftWork> all = bench::fft_work_for(flags.fft);
  for (const DeviceInfo& info : bench::devices_for(flags.fft.devices)) {
    const Device& device = announced(info);
    for (const bench::FftWork& work : all) {
      fourier::Problem problem = fourier::reduce(pattern_of(work.type, work.shape()), work.options()).problem;
      const std::string data = fmt::format("{} {}, ", to_string(work.shape()), name_of(work.type));
      tune(flags, data + (problem.is_real() ? "real FFT" : "FFT"), fourier::planner, problem, device,
           "native");
      if (!problem.is_real()) continue;
      problem.kind = fourier::Kind::real_inverse;
      tune(flags, data + "real inverse FFT", fourier::planner, problem, device, "native");
    }
  }
}

void tune_exact(const TuneFlags& flags) {
  for (const DeviceInfo& info : bench::devices_for(flags.exact.devices)) {
    const Device& device = announced(info);
    for (const bench::ExactCase& each : bench::cases_for(info, flags.exact)) {
      if (each.modulus == 0) {
        const ConstView limbs = pattern_of(ElementType::uint64, {ceil_div(each.size, 64)});
        tune(flags, fmt::format("a product of {} bits each", each.size), exact::product_planner,
             exact::reduce_product(limbs, limbs).problem, device, "auto");
      } else {
        const ConstView terms = pattern_of(ElementType::uint32, {each.size});
        tune(flags, fmt::format("{} terms each, modulo {}", each.size, each.modulus), exact::planner,
             exact::reduce(terms, terms, {.modulus = each.modulus}).problem, device, "auto");
      }
    }
  }
}

void tune_mersenne(const TuneFlags& flags) {
  for (const DeviceInfo& info : bench::devices_for(flags.mersenne.devices)) {
    const Device& device = announced(info);
    for (const std::int64_t exponent : bench::exponents_for(info, flags.mersenne)) {
      tune(flags, fmt::format("M{}, a squaring of {}", exponent, flags.mersenne.test), mersenne::planner,
           mersenne::Problem{exponent, bench::safety_for(flags.mersenne)}, device, "auto");
    }
  }
}

}  // namespace

void add_tune_command(CLI::App& program) {
  const auto flags = std::make_shared<TuneFlags>();
  flags->exact.cases = {"integers", "polynomials"};
  CLI::App* command =
      program.add_subcommand("tune", "Time the planner's candidates and keep the times as wisdom");
  command->require_subcommand(0, 1);
  CLI::App* convolve = command->add_subcommand("convolve", "Only convolutions");
  CLI::App* fft = command->add_subcommand("fft", "Only Fourier transforms");
  CLI::App* exact = command->add_subcommand("exact", "Only products of integers and polynomials");
  CLI::App* squarings = command->add_subcommand("mersenne", "Only squarings modulo 2^p - 1");
  bench::add_devices_option(*command, flags->convolve.devices);
  add_threads_option(*command);
  bench::add_sweep_flags(*convolve, flags->convolve);
  bench::add_size_flags(*fft, flags->fft);
  bench::add_devices_option(*exact, flags->exact.devices);
  add_threads_option(*exact);
  bench::add_operand_flags(*exact, flags->exact);
  bench::add_exponent_flags(*squarings, flags->mersenne);
  for (CLI::App* each : {command, convolve, fft, exact, squarings}) {
    each->add_option("--candidates", flags->thoroughness.recipes_per_method,
                     "How many of each method to time")
        ->check(CLI::Range(1, 1000))
        ->capture_default_str();
  }
  command->callback([flags, command, convolve, fft, exact, squarings] {
    for (auto* devices : {&flags->fft.devices, &flags->exact.devices, &flags->mersenne.devices}) {
      if (devices->empty()) *devices = flags->convolve.devices;
    }
    const bool takes_all = command->get_subcommands().empty();
    if (takes_all || convolve->parsed()) tune_convolution(*flags);
    if (takes_all || fft->parsed()) tune_fft(*flags);
    if (takes_all || exact->parsed()) tune_exact(*flags);
    if (takes_all || squarings->parsed()) tune_mersenne(*flags);
  });
}

}  // namespace faltung::cli
