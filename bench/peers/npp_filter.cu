// NPP's general filter behind a C function, for convolution.py and time_other_work.py.

#include <cuda_runtime.h>
#include <npp.h>

namespace {

NppStreamContext default_stream_context() {
  NppStreamContext context{};
  cudaDeviceProp device{};
  cudaGetDevice(&context.nCudaDeviceId);
  cudaGetDeviceProperties(&device, context.nCudaDeviceId);
  context.nMultiProcessorCount = device.multiProcessorCount;
  context.nMaxThreadsPerMultiProcessor = device.maxThreadsPerMultiProcessor;
  context.nMaxThreadsPerBlock = device.maxThreadsPerBlock;
  context.nSharedMemPerBlock = device.sharedMemPerBlock;
  context.nCudaDevAttrComputeCapabilityMajor = device.major;
  context.nCudaDevAttrComputeCapabilityMinor = device.minor;
  return context;
}

}  // namespace

/// Square, dense arrays on the device. Replication is the only border that NPP offers. Returns an NppStatus.
extern "C" int npp_filter(const float* image, float* out, int side, const float* kernel, int taps) {
  static const NppStreamContext context = default_stream_context();
  const int pitch = side * static_cast<int>(sizeof(float));
  const NppiSize extent{side, side};
  return nppiFilterBorder_32f_C1R_Ctx(image, pitch, extent, NppiPoint{0, 0}, out, pitch, extent, kernel,
                                      NppiSize{taps, taps}, NppiPoint{taps / 2, taps / 2},
                                      NPP_BORDER_REPLICATE, context);
}

/// The same with int16 in and out.
extern "C" int npp_filter_int16(const short* image, short* out, int side, const float* kernel, int taps) {
  static const NppStreamContext context = default_stream_context();
  const int pitch = side * static_cast<int>(sizeof(short));
  const NppiSize extent{side, side};
  return nppiFilterBorder32f_16s_C1R_Ctx(image, pitch, extent, NppiPoint{0, 0}, out, pitch, extent, kernel,
                                         NppiSize{taps, taps}, NppiPoint{taps / 2, taps / 2},
                                         NPP_BORDER_REPLICATE, context);
}
