#include <gtest/gtest.h>

#include "ops/fft/cufft/library.hpp"
#include "runtime/cuda/driver.hpp"
#include "runtime/cuda/toolkit.hpp"

TEST(CudaToolkits, TheNewestThatServesTheDriverAndEveryCardComesFirst) {
  using faltung::cuda::usable_toolkits;
  EXPECT_EQ(usable_toolkits(12080, 90), std::vector{12});
  EXPECT_EQ(usable_toolkits(13000, 75), (std::vector{13, 12}));
  EXPECT_EQ(usable_toolkits(13000, 70), (std::vector{12, 13}));
  EXPECT_EQ(usable_toolkits(14000, 120), (std::vector{13, 12}));
}

#if __has_include(<cudaTypedefs.h>)
#include <cuda.h>
#if __has_include(<cufftXt.h>)
#include <cufftXt.h>
#endif

namespace faltung::cuda {
namespace {

TEST(CudaDeclarations, AttributesAgreeWithTheToolkit) {
  using enum Attribute;
  for (const auto& [ours, theirs] :
       {std::pair{max_threads_per_block, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK},
        {warp_size, CU_DEVICE_ATTRIBUTE_WARP_SIZE},
        {max_registers_per_multiprocessor, CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR},
        {clock_kilohertz, CU_DEVICE_ATTRIBUTE_CLOCK_RATE},
        {texture_alignment, CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT},
        {multiprocessor_count, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT},
        {memory_clock_kilohertz, CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE},
        {memory_bus_bits, CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH},
        {compute_capability_major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR},
        {compute_capability_minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR},
        {float32_to_float64_ratio, CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO},
        {max_shared_bytes_per_block, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN}}) {
    EXPECT_EQ(static_cast<int>(ours), theirs);
  }
}

TEST(CudaDeclarations, ConstantsAgreeWithTheToolkit) {
  EXPECT_EQ(out_of_memory, CUDA_ERROR_OUT_OF_MEMORY);
  EXPECT_EQ(function_max_dynamic_shared_bytes, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
  EXPECT_EQ(pointer_device_ordinal, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL);
  EXPECT_EQ(non_blocking_stream, CU_STREAM_NON_BLOCKING);
  EXPECT_EQ(not_ready, CUDA_ERROR_NOT_READY);
  EXPECT_EQ(not_capturing, CU_STREAM_CAPTURE_STATUS_NONE);
  EXPECT_EQ(capturing, CU_STREAM_CAPTURE_STATUS_ACTIVE);
  EXPECT_EQ(relaxed_capture, CU_STREAM_CAPTURE_MODE_RELAXED);
  EXPECT_EQ(implicit_capture, CUDA_ERROR_STREAM_CAPTURE_IMPLICIT);
  EXPECT_EQ(no_destructor_sync, CU_USER_OBJECT_NO_DESTRUCTOR_SYNC);
  EXPECT_EQ(move_reference, CU_GRAPH_USER_OBJECT_MOVE);
  EXPECT_EQ(event_without_timing, CU_EVENT_DISABLE_TIMING);
  EXPECT_EQ(linear_resource, CU_RESOURCE_TYPE_LINEAR);
  EXPECT_EQ(read_as_integer, CU_TRSF_READ_AS_INTEGER);
  EXPECT_EQ(static_cast<int>(TexelFormat::uint8), CU_AD_FORMAT_UNSIGNED_INT8);
  EXPECT_EQ(static_cast<int>(TexelFormat::uint16), CU_AD_FORMAT_UNSIGNED_INT16);
  EXPECT_EQ(static_cast<int>(TexelFormat::uint32), CU_AD_FORMAT_UNSIGNED_INT32);
}

TEST(CudaDeclarations, StructsAgreeWithTheToolkit) {
  EXPECT_EQ(sizeof(LinearResource), sizeof(CUDA_RESOURCE_DESC));
  EXPECT_EQ(offsetof(LinearResource, type), offsetof(CUDA_RESOURCE_DESC, resType));
  EXPECT_EQ(offsetof(LinearResource, pointer), offsetof(CUDA_RESOURCE_DESC, res.linear.devPtr));
  EXPECT_EQ(offsetof(LinearResource, format), offsetof(CUDA_RESOURCE_DESC, res.linear.format));
  EXPECT_EQ(offsetof(LinearResource, channels), offsetof(CUDA_RESOURCE_DESC, res.linear.numChannels));
  EXPECT_EQ(offsetof(LinearResource, bytes), offsetof(CUDA_RESOURCE_DESC, res.linear.sizeInBytes));

  EXPECT_EQ(sizeof(TextureSettings), sizeof(CUDA_TEXTURE_DESC));
  EXPECT_EQ(offsetof(TextureSettings, address_modes), offsetof(CUDA_TEXTURE_DESC, addressMode));
  EXPECT_EQ(offsetof(TextureSettings, filter_mode), offsetof(CUDA_TEXTURE_DESC, filterMode));
  EXPECT_EQ(offsetof(TextureSettings, flags), offsetof(CUDA_TEXTURE_DESC, flags));
}

TEST(CudaDeclarations, LaunchesAgreeWithTheToolkit) {
  EXPECT_EQ(programmatic_serialization, CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION);
  EXPECT_EQ(sizeof(LaunchAttribute), sizeof(CUlaunchAttribute));
  EXPECT_EQ(offsetof(LaunchAttribute, value), offsetof(CUlaunchAttribute, value));
  EXPECT_EQ(sizeof(LaunchConfiguration), sizeof(CUlaunchConfig));
  EXPECT_EQ(offsetof(LaunchConfiguration, threads), offsetof(CUlaunchConfig, blockDimX));
  EXPECT_EQ(offsetof(LaunchConfiguration, shared_bytes), offsetof(CUlaunchConfig, sharedMemBytes));
  EXPECT_EQ(offsetof(LaunchConfiguration, stream), offsetof(CUlaunchConfig, hStream));
  EXPECT_EQ(offsetof(LaunchConfiguration, attributes), offsetof(CUlaunchConfig, attrs));
  EXPECT_EQ(offsetof(LaunchConfiguration, attribute_count), offsetof(CUlaunchConfig, numAttrs));
}

TEST(CudaDeclarations, ExportedMemoryAgreesWithTheToolkit) {
  EXPECT_EQ(pinned_allocation, CU_MEM_ALLOCATION_TYPE_PINNED);
  EXPECT_EQ(file_descriptor_handle, CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR);
  EXPECT_EQ(device_location, CU_MEM_LOCATION_TYPE_DEVICE);
  EXPECT_EQ(read_write_access, CU_MEM_ACCESS_FLAGS_PROT_READWRITE);
  EXPECT_EQ(minimum_granularity, CU_MEM_ALLOC_GRANULARITY_MINIMUM);
  EXPECT_EQ(sizeof(Uuid), sizeof(CUuuid));
  EXPECT_EQ(offsetof(Location, ordinal), offsetof(CUmemLocation, id));
  EXPECT_EQ(sizeof(AllocationProperties), sizeof(CUmemAllocationProp));
  EXPECT_EQ(offsetof(AllocationProperties, handle_types),
            offsetof(CUmemAllocationProp, requestedHandleTypes));
  EXPECT_EQ(offsetof(AllocationProperties, location), offsetof(CUmemAllocationProp, location));
  EXPECT_EQ(sizeof(AccessRights), sizeof(CUmemAccessDesc));
  EXPECT_EQ(offsetof(AccessRights, flags), offsetof(CUmemAccessDesc, flags));
}

/// The size of the result and of each parameter, negative for pointers.
template <class Returned, class... Parameters>
std::vector<int> calling_convention(Returned (*)(Parameters...)) {
  return {sizeof(Returned),
          (std::is_pointer_v<Parameters> ? -1 : 1) * static_cast<int>(sizeof(std::tuple<Parameters>))...};
}

TEST(CudaDeclarations, FunctionsAgreeWithTheToolkit) {
#define FALTUNG_COMPARE(name, ...)                                             \
  EXPECT_EQ(calling_convention(static_cast<Result (*)(__VA_ARGS__)>(nullptr)), \
            calling_convention(static_cast<decltype(&::name)>(nullptr)))       \
      << #name;
  FALTUNG_CUDA_FUNCTIONS(FALTUNG_COMPARE)
}

TEST(CudaDeclarations, CufftAgreesWithTheToolkit) {
#if __has_include(<cufftXt.h>)
  using namespace fourier::cufft;
  EXPECT_EQ(allocation_failed, CUFFT_ALLOC_FAILED);
  EXPECT_EQ(fourier::cufft::forward, CUFFT_FORWARD);
  EXPECT_EQ(inverse, CUFFT_INVERSE);
  EXPECT_EQ(static_cast<int>(DataType::float32), CUDA_R_32F);
  EXPECT_EQ(static_cast<int>(DataType::float64), CUDA_R_64F);
  EXPECT_EQ(static_cast<int>(DataType::complex64), CUDA_C_32F);
  EXPECT_EQ(static_cast<int>(DataType::complex128), CUDA_C_64F);
  FALTUNG_CUFFT_FUNCTIONS(FALTUNG_COMPARE)
#else
  GTEST_SKIP() << "the build found no cufftXt.h";
#endif
}
#undef FALTUNG_COMPARE

}  // namespace
}  // namespace faltung::cuda

#else

TEST(CudaDeclarations, AgreeWithTheToolkit) { GTEST_SKIP() << "the build found no cuda.h"; }

#endif
