#include "memory/device_copy.hpp"

#include "memory/convert_kernel.hpp"
#include "memory/host_copy.hpp"
#include "memory/known_answer.hpp"
#include "runtime/registry.hpp"

namespace faltung {

void require_aligned(const ConstView& view) {
  // Kernels take the base and the offset apart, so each must be aligned.
  const std::int64_t bits = position_bits(view) | view.address().offset;
  if (view.memory() != Memory::host && bits % size_of(real_part_of(view.type())) != 0) {
    reject("a {} view of device memory has an address or a stride that is no multiple of {} bytes",
           name_of(view.type()), size_of(real_part_of(view.type())));
  }
}

void enqueue_copy(const ConstView& source, const View& destination, Stream stream, const Scaling& scaling) {
  if (source.size() == 0) return;
  if (source.memory() == Memory::host) return convert_on_host(source, destination, scaling);
  const std::shared_ptr<const Device> home = hold_device_of(source, "auto", stream);
  const Accelerator& device = as_accelerator(*home);
  const std::vector<int> order = axes_in_memory_order(destination);
  const bool keeps_values = source.type() == destination.type() && scaling.is_identity();
  if (keeps_values && is_dense(transposed(source, order)) && is_dense(transposed(destination, order))) {
    return device.copy(source.address(), destination.address(), source.size() * size_of(source.type()),
                       stream);
  }
  require_aligned(source);
  require_aligned(destination);
  require_no_fault(conversion_family, device);
  launch_convert(device, source, destination, scaling, stream);
}

}  // namespace faltung
