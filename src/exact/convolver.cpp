#include "exact/convolver.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>

#include "convert/device_copy.hpp"
#include "plan/explanation.hpp"
#include "plan/view_checks.hpp"
#include "runtime/call.hpp"

namespace faltung::exact {
namespace {

/// Zeros are planned as ones, so that no solver meets a bound of zero.
void set_range(Operand& operand, const Range& range) {
  operand.largest = std::max<std::uint64_t>(range.largest, 1);
  operand.may_be_negative = range.may_be_negative;
}

Task with_ranges(Task task, const Range& a, const Range& b) {
  if (task.problem.result == Result::residues) return task;
  set_range(task.problem.a, a);
  set_range(task.problem.b, b);
  return task;
}

Range at_most(const Operand& operand, std::uint64_t largest) {
  return {std::min(operand.largest, largest), operand.may_be_negative};
}

bool may_overflow(const Problem& problem) {
  return problem.result == Result::integers && bound_bits(problem) > 63;
}

/// The devices are weighed before any value is known. Their order hardly depends on that.
DeviceChoice place_for(const Reduction& reduction, const ExactOptions& options, const Device& home) {
  constexpr std::uint64_t typical = (1 << 20) - 1;
  const Problem& problem = reduction.task.problem;
  const std::int64_t bytes = volume(problem.a.extents) * size_of(problem.a.type) + 8 * volume(problem.output);
  return place(with_ranges(reduction.task, at_most(problem.a, typical), at_most(problem.b, typical)),
               options.method, {"first operand", options.device, options.expected_runs, bytes, {}}, home);
}

double least_seconds(const Problem& problem, const Device& device, std::string_view method) {
  double least = std::numeric_limits<double>::infinity();
  for (const Candidate& each : enumerate(problem, device, method)) least = std::min(least, each.seconds);
  const double delivery = 16 * static_cast<double>(volume(problem.output)) / device.rates.memory_bytes;
  return least + (may_overflow(problem) ? delivery : 0);
}

}  // namespace

Convolver::Convolver(const ConstView& a, const ConstView& b, const ExactOptions& options, Stream stream)
    : reduction_(reduce(a, b, options)),
      home_(a, options.device, stream),
      choice_(place_for(reduction_, options, home_.device())),
      method_(options.method),
      effort_(options.effort),
      task_(reduction_.task),
      b_range_(range_of(task_.problem.b)),
      scanner_(device()),
      a_stage_(device()),
      b_stage_(device()),
      out_stage_(device()) {
  if (!reduction_.has_empty_operand) return;
  task_ = with_ranges(task_, {}, {});
  ranking_ = rank(task_, device(), method_, Effort::estimate);
  eraser_.emplace(home_.device());
}

void Convolver::start_with(const ConstView& b) {
  require_b(b);
  if (eraser_) return;
  if (is_callers_context(Home(b).device())) {
    reject(
        "the second operand is in a caller's OpenCL context, and making a plan takes no queue; copy it to "
        "the host first");
  }
  keep(b, {});
  if (device().memory != Memory::host) as_accelerator(device()).synchronize({});
}

void Convolver::replace(const ConstView& b, Stream stream) {
  require_b(b);
  require_queue_of(device(), stream);
  const View nothing(Address{b.memory()}, reduction_.output_type, {0});
  home_.run(device(), nothing, nothing, stream, [&](const View&, Stream ordered) {
    if (!eraser_) keep(b, ordered);
  });
}

void Convolver::run(const ConstView& a, const View& out, Stream stream) {
  require_views(a, out);
  home_.run(device(), a, out, stream,
            [&](const View& target, Stream ordered) { convolve(a, target, ordered); });
}

void Convolver::run_once(const ConstView& a, const ConstView& b, const View& out, Stream stream) {
  require_b(b);
  require_views(a, out);
  home_.run(device(), a, out, stream, [&](const View& target, Stream ordered) {
    if (!eraser_) take(b, ordered);
    convolve(a, target, ordered);
  });
}

Array Convolver::make_output() const {
  return home_.make_array(reduction_.output_type, reduction_.output_shape);
}

void Convolver::require_b(const ConstView& b) const {
  if (b.shape() != reduction_.b_shape || b.type() != reduction_.b_type) {
    reject("the second operand is {} {}, but the plan expects {} {}", to_string(b.shape()),
           faltung::name_of(b.type()), to_string(reduction_.b_shape), faltung::name_of(reduction_.b_type));
  }
  if (b.size() == 0 || b.memory() != device().memory) return;
  require_aligned(b);
  if (b.memory() != Memory::opencl) return;
  require_on(device(), "second operand", b, "the plan runs");
  require_buffer(device(), "second operand", b, Access::read);
}

void Convolver::require_views(const ConstView& a, const View& out) const {
  require_planned_view("first operand", a, reduction_.a_shape, reduction_.a_type, home_.device());
  require_planned_view("output", out, reduction_.output_shape, reduction_.output_type, home_.device());
  require_distinct_elements(out);
  if (may_share_memory(a, out)) reject("the output overlaps the first operand; give it memory of its own");
}

void Convolver::take(const ConstView& b, Stream stream) {
  const Problem& any = reduction_.task.problem;
  b_.reset();
  const ConstView dense = b_stage_.readable(b, stream);
  const bool needs_no_scan = any.result == Result::residues || serves({}, range_of(any.b));
  b_range_ = needs_no_scan ? range_of(any.b) : scanner_.scan(dense, stream);
  if (!serves({}, b_range_)) {
    executor_.reset();
    const Task task = widened(with_ranges(reduction_.task, a_range_, b_range_));
    if (range_of(task.problem.a).covers(range_of(any.a))) build_for(task);
  }
  if (executor_) executor_->hold(dense.address(), stream);
  b_ = dense;
}

void Convolver::keep(const ConstView& b, Stream stream) {
  take(b, stream);
  if (serves_any_a()) return;
  const ConstView lent = *std::exchange(b_, std::nullopt);
  if (!executor_) guess_plan();
  b_ = b_stage_.copied(lent, stream);
}

void Convolver::convolve(const ConstView& a, const View& out, Stream stream) {
  if (eraser_) return eraser_->erase(out, stream);
  if (!b_)
    reject("the plan has no second operand, since the last one was refused; give it another with replace");
  const ConstView dense = a_stage_.readable(a, stream);
  const Range range = serves_any_a() ? range_of(task_.problem.a) : scanner_.scan(dense, stream);
  if (!serves(range, b_range_)) {
    const Range all{std::max(range.largest, a_range_.largest),
                    range.may_be_negative || a_range_.may_be_negative};
    build_for(widened(with_ranges(reduction_.task, all, b_range_)));
    // Holding may be interrupted or fail. No later run may meet an executor that holds only part of `b`.
    std::unique_ptr<Executor> fresh = std::move(executor_);
    fresh->hold(b_->address(), stream);
    executor_ = std::move(fresh);
    a_range_ = all;
  }
  if (!serves(range, b_range_))
    fail(ErrorKind::unsupported, "the operands exceed the bound that was planned for");

  const View target = may_overflow(task_.problem) ? out_stage_.apart_from(out) : out_stage_.writable(out);
  if (!executor_->run(dense.address(), target.address(), stream))
    fail(ErrorKind::overflow,
         "a sum does not fit int64; give a modulus, or split the operands into smaller values");
  out_stage_.deliver(target, out, stream);
}

/// Gives each operand its type's whole range, or else the whole of its top bit, if that costs nothing more.
Task Convolver::widened(Task task) const {
  constexpr double same_cost = 1.02;
  if (task.problem.result == Result::residues) return task;
  const double allowed = same_cost * least_seconds(task.problem, device(), method_);
  double spared = 0;
  for (Operand Problem::*side : {&Problem::a, &Problem::b}) {
    const Operand& any = reduction_.task.problem.*side;
    const auto widens_to = [&](const Range& range, double saving) {
      Problem wider = task.problem;
      set_range(wider.*side, range);
      if (!(least_seconds(wider, device(), method_) < allowed + spared + saving)) return false;
      task.problem = wider;
      spared += saving;
      return true;
    };
    if (widens_to(range_of(any), side == &Problem::a ? scanner_.estimated_seconds(any) : 0)) continue;
    widens_to(at_most(any, ~std::uint64_t{0} >> std::countl_zero((task.problem.*side).largest)), 0);
  }
  return task;
}

bool Convolver::serves(const Range& a, const Range& b) const {
  return executor_ && range_of(task_.problem.a).covers(a) && range_of(task_.problem.b).covers(b);
}

bool Convolver::serves_any_a() const { return serves(range_of(reduction_.task.problem.a), {}); }

/// What the plan reports until its first run: the choice for an `a` as large as `b`, or else for the least.
void Convolver::guess_plan() {
  Task task = with_ranges(reduction_.task, at_most(reduction_.task.problem.a, b_range_.largest), b_range_);
  if (objection_to(method_, task.problem, device())) task = with_ranges(task, {}, b_range_);
  ranking_ = rank(task, device(), method_, Effort::estimate);
  task_ = task;
}

void Convolver::build_for(const Task& task) {
  std::vector<Candidate> ranking = rank(task, device(), method_, effort_);
  executor_.reset();
  executor_ = build(ranking.front(), task.problem, device());
  ranking_ = std::move(ranking);
  task_ = task;
}

std::int64_t Convolver::scratch_bytes() const {
  return (executor_ ? executor_->scratch_bytes() : 0) + a_stage_.scratch_bytes() + b_stage_.scratch_bytes() +
         out_stage_.scratch_bytes();
}

std::string Convolver::explain() const {
  const Problem& problem = task_.problem;
  return fmt::format(
      "problem: {} {} with {} {}, mode {}{}\nbound: terms up to {}{} and {} give sums of {} bits\n{}",
      to_string(reduction_.a_shape), faltung::name_of(reduction_.a_type), to_string(reduction_.b_shape),
      faltung::name_of(reduction_.b_type), name_of(task_.mode),
      problem.modulus == 0 ? "" : fmt::format(", modulo {}", problem.modulus), problem.a.largest,
      executor_ || eraser_ ? "" : " (a guess, until a run)", problem.b.largest, bound_bits(problem),
      explain_choice(choice_, ranking_));
}

}  // namespace faltung::exact
