// Every kind of call on a caller's buffers, on queues in order and out of order.

#include <future>

#include "opencl/operations.hpp"
#include "support/assertions.hpp"
#include "support/devices.hpp"

namespace faltung::test {
namespace {

struct Case {
  std::string device;
  Operation operation;
  cl_command_queue_properties order;
};

std::ostream& operator<<(std::ostream& stream, const Case& given) {
  return stream << as_test_name(given.device + "_" + given.operation.name +
                                (given.order == 0 ? "_in_order" : "_out_of_order"));
}

std::vector<Case> cases() {
  std::vector<Case> all;
  for (const std::string& device : opencl_devices()) {
    for (const Operation& operation : operations()) {
      if (operation.name == "texture" && !find_device_info(device).value_or(DeviceInfo{}).is_gpu) continue;
      all.push_back({device, operation, 0});
      all.push_back({device, operation, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE});
    }
  }
  return all;
}

class Calls : public testing::TestWithParam<Case> {
 protected:
  [[nodiscard]] Runner prepare() const { return operation.prepare(source, "auto"); }

  /// Runs and waits for the event.
  static void complete(const Runner& run, const Caller& owner, const ConstView& from, const View& to) {
    cl_event done = nullptr;
    run(from, &to, opencl::stream(owner.queue(), {}, &done));
    wait_and_release(done);
  }

  void expect_refusal(const Runner& run, std::string_view cause, const ConstView& from, const View& to,
                      Stream stream) const {
    cl_event done = nullptr;
    stream.done = static_cast<void*>(&done);
    EXPECT_TRUE(fails_with(ErrorKind::invalid_argument, cause, [&] { run(from, &to, stream); }));
    EXPECT_EQ(done, nullptr) << cause;
  }

  const Operation& operation = GetParam().operation;
  const Caller caller{{handle_of(GetParam().device)}, GetParam().order};
  const Array input = operation.input();
  const Array expected = operation.expected(input);
  const Held<cl_mem> source_buffer = caller.buffer_with(input);
  const Held<cl_mem> target_buffer = caller.make_buffer(bytes_of(expected));
  const View source = view_like(input, source_buffer);
  const View target = view_like(expected, target_buffer);
};

TEST_P(Calls, TouchOnlyTheirViewsOfBuffersAndSubBuffers) {
  const auto programs = opencl::keep_programs(caller.queue());
  const Runner run = prepare();
  constexpr std::int64_t half = 32768;
  constexpr std::int64_t origin = 4096;
  const std::vector<std::uint8_t> guards(2 * half, 0xff);
  for (const bool in_sub_buffers : {false, true}) {
    const Held<cl_mem> whole = caller.buffer_with({guards.data(), {2 * half}});
    const View from = view_like(input, whole, origin + 8);
    const View to = view_like(expected, whole, half + 24);
    caller.write(input, from);
    if (in_sub_buffers) {
      const Held<cl_mem> first = sub_buffer(whole.get(), origin, half - origin);
      const Held<cl_mem> second = sub_buffer(whole.get(), half, half);
      complete(run, caller, view_like(input, first, 8), view_like(expected, second, 24));
    } else {
      complete(run, caller, from, to);
    }
    EXPECT_TRUE(agree(caller.read(to), expected));
    EXPECT_TRUE(are_identical(caller.read(from), input));
    caller.write({guards.data(), input.type(), input.shape()}, from);
    caller.write({guards.data(), expected.type(), expected.shape()}, to);
    const ConstView all(guards.data(), {2 * half});
    EXPECT_TRUE(are_identical(caller.read(view_like(all, whole)), all));
  }
}

TEST_P(Calls, NeitherPlanningNorRunningNorDroppingThePlanWaits) {
  const Held<cl_event> gate = caller.make_user_event();
  const std::array waits{gate.get()};
  const Array late_input = operation.input(2);
  cl_event written = nullptr;
  require_success(clEnqueueWriteBuffer(caller.queue(), source_buffer.get(), CL_FALSE, 0, bytes_of(input),
                                       late_input.data(), 1, waits.data(), &written));
  cl_event done = nullptr;
  const Array result =
      prepare()(source, nullptr, opencl::stream(caller.queue(), {&written, 1}, &done)).value();
  EXPECT_GT(status_of(done), CL_COMPLETE);
  require_success(clSetUserEventStatus(gate.get(), CL_COMPLETE));
  wait_and_release(done);
  wait_and_release(written);
  EXPECT_TRUE(agree(caller.read(result), operation.expected(late_input)));
}

TEST_P(Calls, StartOnlyAfterTheWaitListAndKeepTheirScratchInOrder) {
  const auto programs = opencl::keep_programs(caller.queue());
  const Runner run = prepare();
  const Held<cl_event> gate = caller.make_user_event();
  const std::array waits{gate.get()};
  std::vector<Held<cl_mem>> buffers;
  std::vector<Array> results;
  std::array<cl_event, 4> done{};
  buffers.reserve(done.size());
  for (std::size_t index = 0; index < done.size(); ++index)
    buffers.push_back(caller.buffer_with(operation.input(index == 0 ? 99 : index)));
  for (std::size_t index = 0; index < done.size(); ++index) {
    const Stream stream = opencl::stream(caller.queue(), waits, &done.at(index));
    results.push_back(run(view_like(input, buffers[index]), nullptr, stream).value());
  }
  require_success(clFlush(caller.queue()));
  caller.write(operation.input(0), view_like(input, buffers[0]));
  require_success(clSetUserEventStatus(gate.get(), CL_COMPLETE));
  for (std::size_t index = 0; index < done.size(); ++index) {
    wait_and_release(done.at(index));
    EXPECT_TRUE(agree(caller.read(results[index]), operation.expected(operation.input(index)))) << index;
  }
}

TEST_P(Calls, GiveBackEveryReference) {
  const Held<cl_event> gate = caller.make_user_event();
  const std::array waits{gate.get()};
  require_success(clSetUserEventStatus(gate.get(), CL_COMPLETE));
  // A driver may keep the event of a queue's or a buffer's last command, so the count is taken on new ones.
  const cl_uint context_count = references_to(caller.context());
  const cl_uint gate_count = references_to(gate.get());
  {
    const Held<cl_command_queue> queue = caller.make_queue(handle_of(GetParam().device), GetParam().order);
    const Held<cl_mem> from = caller.buffer_with(input);
    const Held<cl_mem> to = caller.make_buffer(bytes_of(expected));
    const View out = view_like(expected, to);
    cl_event done = nullptr;
    {
      const Runner run = prepare();
      run(view_like(input, from), nullptr, opencl::stream(queue.get(), waits));
      run(view_like(input, from), &out, opencl::stream(queue.get(), waits, &done));
    }
    wait_and_release(done);
    require_success(clFinish(queue.get()));
    EXPECT_TRUE(eventually([&] { return references_to(from.get()) == 1 && references_to(to.get()) == 1; }));
  }
  EXPECT_TRUE(eventually([&] { return references_to(gate.get()) == gate_count; }));
  EXPECT_TRUE(eventually([&] { return references_to(caller.context()) == context_count; }))
      << references_to(caller.context()) << " instead of " << context_count;
}

TEST_P(Calls, TakeReadOnlyInputAndWriteOnlyOutput) {
  const Held<cl_mem> from = caller.buffer_with(input, CL_MEM_READ_ONLY);
  const Held<cl_mem> to = caller.make_buffer(bytes_of(expected), CL_MEM_WRITE_ONLY);
  complete(prepare(), caller, view_like(input, from), view_like(expected, to));
  EXPECT_TRUE(agree(caller.read(view_like(expected, to)), expected));
}

TEST_P(Calls, InTwoContextsAtOnceDoNotDisturbEachOther) {
  const Runner run = prepare();
  const auto in_a_passing_context = [&] {
    const Caller other({handle_of(GetParam().device)}, GetParam().order);
    const Held<cl_mem> from = other.buffer_with(operation.input(2));
    const Held<cl_mem> to = other.make_buffer(bytes_of(expected));
    complete(operation.prepare(view_like(input, from), "auto"), other, view_like(input, from),
             view_like(expected, to));
    return other.read(view_like(expected, to));
  };
  std::future<Array> elsewhere = std::async(std::launch::async, in_a_passing_context);
  complete(run, caller, source, target);
  EXPECT_TRUE(agree(elsewhere.get(), operation.expected(operation.input(2))));
  complete(run, caller, source, target);
  EXPECT_TRUE(agree(caller.read(target), expected));
}

TEST_P(Calls, RefuseBadObjectsAndLeaveTheQueueUsable) {
  const auto programs = opencl::keep_programs(caller.queue());
  const Runner run = prepare();
  const Stream stream = opencl::stream(caller.queue());
  const Held<cl_mem> short_buffer = caller.make_buffer(bytes_of(input) - 1);
  expect_refusal(run, "buffer is too small", view_like(input, short_buffer), target, stream);
  for (const std::int64_t offset : {std::int64_t{8}, std::int64_t{-8}, std::int64_t{1} << 62})
    expect_refusal(run, "output's buffer is too small", source, view_like(expected, target_buffer, offset),
                   stream);
  const Held<cl_mem> read_only = caller.make_buffer(bytes_of(expected), CL_MEM_READ_ONLY);
  expect_refusal(run, "read-only", source, view_like(expected, read_only), stream);
  const Held<cl_mem> write_only = caller.make_buffer(bytes_of(input), CL_MEM_WRITE_ONLY);
  expect_refusal(run, "write-only", view_like(input, write_only), target, stream);
  expect_refusal(run, "give a queue", source, target, {});

  const Caller other({handle_of(GetParam().device)});
  const Held<cl_mem> foreign = other.make_buffer(bytes_of(expected));
  expect_refusal(run, "output belongs to another OpenCL context", source, view_like(expected, foreign),
                 stream);
  expect_refusal(run, "queue belongs to another OpenCL context", source, target,
                 opencl::stream(other.queue()));
  const Held<cl_event> event = other.make_user_event();
  std::array waits{event.get()};
  expect_refusal(run, "wait list belongs to another", source, target, opencl::stream(caller.queue(), waits));
  require_success(clSetUserEventStatus(event.get(), CL_COMPLETE));
  waits[0] = nullptr;
  expect_refusal(run, "wait list is null", source, target, opencl::stream(caller.queue(), waits));

  complete(run, caller, source, target);
  EXPECT_TRUE(agree(caller.read(target), expected));
}

INSTANTIATE_TEST_SUITE_P(Every, Calls, testing::ValuesIn(cases()), testing::PrintToStringParamName());
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(Calls);

}  // namespace
}  // namespace faltung::test
