#include "ops/masks/request.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/arithmetic.hpp"
#include "core/element_traits.hpp"
#include "ops/masks/known_answer.hpp"
#include "plan/device_choice.hpp"

namespace faltung::masks {
namespace {

void require_mask(std::string_view role, const MaskView& mask) {
  const ConstView& data = mask.data();
  if (is_complex(data.type())) reject("the {} is {}; a mask must be real", role, name_of(data.type()));
  if (data.size() > 0 && data.address().base == nullptr) reject("the {} is at a null address", role);
  const std::int64_t bytes = ceil_div(element_count(mask.shape()), 8);
  if (mask.is_packed() && (data.type() != ElementType::uint8 || data.shape() != Shape{bytes})) {
    reject("the packed {} is {} {}, but a mask of {} takes a line of {} uint8", role, to_string(data.shape()),
           name_of(data.type()), to_string(mask.shape()), bytes);
  }
}

void require_request(const Request& request) {
  require_mask("prediction", request.prediction);
  require_mask("reference", request.reference);
  if (request.prediction.shape() != request.reference.shape()) {
    reject("the prediction is {} and the reference {}; they must have one shape",
           to_string(request.prediction.shape()), to_string(request.reference.shape()));
  }
  if (request.threshold && !std::isfinite(*request.threshold))
    reject("the threshold is {}; it must be finite", *request.threshold);
  if (request.ignore && request.reference.is_packed())
    reject("a packed reference has no label to ignore; give its values instead");
}

std::int64_t bytes_of(const ConstView& view) { return view.size() * size_of(view.type()); }

const Device& choose_worker(const Request& request, const Device& home) {
  const std::int64_t bytes = bytes_of(request.prediction.data()) + bytes_of(request.reference.data());
  const bool is_wide = request.prediction.data().type() == ElementType::float64 ||
                       request.reference.data().type() == ElementType::float64;
  const auto seconds_on = [&](const Device& device) -> std::optional<double> {
    if (is_wide && !device.info.has_float64) return std::nullopt;
    // The CPU counts faster than a transfer; the rates are those of typical organs.
    if (!request.measures_distances) return 0;
    const auto voxels = static_cast<double>(element_count(request.prediction.shape()));
    return device.memory == Memory::host ? 40e-9 * voxels / num_threads() : 1e-3 + 1e-9 * voxels;
  };
  Job job{"prediction", request.device, 1, bytes, seconds_on};
  job.family = request.measures_distances ? distance_family : count_family;
  const Device& worker = *choose_device(job, home).device;
  if (!seconds_on(worker))
    fail(ErrorKind::unsupported, "{} has no float64; convert the masks, or use the CPU", worker.info.id);
  return worker;
}

std::vector<int> order_of_axes(const Request& request) {
  const Shape& shape = request.prediction.shape();
  const bool has_bits = request.prediction.is_packed() || request.reference.is_packed();
  std::vector<int> order(shape.size());
  std::iota(order.begin(), order.end(), 0);
  if (request.may_transpose && !has_bits) order = axes_in_memory_order(request.prediction.data());
  std::erase_if(order, [&](int axis) { return std::ranges::count(request.leading_axes, axis) > 0; });
  order.insert(order.begin(), request.leading_axes.begin(), request.leading_axes.end());
  if (has_bits) {
    std::vector<int> long_axes = order;
    std::erase_if(long_axes, [&](int axis) { return shape[axis] == 1; });
    if (!std::ranges::is_sorted(long_axes))
      reject("a packed mask needs its channels before its spatial axes; move them there before packing it");
  }
  return order;
}

Operand operand_of(Stage::Call& call, const Device& worker, const MaskView& mask,
                   std::span<const int> order) {
  constexpr std::int64_t gpu_load_bytes = 16;
  const ConstView view = mask.is_packed() ? mask.data() : transposed(mask.data(), order);
  const Form form = worker.memory == Memory::host ? Form::dense(view) : Form{true, gpu_load_bytes};
  return {call.readable(view, form).address(), mask.is_packed() ? ElementType::boolean : view.type(),
          mask.is_packed()};
}

}  // namespace

void with_engine(const Request& request, Stream stream, const EngineWork& work) {
  require_request(request);
  const ConstView& first = request.prediction.data();
  Stage stage(first, request.device, stream);
  const Device& worker = choose_worker(request, stage.home());
  stage.run(worker, {{"prediction", first}, {"reference", request.reference.data()}}, stream,
            [&](Stage::Call& call) {
              if (first.size() == 0) return;
              const std::vector<int> order = order_of_axes(request);
              Pair pair{.prediction = operand_of(call, worker, request.prediction, order),
                        .reference = {},
                        .shape = {},
                        .is_binary = request.is_binary,
                        .ignore = request.ignore};
              pair.reference = &request.reference == &request.prediction
                                   ? pair.prediction
                                   : operand_of(call, worker, request.reference, order);
              for (const int axis : order) pair.shape.push_back(request.prediction.shape()[axis]);
              pair.prediction.threshold = request.threshold;
              work(*make_engine({pair, worker, call.stream}), order);
            });
}

}  // namespace faltung::masks
