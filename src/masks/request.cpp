#include "masks/request.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "convert/device_copy.hpp"
#include "convert/transfer.hpp"
#include "core/arithmetic.hpp"
#include "core/element_traits.hpp"
#include "plan/device_choice.hpp"
#include "runtime/call.hpp"
#include "runtime/cpu/cpu.hpp"
#include "runtime/registry.hpp"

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
  const Device& worker = *choose_device({"prediction", request.device, 1, bytes, seconds_on}, home).device;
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

bool is_ready(const ConstView& view, const Device& worker) {
  const Address& address = view.address();
  const std::int64_t start =
      address.offset + (address.memory == Memory::opencl ? 0 : reinterpret_cast<std::intptr_t>(address.base));
  return view.memory() == worker.memory && is_dense(view) &&
         start % (worker.memory == Memory::host ? size_of(view.type()) : 16) == 0;
}

/// `copy` receives the memory, if any is needed.
Operand operand_on(const Device& worker, const MaskView& mask, std::span<const int> order, Stream stream,
                   Buffer& copy) {
  const ConstView view = mask.is_packed() ? mask.data() : transposed(mask.data(), order);
  const ElementType type = mask.is_packed() ? ElementType::boolean : view.type();
  if (is_ready(view, worker)) return {view.address(), type, mask.is_packed()};
  copy = allocate_on(worker, bytes_of(view));
  if (view.memory() == worker.memory) {
    enqueue_copy(view, View(copy.address, view.type(), view.shape()), stream);
  } else {
    upload(as_accelerator(worker), view, copy.address, stream);
  }
  return {copy.address, type, mask.is_packed()};
}

}  // namespace

void with_engine(const Request& request, Stream stream, const EngineWork& work) {
  require_request(request);
  const ConstView& first = request.prediction.data();
  const Home home(first, request.device, stream);
  require_on(home.device(), "reference", request.reference.data(), "the prediction is");
  const Device& worker = choose_worker(request, home.device());
  require_buffer(worker, "prediction", first, Access::read);
  require_buffer(worker, "reference", request.reference.data(), Access::read);
  if (first.size() > 0) require_queue_of(worker, stream);

  std::shared_ptr<void> last_event;
  make_call(worker, stream, last_event, [&](Stream ordered) {
    if (first.size() == 0) return;
    // The wait list may be for data that is still on its way to the host.
    if (first.memory() != worker.memory && stream.wait_count > 0) as_accelerator(worker).synchronize(ordered);
    const std::vector<int> order = order_of_axes(request);
    std::array<Buffer, 2> copies;
    Pair pair{.prediction = operand_on(worker, request.prediction, order, ordered, copies[0]),
              .reference = {},
              .shape = {},
              .is_binary = request.is_binary,
              .ignore = request.ignore};
    pair.reference = &request.reference == &request.prediction
                         ? pair.prediction
                         : operand_on(worker, request.reference, order, ordered, copies[1]);
    for (const int axis : order) pair.shape.push_back(request.prediction.shape()[axis]);
    pair.prediction.threshold = request.threshold;
    work(*make_engine({pair, worker, ordered}), order);
  });
}

}  // namespace faltung::masks
