#include "convolve/pipeline.hpp"

#include "convert/transfer.hpp"
#include "convolve/assembly.hpp"
#include "convolve/search.hpp"
#include "plan/view_checks.hpp"
#include "runtime/call.hpp"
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

void require_views(const Reduction& reduction, const Device& home, const ConstView& image, const View& out) {
  require_planned_view("image", image, reduction.input_shape, reduction.input_type, home);
  require_planned_view("output", out, reduction.output_shape, reduction.output_type, home);
  if (may_share_memory(image, out)) reject("the output overlaps the image; give it memory of its own");
  require_distinct_elements(out);
}

Pipeline::Pipeline(Reduction reduction, const Device& home, const Device& device, std::string_view method,
                   Effort effort)
    : reduction_(std::move(reduction)), home_(home), device_(device) {
  require_no_objection(method, reduction_.problem, device);
  const Search search = make_search(reduction_.problem, reduction_.taps, device, method);
  const std::int64_t samples = element_count(reduction_.input_shape);
  ranking_ = effort == Effort::measure && samples > 0 ? measure_candidates(search) : rank_candidates(search);
  if (samples == 0) return;
  executor_ = assemble(reduction_, ranking_.front(), device);
  if (&device == &home) return;
  staged_input_ = allocate_on(device, samples * size_of(reduction_.input_type));
  staged_output_ =
      allocate_on(device, element_count(reduction_.output_shape) * size_of(reduction_.output_type));
}

void Pipeline::run(const ConstView& image, const View& out, Stream stream) {
  if (!executor_) return;
  if (&device_ == &home_) return run_on_device(image, out, stream);

  const std::vector<int> input_order = axes_in_memory_order(image);
  const std::vector<int> output_order = axes_in_memory_order(out);
  upload(as_accelerator(device_), transposed(image, input_order), staged_input_.address, stream);
  run_on_device(laid_out_like(image, input_order, staged_input_.address),
                laid_out_like(out, output_order, staged_output_.address), stream);
  download(as_accelerator(device_), staged_output_.address, transposed(out, output_order), stream);
}

void Pipeline::run_on_device(const ConstView& image, const View& out, Stream stream) const {
  for_each_batch(reduction_, image, out, [&](const Operands& operands) { executor_->run(operands, stream); });
}

}  // namespace faltung
