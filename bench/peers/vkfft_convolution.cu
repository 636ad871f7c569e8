// VkFFT's own convolution mode behind C functions, for convolution.py. Each returns a VkFFTResult.
//
// The caller pads the image. In this mode VkFFT's own padding along y gives wrong sums, and so does a
// separate input array.

#define VKFFT_BACKEND 1  // CUDA.
#include <vkFFT.h>

struct Convolution {
  CUdevice device;
  void* work;
  void* response;
  uint64_t bytes;
  VkFFTApplication application;
};

extern "C" int vkfft_run(Convolution* plan) {
  VkFFTLaunchParams launch{};
  return VkFFTAppend(&plan->application, -1, &launch);
}

/// A cyclic convolution in place in `work`. Both arrays have `side` rows of `side` + 2 floats, and `response`
/// holds the kernel, which is replaced by its spectrum.
extern "C" int vkfft_plan(Convolution** made, void* work, void* response, int side) {
  Convolution* const plan = *made = new Convolution{0, work, response, sizeof(float) * side * (side + 2), {}};
  cuCtxGetDevice(&plan->device);

  VkFFTConfiguration common{};
  common.FFTdim = 2;
  common.size[0] = common.size[1] = side;
  common.performR2C = 1;
  common.normalize = 1;
  common.device = &plan->device;
  common.bufferSize = &plan->bytes;

  VkFFTConfiguration kernel = common;
  kernel.kernelConvolution = 1;
  kernel.makeForwardPlanOnly = 1;
  kernel.buffer = &plan->response;
  if (const int status = initializeVkFFT(&plan->application, kernel)) return status;
  if (const int status = vkfft_run(plan)) return status;
  cudaDeviceSynchronize();
  deleteVkFFT(&plan->application);
  plan->application = {};

  VkFFTConfiguration convolution = common;
  convolution.performConvolution = 1;
  convolution.buffer = &plan->work;
  convolution.kernel = &plan->response;
  convolution.kernelSize = &plan->bytes;
  return initializeVkFFT(&plan->application, convolution);
}

extern "C" void vkfft_free(Convolution* plan) {
  deleteVkFFT(&plan->application);
  delete plan;
}
