// A planted race. scripts/test-oclgrind requires Oclgrind to report it before trusting Oclgrind's silence.

#include <gtest/gtest.h>

#include <array>

#include "runtime/opencl/api.hpp"
#include "runtime/registry.hpp"

namespace faltung::test {
namespace {

using opencl::check;
using opencl::create;

constexpr const char* racy_source = R"(
  __kernel void race(__global int* out) {
    __local int values[2];
    const size_t self = get_local_id(0);
    values[self] = 7;
    out[self] = values[1 - self];  // There is no barrier before this.
  })";

std::array<cl_int, 2> run_race_on_first_device() {
  const opencl::Api api;
  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  check(api.clGetPlatformIDs(1, &platform, nullptr), "list platforms");
  check(api.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr), "list devices");
  const auto context =
      create("open", api.clCreateContext, api.clReleaseContext, nullptr, 1, &device, nullptr, nullptr);
  const auto queue =
      create("open", api.clCreateCommandQueue, api.clReleaseCommandQueue, context.get(), device, 0);

  const char* text = racy_source;
  const auto program =
      create("take", api.clCreateProgramWithSource, api.clReleaseProgram, context.get(), 1, &text, nullptr);
  check(api.clBuildProgram(program.get(), 1, &device, "", nullptr, nullptr), "compile");
  const auto kernel = create("find", api.clCreateKernel, api.clReleaseKernel, program.get(), "race");

  std::array<cl_int, 2> values{};
  const auto out = create("allocate", api.clCreateBuffer, api.clReleaseMemObject, context.get(),
                          CL_MEM_WRITE_ONLY, sizeof values, nullptr);
  cl_mem argument = out.get();
  const std::size_t items = values.size();
  check(api.clSetKernelArg(kernel.get(), 0, sizeof(cl_mem), &argument), "pass an argument");
  check(
      api.clEnqueueNDRangeKernel(queue.get(), kernel.get(), 1, nullptr, &items, &items, 0, nullptr, nullptr),
      "launch");
  check(api.clEnqueueReadBuffer(queue.get(), argument, CL_TRUE, 0, sizeof values, values.data(), 0, nullptr,
                                nullptr),
        "copy");
  return values;
}

TEST(OclgrindCanary, RacesOnLocalMemory) {
  const auto found = accelerators(Memory::opencl);
  if (found.size() != 1 || found[0]->info.name.find("Oclgrind") == std::string::npos) {
    GTEST_SKIP() << "Oclgrind is not the only OpenCL device; use scripts/test-oclgrind";
  }
  const auto [first, second] = run_race_on_first_device();
  EXPECT_TRUE(first == 7 || second == 7) << "whichever thread runs last must see the other's value";
}

}  // namespace
}  // namespace faltung::test
