#include "ops/mersenne/prove/session.hpp"

#include <algorithm>
#include <ctime>
#include <random>

#include "core/arithmetic.hpp"
#include "core/fail.hpp"
#include "core/headroom.hpp"

namespace faltung::mersenne {
namespace {

constexpr std::int64_t most_iterations = 1'000'000'000'000;

const Options& checked(const Options& options, std::int64_t exponent) {
  require_prime_exponent(exponent);
  if (!(options.checkpoint_seconds >= 0))
    reject("checkpoint_seconds is {}; it must not be negative", options.checkpoint_seconds);
  if (options.shift && (*options.shift < 0 || *options.shift >= exponent))
    reject("the shift is {}; it must be from 0 to {}, below the exponent", *options.shift, exponent - 1);
  if (options.iterations && (*options.iterations < 0 || *options.iterations > most_iterations))
    reject("iterations is {}; it must be from 0 to {}", *options.iterations, most_iterations);
  // Eight residues: the modulus, and a checkpoint as it is read and shifted.
  require_headroom(exponent);
  return options;
}

std::int64_t random_shift(std::int64_t exponent, std::optional<std::int64_t> avoided) {
  std::random_device source;
  std::uniform_int_distribution<std::int64_t> steps(avoided ? 1 : 0, exponent - 1);
  return (avoided.value_or(0) + steps(source)) % exponent;
}

/// A line may gain its ID while its test runs.
bool was_run_for(const Purpose& purpose, const std::string& double_check) {
  return purpose.is_double_check && (purpose.aid.empty() || purpose.aid == double_check);
}

}  // namespace

void require_prime_exponent(std::int64_t exponent) {
  if (exponent < 2 || exponent > largest_exponent)
    reject("the exponent {} is out of range; it must be a prime from 2 to {}", exponent, largest_exponent);
  for (std::int64_t divisor = 2; divisor * divisor <= exponent; ++divisor) {
    if (exponent % divisor != 0) continue;
    reject("the exponent {} is composite ({} x {}), so M{} is too; it must be a prime", exponent, divisor,
           exponent / divisor, exponent);
  }
}

Session::Session(Test test, std::int64_t exponent, Safety safety, const Options& options,
                 const Setting& setting)
    : options(checked(options, exponent)),
      setting(setting),
      modulus(exponent),
      monitor(options),
      machine(exponent, safety, options, setting, monitor),
      store(options.folder, setting.lock),
      record{test, exponent} {}

void Session::resume(const mpz_class& first, std::int64_t end) {
  std::optional<Checkpoint> found = store.load(record, monitor);
  std::optional<std::int64_t> first_shift;
  if (found && found->ending.timestamp != 0 && setting.double_check &&
      !was_run_for(found->purpose, *setting.double_check)) {
    monitor.notice("M{}: a test has finished here before; the double check is a new one, with another shift",
                   record.exponent);
    first_shift = found->shift;
    found.reset();
  }
  if (found && found->chain.latest().iteration() > end) {
    monitor.notice("the checkpoint is at iteration {}, past {}; it stays, and this run stores nothing",
                   found->chain.latest().iteration(), end);
    store.close();
    found->chain.pending.reset();
    if (found->chain.verified.iteration() > end) found.reset();
  }
  if (found) {
    record = std::move(*found);
    // Otherwise a second run, as on another card, would pass for a confirmation of the first.
    if (record.ending.timestamp != 0 && !options.iterations && !setting.discards_finished)
      monitor.notice(
          "M{}: the test has finished before, and is not run again; use another folder to repeat it",
          record.exponent);
    if (options.shift.value_or(record.shift) != record.shift)
      monitor.notice("the test began with shift {}, and keeps it in place of {}", record.shift,
                     *options.shift);
  } else {
    record.shift = options.shift ? *options.shift : random_shift(record.exponent, first_shift);
    record.chain.verified = State(0, modulus.rotated(first, record.shift));
  }
  if (setting.double_check) {
    record.purpose.is_double_check = true;
    record.purpose.aid = *setting.double_check;
  }
  const State& latest = record.chain.latest();
  machine.expect(end - latest.iteration());
  monitor.begin(Stage::testing, latest.iteration(), end);
  monitor.progress().checks_passed = record.checks_passed;
  monitor.progress().checks_failed = record.checks_failed;
  show(latest.iteration(), latest.residue());
}

mpz_class Session::unshifted(const State& state) const {
  mpz_class residue = modulus.rotated(state.residue(), -modulus.shift_after(record.shift, state.iteration()));
  state.require_intact();
  return residue;
}

void Session::show(std::int64_t iteration, const mpz_class& residue) {
  monitor.progress().res64 = modulus.unshifted_res64(residue, modulus.shift_after(record.shift, iteration));
  monitor.progress().res64_iteration = iteration;
}

std::int64_t Session::next_pause(std::int64_t iteration) {
  const std::int64_t batch_end = iteration + machine.room();
  if (!is_testing() || !monitor.is_watched()) return batch_end;
  // Reading stalls the device, so it is rare. Round iterations can be compared with other runs.
  constexpr double least_seconds = 5;
  std::int64_t stride = 1;
  while (static_cast<double>(stride) * machine.seconds_per_step() < least_seconds) stride *= 10;
  next_shown_ = round_up(iteration + 1, stride);
  return std::min(batch_end, next_shown_);
}

bool Session::arrive(std::int64_t iteration, std::int64_t steps) {
  monitor.progress().iteration = iteration;
  if (is_testing() && iteration == next_shown_) show(iteration, machine.engine().get(running));
  return machine.spend(steps) && is_testing() && store.is_open() &&
         since_save_.seconds() >= options.checkpoint_seconds;
}

void Session::write_record() {
  store.save(record);
  since_save_.restart();
}

void Session::save() {
  if (!is_testing()) return;
  if (const Device* device = machine.device()) {
    record.device = device->info.id;
    record.method = machine.choice().method;
    record.length = machine.choice().parameters.at("length");
  }
  write_record();
}

void Session::count_pass() {
  monitor.progress().checks_passed = ++record.checks_passed;
  machine.count_pass();
}

void Session::roll_back(Chain& chain, std::string_view check, std::int64_t iteration) {
  chain.pending.reset();
  chain.verified.require_intact();
  monitor.progress().iteration = chain.verified.iteration();
  monitor.restart_clock();
  count_fault(fmt::format("the {} check failed at iteration {}; rolling back to {}", check, iteration,
                          chain.verified.iteration()));
}

void Session::count_fault(std::string_view what) {
  monitor.progress().checks_failed = ++record.checks_failed;
  save();
  monitor.notice("M{}: {}", record.exponent, what);
  machine.count_fault();
}

void Session::finish() {
  if (record.ending.timestamp == 0) record.ending.timestamp = std::time(nullptr);
  write_record();
  store.flush();
}

Result Session::result() {
  store.flush();
  Result result;
  result.test = record.test;
  result.exponent = record.exponent;
  const State& latest = record.chain.latest();
  result.iteration = latest.iteration();
  result.is_finished = !options.iterations;
  result.res64 =
      modulus.unshifted_res64(latest.residue(), modulus.shift_after(record.shift, latest.iteration()));
  result.shift = record.shift;
  result.checks_passed = record.checks_passed;
  result.checks_failed = record.checks_failed;
  result.device = record.device;
  result.method = record.method;
  result.length = record.length;
  result.timestamp = result.is_finished ? record.ending.timestamp : std::time(nullptr);
  return result;
}

}  // namespace faltung::mersenne
