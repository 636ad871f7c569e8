#include <ostream>

#include "convert/device_copy.hpp"
#include "convert/transfer.hpp"
#include "convolve/placement.hpp"
#include "convolve/search.hpp"
#include "faltung/convolve.hpp"
#include "runtime/registry.hpp"

namespace faltung {
namespace {

/// Dense memory that is laid out in the same order of axes as `pattern`, so that copying needs no transpose.
View laid_out_like(const ConstView& pattern, const std::vector<int>& order, const Address& address) {
  const Strides dense = dense_strides(transposed(pattern, order).shape(), pattern.type());
  Strides strides(order.size());
  for (std::size_t index = 0; index < order.size(); ++index) strides[order[index]] = dense[index];
  return {address, pattern.type(), pattern.shape(), strides};
}

}  // namespace

class ConvolutionPlan::Implementation {
 public:
  Implementation(const ConstView& image, const ConstView& kernel, const ConvolutionOptions& options)
      : reduction(reduce(image, kernel, options)),
        home(device_of(image)),
        placement(place(reduction, home, options)),
        device(*placement.device) {
    const Search search = make_search(reduction.problem, reduction.taps, device, options.method);
    const bool is_empty = image.size() == 0;
    ranking =
        options.effort == Effort::measure && !is_empty ? measure_candidates(search) : rank_candidates(search);
    if (is_empty) return;
    executor = build(ranking.front(), reduction.problem, reduction.taps, device);
    if (&device != &home) {
      staged_input_ = allocate_on(device, image.size() * size_of(image.type()));
      staged_output_ =
          allocate_on(device, element_count(reduction.output_shape) * size_of(reduction.problem.output_type));
    }
  }

  void run(const ConstView& image, const View& out, Stream stream) {
    require_view("image", image, reduction.input_shape, reduction.problem.input_type);
    require_view("output", out, reduction.output_shape, reduction.problem.output_type);
    require_stream_of(device, stream);
    if (may_overlap(image, out)) reject("the output overlaps the image; give it memory of its own");
    if (may_overlap_itself(out))
      reject("the output's strides make its elements overlap; give each its own memory");
    if (!executor) return;
    if (&device == &home) return run_in_place(image, out, stream);

    const std::vector<int> input_order = axes_in_memory_order(image);
    const std::vector<int> output_order = axes_in_memory_order(out);
    upload(as_accelerator(device), transposed(image, input_order), staged_input_.address, stream);
    run_in_place(laid_out_like(image, input_order, staged_input_.address),
                 laid_out_like(out, output_order, staged_output_.address), stream);
    download(as_accelerator(device), staged_output_.address, transposed(out, output_order), stream);
  }

  const Reduction reduction;
  const Device& home;  ///< Where the caller's views lie.
  const Placement placement;
  const Device& device;
  std::vector<Candidate> ranking;
  std::unique_ptr<Executor> executor;  ///< Null for an empty image.

 private:
  void require_view(std::string_view role, const ConstView& view, const Shape& shape,
                    ElementType type) const {
    if (view.shape() != shape || view.type() != type) {
      reject("the {} is {} {}, but the plan expects {} {}", role, to_string(view.shape()),
             name_of(view.type()), to_string(shape), name_of(type));
    }
    if (view.size() == 0) return;
    if (const Device& actual = device_of(view); &actual != &home) {
      reject("the {} is on {}, but the plan expects it on {}", role, actual.info.id, home.info.id);
    }
    require_aligned(view);
  }

  void run_in_place(const ConstView& image, const View& out, Stream stream) const {
    for_each_batch(reduction, image, out, [&](const Operands& operands) { executor->run(operands, stream); });
  }

  Buffer staged_input_;
  Buffer staged_output_;
};

ConvolutionPlan::ConvolutionPlan(const ConstView& image, const ConstView& kernel,
                                 const ConvolutionOptions& options)
    : implementation_(std::make_unique<Implementation>(image, kernel, options)) {}

ConvolutionPlan::ConvolutionPlan(ConvolutionPlan&&) noexcept = default;
ConvolutionPlan& ConvolutionPlan::operator=(ConvolutionPlan&&) noexcept = default;
ConvolutionPlan::~ConvolutionPlan() = default;

void ConvolutionPlan::run(const ConstView& image, const View& out, Stream stream) {
  implementation_->run(image, out, stream);
}

Array ConvolutionPlan::run(const ConstView& image, Stream stream) {
  Array out(output_type(), output_shape(), implementation_->home.info.id);
  run(image, out, stream);
  return out;
}

const Shape& ConvolutionPlan::output_shape() const { return implementation_->reduction.output_shape; }

ElementType ConvolutionPlan::output_type() const { return implementation_->reduction.problem.output_type; }

std::string ConvolutionPlan::method() const { return implementation_->ranking.front().method; }

std::string ConvolutionPlan::device() const { return implementation_->device.info.id; }

std::int64_t ConvolutionPlan::scratch_bytes() const {
  return implementation_->executor ? implementation_->executor->scratch_bytes() : 0;
}

std::string ConvolutionPlan::explain() const {
  const Implementation& plan = *implementation_;
  const Problem& problem = plan.reduction.problem;
  std::span<const std::int64_t> taps = problem.kernel;
  if (taps.front() == 1) taps = taps.subspan(1);
  std::string text =
      fmt::format("problem: {} {} to {} {}, {} taps, {} sums\n", to_string(plan.reduction.input_shape),
                  name_of(problem.input_type), to_string(output_shape()), name_of(output_type()),
                  to_string(taps), name_of(problem.sum_type));
  if (!plan.placement.reasoning.empty()) text += "devices:\n" + plan.placement.reasoning;
  return text +
         fmt::format("candidates on {}:\n{}choice: {}\n", device(), format_ranking(plan.ranking), summary());
}

std::string ConvolutionPlan::summary() const {
  const Parameters& parameters = implementation_->ranking.front().parameters;
  return fmt::format("{}{} on {} ({})", method(),
                     parameters.empty() ? "" : " (" + to_string(parameters) + ")", device(),
                     implementation_->device.info.name);
}

std::ostream& operator<<(std::ostream& stream, const ConvolutionPlan& plan) {
  return stream << plan.summary();
}

}  // namespace faltung
