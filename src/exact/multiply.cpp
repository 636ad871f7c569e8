#include "faltung/multiply.hpp"

#include <ostream>

#include "convert/home.hpp"
#include "exact/range.hpp"
#include "exact/search.hpp"
#include "exact/stage.hpp"
#include "plan/explanation.hpp"
#include "plan/view_checks.hpp"
#include "runtime/call.hpp"

namespace faltung {
namespace {

/// No limbs lie nowhere in particular.
const ConstView& placed_operand(const ConstView& a, const ConstView& b) {
  return a.size() == 0 && a.address().base == nullptr && b.size() > 0 ? b : a;
}

bool is_same_line(const ConstView& a, const ConstView& b) {
  return a.address().base == b.address().base && a.address().offset == b.address().offset &&
         a.shape() == b.shape() && a.strides() == b.strides();
}

class Multiplier {
 public:
  Multiplier(const ConstView& a, const ConstView& b, const MultiplyOptions& options, Stream stream = {})
      : reduction(exact::reduce_product(a, b)),
        home(placed_operand(a, b), options.device, stream),
        choice(exact::place(
            reduction.task, options.method,
            {"first operand", options.device, options.expected_runs, 16 * (a.size() + b.size()), {}},
            home.device())),
        device(*choice.device),
        longer_stage_(device),
        shorter_stage_(device),
        out_stage_(device) {
    require_on(home.device(), "second operand", b, "the first is");
    const bool is_zero = reduction.has_empty_operand;
    ranking =
        exact::rank(reduction.task, device, options.method, is_zero ? Effort::estimate : options.effort);
    if (is_zero) {
      eraser_.emplace(home.device());
    } else {
      executor_ = exact::build(ranking.front(), reduction.task.problem, device);
    }
  }

  /// `afterwards` may queue more work on the product, within the same call.
  void run(const ConstView& a, const ConstView& b, const View& out, Stream stream,
           const Home::Work& afterwards = {}) {
    require_planned_view("first operand", a, reduction.a_shape, reduction.a_type, home.device());
    require_planned_view("second operand", b, reduction.b_shape, reduction.b_type, home.device());
    require_planned_view("output", out, reduction.output_shape, reduction.output_type, home.device());
    require_buffer(device, "second operand", b, Access::read);
    require_distinct_elements(out);
    if (may_share_memory(a, out) || may_share_memory(b, out))
      reject("the product overlaps an operand; give it memory of its own");
    const bool is_a_longer = a.size() >= b.size();
    home.run(device, a, out, stream, [&](const View& target, Stream ordered) {
      multiply(is_a_longer ? a : b, is_a_longer ? b : a, target, ordered);
      if (afterwards) afterwards(target, ordered);
    });
  }

  [[nodiscard]] std::int64_t scratch_bytes() const {
    return (executor_ ? executor_->scratch_bytes() : 0) + longer_stage_.scratch_bytes() +
           shorter_stage_.scratch_bytes() + out_stage_.scratch_bytes();
  }

  const exact::Reduction reduction;
  Home home;
  const DeviceChoice choice;
  const Device& device;
  std::vector<Candidate> ranking;

 private:
  void multiply(const ConstView& longer, const ConstView& shorter, const View& out, Stream stream) {
    if (eraser_) return eraser_->erase(out, stream);
    const Address a = longer_stage_.readable(longer, stream).address();
    const Address b = is_same_line(longer, shorter) ? a : shorter_stage_.readable(shorter, stream).address();
    const View target = out_stage_.writable(out);
    executor_->hold(b, stream);
    static_cast<void>(executor_->run(a, target.address(), stream));  // A product always fits.
    out_stage_.deliver(target, out, stream);
  }

  std::unique_ptr<exact::Executor> executor_;
  std::optional<exact::Eraser> eraser_;  ///< In the place of the executor, for an operand without limbs.
  exact::Stage longer_stage_;
  exact::Stage shorter_stage_;
  exact::Stage out_stage_;
};

}  // namespace

class MultiplyPlan::Implementation : public Multiplier {
  using Multiplier::Multiplier;
};

MultiplyPlan::MultiplyPlan(const ConstView& a, const ConstView& b, const MultiplyOptions& options)
    : implementation_(std::make_unique<Implementation>(a, b, options)) {}

MultiplyPlan::MultiplyPlan(MultiplyPlan&&) noexcept = default;
MultiplyPlan& MultiplyPlan::operator=(MultiplyPlan&&) noexcept = default;
MultiplyPlan::~MultiplyPlan() = default;

void MultiplyPlan::run(const ConstView& a, const ConstView& b, const View& out, Stream stream) {
  implementation_->run(a, b, out, stream);
}

Array MultiplyPlan::run(const ConstView& a, const ConstView& b, Stream stream) {
  Array out = implementation_->home.make_array(output_type(), output_shape());
  run(a, b, out, stream);
  return out;
}

const Shape& MultiplyPlan::output_shape() const { return implementation_->reduction.output_shape; }

ElementType MultiplyPlan::output_type() const { return implementation_->reduction.output_type; }

std::string MultiplyPlan::method() const { return implementation_->ranking.front().method; }

std::string MultiplyPlan::device() const { return implementation_->device.info.id; }

std::int64_t MultiplyPlan::scratch_bytes() const { return implementation_->scratch_bytes(); }

std::string MultiplyPlan::explain() const {
  const exact::Reduction& reduction = implementation_->reduction;
  return fmt::format("problem: product of {} and {} limbs of 64 bits\n{}", reduction.a_shape.front(),
                     reduction.b_shape.front(),
                     explain_choice(implementation_->choice, implementation_->ranking));
}

std::string MultiplyPlan::summary() const {
  return summarise(implementation_->ranking.front(), implementation_->device);
}

std::ostream& operator<<(std::ostream& stream, const MultiplyPlan& plan) { return stream << plan.summary(); }

Integer multiply(const IntegerView& a, const IntegerView& b, const MultiplyOptions& options, Stream stream) {
  const Home home(placed_operand(a.limbs, b.limbs), options.device, stream);
  Multiplier multiplier(a.limbs, b.limbs, for_one_run(options, home), stream);
  Integer product{home.make_array(ElementType::uint64, multiplier.reduction.output_shape)};
  multiplier.run(a.limbs, b.limbs, product.limbs, stream, [&](const View& limbs, Stream ordered) {
    product.is_negative =
        a.is_negative != b.is_negative && exact::Scanner(home.device()).scan(limbs, ordered).largest != 0;
    if (home.device().memory != Memory::host) as_accelerator(home.device()).synchronize(ordered);
  });
  return product;
}

}  // namespace faltung
