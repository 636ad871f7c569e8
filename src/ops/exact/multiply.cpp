#include "faltung/multiply.hpp"

#include "memory/fill.hpp"
#include "ops/exact/range.hpp"
#include "ops/exact/reduction.hpp"
#include "ops/exact/solver.hpp"
#include "plan/plan.hpp"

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

class Multiplier final : public Plan::State {
 public:
  Multiplier(exact::Reduction reduction, const ConstView& a, const ConstView& b,
             const MultiplyOptions& options, Stream stream = {})
      : State(Stage(placed_operand(a, b), options.device, stream), reduction.output_shape,
              reduction.output_type),
        reduction_(std::move(reduction)) {
    const exact::Planner& planner = exact::product_planner;
    const Job job{"first operand", options.device, options.expected_runs, 16 * (a.size() + b.size())};
    placement = planner.place(reduction_.problem, options.method, job, stage.home());
    require_on(stage.home(), "second operand", b, "first");
    const bool is_zero = reduction_.has_empty_operand;
    ranking = planner.rank(reduction_.problem, device(), options.method,
                           is_zero ? Effort::estimate : options.effort);
    if (is_zero) {
      eraser_.emplace(stage.home());
    } else {
      executor_ = planner.build(ranking.front(), reduction_.problem, device());
    }
  }

  /// `afterwards` may queue more work on the product, within the same call.
  void run(const ConstView& a, const ConstView& b, const View& out, Stream stream,
           const std::function<void(Stream)>& afterwards = {}) {
    require_planned("first operand", a, reduction_.a_shape, reduction_.a_type);
    require_planned("second operand", b, reduction_.b_shape, reduction_.b_type);
    require_planned("output", out, output_shape, output_type);
    const bool is_a_longer = a.size() >= b.size();
    stage.run(device(), {{"first operand", a}, {"second operand", b}, {"output", out, Access::write}}, stream,
              [&](Stage::Call& call) {
                multiply(call, is_a_longer ? a : b, is_a_longer ? b : a, out);
                if (afterwards) afterwards(call.stream);
              });
  }

  [[nodiscard]] std::int64_t scratch_bytes() const override {
    return executor_ ? executor_->scratch_bytes() : 0;
  }

  [[nodiscard]] std::string describe_problem() const override {
    return fmt::format("product of {} and {} limbs of 64 bits", reduction_.a_shape.front(),
                       reduction_.b_shape.front());
  }

 private:
  void multiply(Stage::Call& call, const ConstView& longer, const ConstView& shorter, const View& out) {
    if (eraser_) return eraser_->erase(out, call.stream);
    const Form limbs = Form::dense(out);
    const Address a = call.readable(longer, limbs).address();
    executor_->hold(is_same_line(longer, shorter) ? a : call.readable(shorter, limbs).address(), call.stream);
    // A product always fits.
    static_cast<void>(executor_->run(a, call.writable(out, limbs).address(), call.stream));
    call.deliver();
  }

  const exact::Reduction reduction_;
  std::unique_ptr<exact::Executor> executor_;
  std::optional<Eraser> eraser_;  ///< In the place of the executor, for an operand without limbs.
};

}  // namespace

MultiplyPlan::MultiplyPlan(const ConstView& a, const ConstView& b, const MultiplyOptions& options)
    : Plan(std::make_unique<Multiplier>(exact::reduce_product(a, b), a, b, options)) {}

void MultiplyPlan::run(const ConstView& a, const ConstView& b, const View& out, Stream stream) {
  static_cast<Multiplier&>(*state_).run(a, b, out, stream);
}

Array MultiplyPlan::run(const ConstView& a, const ConstView& b, Stream stream) {
  Array out = state_->make_output();
  run(a, b, out, stream);
  return out;
}

Integer multiply(const IntegerView& a, const IntegerView& b, const MultiplyOptions& options, Stream stream) {
  Multiplier multiplier(exact::reduce_product(a.limbs, b.limbs), a.limbs, b.limbs,
                        for_one_run(options, Stage(placed_operand(a.limbs, b.limbs), options.device, stream)),
                        stream);
  const Device& home = multiplier.stage.home();
  Integer product{multiplier.make_output()};
  multiplier.run(a.limbs, b.limbs, product.limbs, stream, [&](Stream ordered) {
    product.is_negative =
        a.is_negative != b.is_negative && exact::Scanner(home).scan(product.limbs, ordered).largest != 0;
    if (home.memory != Memory::host) as_accelerator(home).synchronize(ordered);
  });
  return product;
}

}  // namespace faltung
