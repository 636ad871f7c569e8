// What does not depend on the kind of call.

#include "faltung/faltung.hpp"
#include "opencl/operations.hpp"
#include "support/assertions.hpp"
#include "support/devices.hpp"
#include "support/random.hpp"

namespace faltung::test {
namespace {

using enum ElementType;
constexpr ErrorKind invalid = ErrorKind::invalid_argument;

TEST(Handles, NullOnesAreRefused) {
  EXPECT_TRUE(fails_with(invalid, "null cl_mem", [] { (void)opencl::view(nullptr, 0, float32, {4}); }));
  EXPECT_TRUE(fails_with(invalid, "queue is null", [] { (void)opencl::stream(nullptr); }));
  EXPECT_TRUE(fails_with(invalid, "queue is null", [] { (void)opencl::allocate(nullptr, float32, {4}); }));
  EXPECT_TRUE(fails_with(invalid, "no cl_mem", [] { (void)opencl::buffer_of(Array(float32, {4})); }));
  EXPECT_TRUE(fails_with(invalid, "no OpenCL queue", [] { (void)opencl::default_queue("cpu"); }));
}

class Objects : public testing::TestWithParam<std::string> {
 protected:
  const Caller caller{{handle_of(GetParam())}, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE};
  const Stream stream = opencl::stream(caller.queue());
  const Operation direct = operation_named("direct");
  const Array image = direct.input();
};

TEST_P(Objects, TheLibrarysOwnArraysAndQueueServeACaller) {
  const Array on_device = copy_to(image, GetParam());
  const Array values(image.type(), image.shape());
  require_success(clEnqueueReadBuffer(opencl::default_queue(GetParam()), opencl::buffer_of(on_device),
                                      CL_TRUE, 0, bytes_of(image), values.data(), 0, nullptr, nullptr));
  EXPECT_TRUE(are_identical(values, image));
}

TEST_P(Objects, CopiesFollowTheWaitListAndTakeAnyStrides) {
  const Array array = opencl::allocate(caller.queue(), float32, image.shape());
  const Shape turned_shape{image.shape()[1], image.shape()[0]};
  const Strides turned_strides{image.strides()[1], image.strides()[0]};
  cl_event written = nullptr;
  copy(ConstView(image.data(), float32, turned_shape, turned_strides),
       opencl::view(opencl::buffer_of(array), 0, float32, turned_shape, turned_strides),
       opencl::stream(caller.queue(), {}, &written));
  EXPECT_TRUE(are_identical(copy_to(array, "cpu", opencl::stream(caller.queue(), {&written, 1})), image));
  EXPECT_TRUE(are_identical(copy_to(copy_to(array, GetParam(), stream)), image));
  wait_and_release(written);
  EXPECT_TRUE(fails_with(invalid, "too small", [&] {
    (void)copy_to(opencl::view(opencl::buffer_of(array), 4, float32, image.shape()));
  }));
}

TEST_P(Objects, NoCallTouchesACallersBufferWithoutAQueue) {
  const Array host = random_array(ElementType::int32, {8});
  const Held<cl_mem> buffer = caller.buffer_with(host);
  const View view = view_like(host, buffer);
  const Array own = copy_to(host, GetParam());
  const std::vector<std::function<void()>> calls{[&] { copy(view, host); },
                                                 [&] { copy(host, view); },
                                                 [&] { (void)copy_to(view); },
                                                 [&] { (void)ConvolutionPlan(view, view); },
                                                 [&] { copy(view, own); },
                                                 [&] { copy(own, view); },
                                                 [&] { (void)convert(view, {.dtype = float32}); },
                                                 [&] { (void)fft(view); },
                                                 [&] { (void)convolve(view, host); },
                                                 [&] { (void)convolve_exact(view, host); },
                                                 [&] { (void)convolve_exact(host, view, {.device = "cpu"}); },
                                                 [&] { (void)ExactPlan(view, view); },
                                                 [&] { (void)count_masks(view, view); },
                                                 [&] { (void)pack_mask(view); }};
  for (std::size_t index = 0; index < calls.size(); ++index)
    EXPECT_TRUE(fails_with(invalid, "in a caller's OpenCL context", calls[index])) << index;
}

TEST_P(Objects, ACopyIntoACallersBufferFromAnotherContextTakesTheCallersQueue) {
  const Array array = opencl::allocate(caller.queue(), float32, image.shape());
  copy(copy_to(image, GetParam()), array, stream);
  EXPECT_TRUE(are_identical(caller.read(array), image));
}

TEST_P(Objects, CopiesReachBuffersThatAreClosedToTheHost) {
  for (const cl_mem_flags access : {CL_MEM_HOST_NO_ACCESS, CL_MEM_HOST_READ_ONLY, CL_MEM_HOST_WRITE_ONLY}) {
    const Held<cl_mem> buffer = caller.make_buffer(bytes_of(image) + 8, CL_MEM_READ_WRITE | access);
    const View view = view_like(image, buffer, 8);
    copy(image, view, stream);
    EXPECT_TRUE(are_identical(copy_to(view, "cpu", stream), image)) << access;
  }
}

TEST_P(Objects, TapsMayLieInACallersBuffer) {
  const Array taps = random_array(float32, {5, 5});
  const Held<cl_mem> image_buffer = caller.buffer_with(image);
  const Held<cl_mem> taps_buffer = caller.buffer_with(taps, CL_MEM_READ_ONLY);
  const Array result =
      convolve(view_like(image, image_buffer), view_like(taps, taps_buffer), {.method = "direct"}, stream);
  synchronize(GetParam(), stream);
  EXPECT_TRUE(agree(caller.read(result), convolve(image, taps, {.device = "cpu"})));
}

TEST_P(Objects, AnEmptyCallStillPassesItsWaitListOn) {
  const Held<cl_event> gate = caller.make_user_event();
  const std::array waits{gate.get()};
  cl_event done = nullptr;
  const View nothing = opencl::view(nullptr, 0, float32, {0, 4});
  convert(nothing, nothing, {}, opencl::stream(caller.queue(), waits, &done));
  EXPECT_GT(status_of(done), CL_COMPLETE);
  require_success(clSetUserEventStatus(gate.get(), CL_COMPLETE));
  wait_and_release(done);
}

TEST_P(Objects, ALaterRunOfAPlanWaitsForAnEarlierOne) {
  const Held<cl_mem> buffer = caller.buffer_with(image);
  const View source = view_like(image, buffer);
  const Runner run = direct.prepare(source, "auto");
  const Held<cl_event> gate = caller.make_user_event();
  const std::array waits{gate.get()};
  const Array first = run(source, nullptr, opencl::stream(caller.queue(), waits)).value();
  cl_event done = nullptr;
  const Array second = run(first, nullptr, opencl::stream(caller.queue(), {}, &done)).value();
  require_success(clSetUserEventStatus(gate.get(), CL_COMPLETE));
  wait_and_release(done);
  EXPECT_TRUE(agree(caller.read(second), direct.expected(direct.expected(image))));
}

TEST_P(Objects, OverlappingSubBuffersAreSeenThrough) {
  const Held<cl_mem> whole = caller.make_buffer(4 * bytes_of(image));
  const Held<cl_mem> part = sub_buffer(whole.get(), 4096, bytes_of(image));
  EXPECT_TRUE(fails_with(invalid, "overlaps", [&] {
    convolve(view_like(image, whole), random_array(float32, {5, 5}), view_like(image, part),
             {.method = "direct"}, stream);
  }));
  EXPECT_TRUE(fails_with(invalid, "overlaps",
                         [&] { convert(view_like(image, part), view_like(image, whole), {}, stream); }));
}

TEST_P(Objects, HostMemoryThatACpuCannotReadInVectorsIsRefused) {
  if (find_device_info(GetParam()).value().is_gpu) GTEST_SKIP() << "a GPU works on a copy";
  const Array host(float32, {9});
  const Held<cl_mem> shifted = caller.make_buffer(32, CL_MEM_USE_HOST_PTR, host.data<float>() + 1);
  EXPECT_TRUE(fails_with(invalid, "not aligned to 16 bytes",
                         [&] { (void)convert(opencl::view(shifted.get(), 0, float32, {8}), {}, stream); }));
}

TEST_P(Objects, AHandleOrAnArrayHoldsTheContextUntilItGoes) {
  const cl_uint before = references_to(caller.context());
  auto programs = opencl::keep_programs(caller.queue());
  EXPECT_GT(references_to(caller.context()), before);
  std::optional<Array> array = opencl::allocate(caller.queue(), float32, {4});
  EXPECT_EQ(opencl::keep_programs(caller.queue()), programs);
  programs.reset();
  EXPECT_GT(references_to(caller.context()), before);
  array.reset();
  EXPECT_EQ(references_to(caller.context()), before);
}

TEST_P(Objects, ASubDeviceServesAsItsDevice) {
  const std::array<cl_device_partition_property, 4> one_unit{CL_DEVICE_PARTITION_BY_COUNTS, 1,
                                                             CL_DEVICE_PARTITION_BY_COUNTS_LIST_END, 0};
  cl_device_id part = nullptr;
  if (clCreateSubDevices(handle_of(GetParam()), one_unit.data(), 1, &part, nullptr) != CL_SUCCESS)
    GTEST_SKIP() << "the device cannot be partitioned";
  const Held<cl_device_id> held(part, clReleaseDevice);
  const Caller owner({part});
  const Held<cl_mem> buffer = owner.buffer_with(image);
  const View source = view_like(image, buffer);
  const Stream on_part = opencl::stream(owner.queue());
  const Array result = direct.prepare(source, "auto")(source, nullptr, on_part).value();
  EXPECT_TRUE(agree(copy_to(result, "cpu", on_part), direct.expected(image)));
}

class SeveralDevices : public testing::Test {
 protected:
  void SetUp() override {
    const auto first = find_device_info("opencl:0");
    const auto second = find_device_info("opencl:1");
    if (!first || !second || first->driver != second->driver)
      GTEST_SKIP() << "there are no two OpenCL devices of one driver";
  }
};

TEST_F(SeveralDevices, APlanIsForOneAndOtherCallsFollowTheQueue) {
  const Caller caller({handle_of("opencl:1"), handle_of("opencl:0")});
  const Stream on_second = opencl::stream(caller.queue());
  for (const char* name : {"direct", "convolve_once", "convert"}) {
    const Operation operation = operation_named(name);
    const Array input = operation.input();
    const Held<cl_mem> buffer = caller.buffer_with(input);
    const View source = view_like(input, buffer);
    const bool has_plan = operation.name == "direct";
    if (has_plan) {
      EXPECT_TRUE(fails_with(invalid, "name opencl:1 as the device",
                             [&] { operation.prepare(source, "auto")(source, nullptr, on_second); }));
    }
    const Array result =
        operation.prepare(source, has_plan ? "opencl:1" : "auto")(source, nullptr, on_second).value();
    EXPECT_TRUE(agree(copy_to(result, "cpu", on_second), operation.expected(input))) << name;
  }
}

TEST_F(SeveralDevices, OneThatIsNotInTheContextIsRefused) {
  const Caller caller({handle_of("opencl:1")});
  const Array image = random_array(float32, {8, 8});
  const Held<cl_mem> buffer = caller.buffer_with(image);
  EXPECT_TRUE(fails_with(invalid, "the image is on opencl:1",
                         [&] { operation_named("direct").prepare(view_like(image, buffer), "opencl:0"); }));
}

INSTANTIATE_TEST_SUITE_P(Every, Objects, testing::ValuesIn(opencl_devices()),
                         [](const auto& given) { return as_test_name(given.param); });
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(Objects);

}  // namespace
}  // namespace faltung::test
