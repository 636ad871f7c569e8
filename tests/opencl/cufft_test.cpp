// cuFFT on a caller's buffers. The conformance suite covers its shapes and options.

#include <complex>
#include <filesystem>

#include "faltung/faltung.hpp"
#include "opencl/operations.hpp"
#include "support/assertions.hpp"
#include "support/devices.hpp"
#include "support/random.hpp"

namespace faltung::test {
namespace {

using enum ElementType;
using opencl::Sharing;

bool is_nvidia(const std::string& device) {
  constexpr cl_uint nvidia = 0x10de;
  cl_uint vendor = 0;
  require_success(clGetDeviceInfo(handle_of(device), CL_DEVICE_VENDOR_ID, sizeof vendor, &vendor, nullptr));
  return vendor == nvidia;
}

std::ptrdiff_t open_descriptors() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
}

/// A caller's kernel that writes an impulse of some height at the origin, whose spectrum is that height.
Held<cl_kernel> impulse_kernel(const Caller& caller) {
  const char* text = R"(kernel void impulse(global float2* values, float height) {
    values[get_global_id(0)] = (float2)(get_global_id(0) == 0 ? height : 0, 0);
  })";
  const Held<cl_program> program(clCreateProgramWithSource(caller.context(), 1, &text, nullptr, nullptr),
                                 clReleaseProgram);
  require_success(clBuildProgram(program.get(), 0, nullptr, "", nullptr, nullptr));
  return {clCreateKernel(program.get(), "impulse", nullptr), clReleaseKernel};
}

struct WithoutNvidia : testing::TestWithParam<std::string> {};

TEST_P(WithoutNvidia, CufftAndSharingSayWhyNot) {
  if (is_nvidia(GetParam())) GTEST_SKIP() << "the device is NVIDIA's";
  const Caller caller({handle_of(GetParam())});
  const Array array = opencl::allocate(caller.queue(), complex64, {8});
  EXPECT_TRUE(fails_with(ErrorKind::unsupported, "NVIDIA GPU", [&] { FftPlan(array, {.method = "cufft"}); }));
  EXPECT_TRUE(fails_with(ErrorKind::unsupported, "NVIDIA GPU",
                         [&] { (void)opencl::allocate(caller.queue(), complex64, {8}, Sharing::cuda); }));
}

class Cufft : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (!is_nvidia(GetParam())) GTEST_SKIP() << "the device is not NVIDIA's";
  }

  const Caller caller{{handle_of(GetParam())}, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE};
};

TEST_P(Cufft, NeverMeetsOrLeavesAStaleValue) {
  const Held<cl_kernel> kernel = impulse_kernel(caller);
  for (const Sharing sharing : {Sharing::cuda, Sharing::none}) {
    const Array array = opencl::allocate(caller.queue(), complex64, {2048, 2048}, sharing);
    cl_mem buffer = opencl::buffer_of(array);
    const std::size_t count = array.size();
    FftPlan plan(array, {.method = "cufft"});
    for (std::size_t round = 1; round <= 1000; ++round) {
      const auto height = static_cast<float>(round);
      require_success(clSetKernelArg(kernel.get(), 0, sizeof(cl_mem), static_cast<const void*>(&buffer)));
      require_success(clSetKernelArg(kernel.get(), 1, sizeof height, &height));
      cl_event written = nullptr;
      cl_event done = nullptr;
      require_success(clEnqueueNDRangeKernel(caller.queue(), kernel.get(), 1, nullptr, &count, nullptr, 0,
                                             nullptr, &written));
      plan.run(array, array, opencl::stream(caller.queue(), {&written, 1}, &done));
      std::complex<float> value;
      require_success(clEnqueueReadBuffer(caller.queue(), buffer, CL_TRUE,
                                          round * 1'000'003 % count * sizeof value, sizeof value, &value, 1,
                                          &done, nullptr));
      wait_and_release(written);
      wait_and_release(done);
      ASSERT_EQ(value, height);
    }
    EXPECT_EQ(plan.scratch_bytes() >= static_cast<std::int64_t>(bytes_of(array)), sharing == Sharing::none);
  }
}

TEST_P(Cufft, TakesEachKindFromAndToEachKindOfBuffer) {
  for (const FftOptions& kind : {FftOptions{.norm = Norm::ortho}, FftOptions{.inverse = true, .axes = {0}},
                                 FftOptions{.real = true}, FftOptions{.inverse = true, .real = true}}) {
    const Array input = random_array(kind.real && !kind.inverse ? float32 : complex64, {6, 5, 9});
    const Array expected = fft(input, kind);
    FftOptions options = kind;
    options.method = "cufft";
    for (const int sides : {0, 1, 2, 3}) {
      const Array first = opencl::allocate(caller.queue(), uint8, {1 << 16}, static_cast<Sharing>(sides % 2));
      const Array second =
          opencl::allocate(caller.queue(), uint8, {1 << 16}, static_cast<Sharing>(sides / 2));
      const Held<cl_mem> part = sub_buffer(opencl::buffer_of(second), 4096, 1 << 15);
      const View from = opencl::view(opencl::buffer_of(first), 8, input.type(), input.shape());
      const View to = view_like(expected, part, 24);
      caller.write(input, from);
      cl_event done = nullptr;
      fft(from, to, options, opencl::stream(caller.queue(), {}, &done));
      wait_and_release(done);
      EXPECT_TRUE(agree(caller.read(to), expected)) << sides;
      EXPECT_TRUE(are_identical(caller.read(from), input)) << sides;
    }
  }
}

TEST_P(Cufft, LeaksNeitherMemoryNorDescriptorsNorReferences) {
  const std::int64_t memory = find_device_info(GetParam()).value().memory_bytes;
  const auto use_a_part_of_the_memory = [&] {
    const Array array = opencl::allocate(caller.queue(), uint8, {memory / 16}, Sharing::cuda);
    const View corner = opencl::view(opencl::buffer_of(array), 0, complex64, {64});
    fft(corner, corner, {.method = "cufft"}, opencl::stream(caller.queue()));
    require_success(clFinish(caller.queue()));
  };
  const cl_uint references = references_to(caller.context());
  use_a_part_of_the_memory();
  const std::ptrdiff_t descriptors = open_descriptors();
  for (int round = 0; round < 20; ++round) use_a_part_of_the_memory();
  EXPECT_EQ(open_descriptors(), descriptors);
  EXPECT_EQ(references_to(caller.context()), references);
}

std::string name_of_device(const testing::TestParamInfo<std::string>& given) {
  return as_test_name(given.param);
}

INSTANTIATE_TEST_SUITE_P(Every, WithoutNvidia, testing::ValuesIn(opencl_devices()), name_of_device);
INSTANTIATE_TEST_SUITE_P(Every, Cufft, testing::ValuesIn(opencl_devices()), name_of_device);
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(WithoutNvidia);
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(Cufft);

}  // namespace
}  // namespace faltung::test
