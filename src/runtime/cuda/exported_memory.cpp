#include "runtime/cuda/exported_memory.hpp"

#include <algorithm>

#include "core/arithmetic.hpp"

namespace faltung::cuda {

ExportedMemory allocate_exported(const Gpu& gpu, std::int64_t bytes) {
  const Driver& driver = gpu.driver();
  const std::string action = fmt::format("allocate {} bytes for export on {}", bytes, gpu.info.id);
  const ContextScope scope = gpu.enter();
  const AllocationProperties properties{.location = {.ordinal = gpu.ordinal()}};
  std::size_t granularity = 0;
  driver.check(driver.cuMemGetAllocationGranularity(&granularity, &properties, minimum_granularity), action);
  const std::size_t size =
      ceil_div(std::max<std::int64_t>(bytes, 1), static_cast<std::int64_t>(granularity)) * granularity;

  Allocation allocation = 0;
  driver.check(driver.cuMemCreate(&allocation, size, &properties, 0), action);
  // The mapping and the descriptor each keep the memory by themselves.
  const auto created = gpu.on_release([&] { driver.cuMemRelease(allocation); });
  Pointer pointer = 0;
  driver.check(driver.cuMemAddressReserve(&pointer, size, 0, 0, 0), action);
  const auto reserved = gpu.on_release([&driver, pointer, size] { driver.cuMemAddressFree(pointer, size); });
  driver.check(driver.cuMemMap(pointer, size, 0, allocation, 0), action);
  const auto mapped =
      gpu.on_release([&driver, pointer, size, reserved] { driver.cuMemUnmap(pointer, size); });
  const AccessRights rights{.location = properties.location};
  driver.check(driver.cuMemSetAccess(pointer, size, &rights, 1), action);

  int descriptor = -1;
  driver.check(driver.cuMemExportToShareableHandle(&descriptor, allocation, file_descriptor_handle, 0),
               action);
  void* base = reinterpret_cast<void*>(pointer);  // NOLINT(performance-no-int-to-ptr)
  return {{mapped, {Memory::cuda, base}, static_cast<std::int64_t>(size)}, descriptor};
}

}  // namespace faltung::cuda
