#include "ops/exact/convolver.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>

#include "memory/device_copy.hpp"

namespace faltung::exact {
namespace {

/// Zeros are planned as ones, so that no solver meets a bound of zero.
void set_range(Operand& operand, const Range& range) {
  operand.largest = std::max<std::uint64_t>(range.largest, 1);
  operand.may_be_negative = range.may_be_negative;
}

Problem with_ranges(Problem problem, const Range& a, const Range& b) {
  if (problem.result == Result::residues) return problem;
  set_range(problem.a, a);
  set_range(problem.b, b);
  return problem;
}

Range at_most(const Operand& operand, std::uint64_t largest) {
  return {std::min(operand.largest, largest), operand.may_be_negative};
}

bool may_overflow(const Problem& problem) {
  return problem.result == Result::integers && bound_bits(problem) > 63;
}

Form dense_numbers(const ConstView& view) {
  return {true, size_of(view.type()), view.type() == ElementType::boolean ? ElementType::uint8 : view.type()};
}

double least_seconds(const Problem& problem, const Device& device, std::string_view method) {
  double least = std::numeric_limits<double>::infinity();
  for (const Candidate& each : planner.enumerate(problem, device, method))
    least = std::min(least, each.seconds);
  const double delivery = 16 * static_cast<double>(volume(problem.output)) / device.rates.memory_bytes;
  return least + (may_overflow(problem) ? delivery : 0);
}

}  // namespace

Convolver::Convolver(Reduction reduction, const ConstView& a, const ExactOptions& options, Stream stream)
    : State(Stage(a, options.device, stream), reduction.output_shape, reduction.output_type),
      reduction_(std::move(reduction)),
      method_(options.method),
      effort_(options.effort),
      problem_(reduction_.problem),
      b_range_(range_of(problem_.b)) {
  // The devices are weighed before any value is known. Their order hardly depends on that.
  constexpr std::uint64_t typical = (1 << 20) - 1;
  const std::int64_t bytes =
      volume(problem_.a.extents) * size_of(problem_.a.type) + 8 * volume(problem_.output);
  placement =
      planner.place(with_ranges(problem_, at_most(problem_.a, typical), at_most(problem_.b, typical)),
                    method_, {"first operand", options.device, options.expected_runs, bytes}, stage.home());
  scanner_.emplace(device());
  if (!reduction_.has_empty_operand) return;
  problem_ = with_ranges(problem_, {}, {});
  ranking = planner.rank(problem_, device(), method_, Effort::estimate);
  eraser_.emplace(stage.home());
}

void Convolver::start_with(const ConstView& b) {
  require_b(b);
  if (eraser_) return;
  if (is_callers_context(Stage(b).home())) {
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
  stage.run(device(), {}, stream, [&](Stage::Call& call) {
    if (b.memory() == Memory::host) call.await_host_data();
    if (!eraser_) keep(b, call.stream);
  });
}

void Convolver::run(const ConstView& a, const ConstView* b, const View& out, Stream stream) {
  if (b != nullptr) require_b(*b);
  require_planned("first operand", a, reduction_.a_shape, reduction_.a_type);
  require_planned("output", out, output_shape, output_type);
  stage.run(device(), {{"first operand", a}, {"output", out, Access::write}}, stream, [&](Stage::Call& call) {
    if (eraser_) return eraser_->erase(out, call.stream);
    if (b != nullptr && b->memory() == Memory::host) call.await_host_data();
    if (b != nullptr) take(*b, call.stream);
    convolve(call, a, out);
  });
}

void Convolver::require_b(const ConstView& b) const {
  if (b.shape() != reduction_.b_shape || b.type() != reduction_.b_type) {
    reject("the second operand is {} {}, but the plan expects {} {}", to_string(b.shape()),
           faltung::name_of(b.type()), to_string(reduction_.b_shape), faltung::name_of(reduction_.b_type));
  }
  if (b.size() == 0 || b.memory() != device().memory) return;
  require_aligned(b);
  if (!is_in_a_buffer(b)) return;
  require_on(device(), "second operand", b, "plan");
  require_buffer(device(), "second operand", b, Access::read);
}

void Convolver::take(const ConstView& b, Stream stream) {
  const Problem& any = reduction_.problem;
  b_.reset();
  const ConstView dense = b_copy_.fill_if_needed(device(), b, dense_numbers(b), stream);
  const bool needs_no_scan = any.result == Result::residues || serves({}, range_of(any.b));
  b_range_ = needs_no_scan ? range_of(any.b) : scanner_->scan(dense, stream);
  if (!serves({}, b_range_)) {
    executor_.reset();
    const Problem problem = widened(with_ranges(reduction_.problem, a_range_, b_range_));
    if (range_of(problem.a).covers(range_of(any.a))) build_for(problem);
  }
  if (executor_) executor_->hold(dense.address(), stream);
  b_ = dense;
}

void Convolver::keep(const ConstView& b, Stream stream) {
  take(b, stream);
  if (serves_any_a()) return;
  const ConstView lent = *std::exchange(b_, std::nullopt);
  if (!executor_) guess_plan();
  b_ = b_copy_.fill(device(), lent, dense_numbers(lent), stream);
}

void Convolver::convolve(Stage::Call& call, const ConstView& a, const View& out) {
  const Stream stream = call.stream;
  if (!b_)
    reject("the plan has no second operand, since the last one was refused; give it another with replace");
  const ConstView& dense = call.readable(a, dense_numbers(a));
  const Range range = serves_any_a() ? range_of(problem_.a) : scanner_->scan(dense, stream);
  if (!serves(range, b_range_)) {
    const Range all{std::max(range.largest, a_range_.largest),
                    range.may_be_negative || a_range_.may_be_negative};
    build_for(widened(with_ranges(reduction_.problem, all, b_range_)));
    // Holding may be interrupted or fail. No later run may meet an executor that holds only part of `b`.
    std::unique_ptr<Executor> fresh = std::move(executor_);
    fresh->hold(b_->address(), stream);
    executor_ = std::move(fresh);
    a_range_ = all;
  }
  if (!serves(range, b_range_))
    fail(ErrorKind::unsupported, "the operands exceed the bound that was planned for");

  const Form form = Form::dense(out);
  const View& target = may_overflow(problem_) ? call.apart_from(out, form) : call.writable(out, form);
  if (!executor_->run(dense.address(), target.address(), stream))
    fail(ErrorKind::overflow,
         "a sum does not fit int64; give a modulus, or split the operands into smaller values");
}

/// Gives each operand its type's whole range, or else the whole of its top bit, if that costs nothing more.
Problem Convolver::widened(Problem problem) const {
  constexpr double same_cost = 1.02;
  if (problem.result == Result::residues) return problem;
  const double allowed = same_cost * least_seconds(problem, device(), method_);
  double spared = 0;
  for (Operand Problem::*side : {&Problem::a, &Problem::b}) {
    const Operand& any = reduction_.problem.*side;
    const auto widens_to = [&](const Range& range, double saving) {
      Problem wider = problem;
      set_range(wider.*side, range);
      if (!(least_seconds(wider, device(), method_) < allowed + spared + saving)) return false;
      problem = wider;
      spared += saving;
      return true;
    };
    if (widens_to(range_of(any), side == &Problem::a ? scanner_->estimated_seconds(any) : 0)) continue;
    widens_to(at_most(any, ~std::uint64_t{0} >> std::countl_zero((problem.*side).largest)), 0);
  }
  return problem;
}

bool Convolver::serves(const Range& a, const Range& b) const {
  return executor_ && range_of(problem_.a).covers(a) && range_of(problem_.b).covers(b);
}

bool Convolver::serves_any_a() const { return serves(range_of(reduction_.problem.a), {}); }

/// What the plan reports until its first run: the choice for an `a` as large as `b`, or else for the least.
void Convolver::guess_plan() {
  Problem problem =
      with_ranges(reduction_.problem, at_most(reduction_.problem.a, b_range_.largest), b_range_);
  if (planner.objection_to(method_, problem, device())) problem = with_ranges(problem, {}, b_range_);
  ranking = planner.rank(problem, device(), method_, Effort::estimate);
  problem_ = problem;
}

void Convolver::build_for(const Problem& problem) {
  std::vector<Candidate> ranked = planner.rank(problem, device(), method_, effort_);
  executor_.reset();
  executor_ = planner.build(ranked.front(), problem, device());
  ranking = std::move(ranked);
  problem_ = problem;
}

std::int64_t Convolver::scratch_bytes() const {
  return (executor_ ? executor_->scratch_bytes() : 0) + b_copy_.scratch_bytes();
}

std::string Convolver::describe_problem() const {
  const Problem& problem = problem_;
  return fmt::format(
      "{} {} with {} {}, mode {}{}\nbound: terms up to {}{} and {} give sums of {} bits",
      to_string(reduction_.a_shape), faltung::name_of(reduction_.a_type), to_string(reduction_.b_shape),
      faltung::name_of(reduction_.b_type), name_of(problem_.mode),
      problem.modulus == 0 ? "" : fmt::format(", modulo {}", problem.modulus), problem.a.largest,
      executor_ || eraser_ ? "" : " (a guess, until a run)", problem.b.largest, bound_bits(problem));
}

}  // namespace faltung::exact
