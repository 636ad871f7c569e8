#include "runtime/opencl/program.hpp"

#include <algorithm>

#include "runtime/opencl/describe.hpp"

namespace faltung::opencl {
namespace {

class OpenclKernel final : public Kernel {
 public:
  OpenclKernel(const OpenclDevice& device, cl_program program, const ProgramSource& source)
      : device_(device),
        kernel_(create("find a kernel", api().clCreateKernel, api().clReleaseKernel, program,
                       kernel_name(source).c_str())),
        threads_(source.threads) {}

  void launch(std::int64_t groups, std::initializer_list<Argument> arguments, Stream stream) override {
    const Api& functions = api();
    cl_uint index = 0;
    for (const Argument& argument : arguments)
      check(functions.clSetKernelArg(kernel_.get(), index++, argument.size, argument.data),
            "pass an argument");
    const std::size_t items = checked_group_count(groups) * threads_;
    device_.enqueue(stream, "launch a kernel", [&](cl_command_queue queue, auto... events) {
      return functions.clEnqueueNDRangeKernel(queue, kernel_.get(), 1, nullptr, &items, &threads_, events...);
    });
    if (device_.info.is_gpu) return;
    for (const Argument& argument : arguments) {
      if (argument.texture != nullptr) hold_until_done(*argument.texture, stream);
    }
  }

 private:
  /// PoCL 3.1 frees an image that queued launches still use.
  void hold_until_done(const Texture& texture, Stream stream) const {
    Sequence* const sequence = SequencedStream::sequence_of(stream);
    if (sequence == nullptr) return device_.synchronize(stream);
    const auto let_go = [](cl_event, cl_int, void* held) { delete static_cast<Texture*>(held); };
    auto held = std::make_unique<Texture>(texture);
    check(api().clSetEventCallback(sequence->event().get(), CL_COMPLETE, let_go, held.get()),
          "register a callback");
    std::ignore = held.release();  // The callback owns it now.
  }

  const OpenclDevice& device_;
  Owned<cl_kernel> kernel_;
  std::size_t threads_;
};

class OpenclProgram final : public Program {
 public:
  OpenclProgram(const OpenclDevice& device, Owned<cl_program> program, ProgramSource source)
      : device_(device), program_(std::move(program)), source_(std::move(source)) {}

  [[nodiscard]] std::unique_ptr<Kernel> make_kernel() const override {
    return std::make_unique<OpenclKernel>(device_, program_.get(), source_);
  }

 private:
  const OpenclDevice& device_;
  Owned<cl_program> program_;
  ProgramSource source_;
};

/// Oclgrind crashes on two builds at once in any contexts, and PoCL takes them in turn anyway.
std::unique_lock<std::mutex> wait_for_compiler(const Device& device) {
  static std::mutex compiling;
  return device.info.is_gpu ? std::unique_lock<std::mutex>() : std::unique_lock(compiling);
}

void build(const OpenclDevice& device, cl_program program, const ProgramSource& source) {
  if (const auto defect = known_defect(api(), device.root())) fail(ErrorKind::device, "{}", *defect);
  const std::vector<cl_device_id>& handles = device.handles();
  const cl_int status = api().clBuildProgram(program, static_cast<cl_uint>(handles.size()), handles.data(),
                                             build_options(device, source).c_str(), nullptr, nullptr);
  if (status == CL_SUCCESS) return;
  std::size_t bytes = 0;
  api().clGetProgramBuildInfo(program, handles.front(), CL_PROGRAM_BUILD_LOG, 0, nullptr, &bytes);
  std::string log(bytes, '\0');
  api().clGetProgramBuildInfo(program, handles.front(), CL_PROGRAM_BUILD_LOG, bytes, log.data(), nullptr);
  std::erase(log, '\0');
  check(status, fmt::format("compile {}: {}", source.entry, log.substr(0, log.find('\n'))));
}

/// A program has a place for each device of its context, and those that it was not built for are empty.
std::string binary_of(cl_program program) {
  std::size_t table_bytes = 0;
  check(api().clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, 0, nullptr, &table_bytes),
        "return a binary");
  std::vector<std::size_t> sizes(table_bytes / sizeof(std::size_t));
  check(api().clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, table_bytes, sizes.data(), nullptr),
        "return a binary");
  std::vector<std::string> binaries(sizes.size());
  std::vector<char*> places(sizes.size());
  for (std::size_t index = 0; index < sizes.size(); ++index) {
    binaries[index].resize(sizes[index]);
    places[index] = binaries[index].data();
  }
  check(api().clGetProgramInfo(program, CL_PROGRAM_BINARIES, places.size() * sizeof(char*), places.data(),
                               nullptr),
        "return a binary");
  return std::ranges::max(binaries, {}, &std::string::size);
}

}  // namespace

std::string build_options(const Device& device, const ProgramSource& source) {
  std::string options = device.info.is_gpu ? "-cl-std=CL1.2 -w" : "-cl-std=CL1.2 -w -DON_A_CPU";
  if (device.architecture.starts_with("sm_")) {
    const std::int64_t registers = 65536 / (source.threads * source.resident_groups) / 8 * 8;
    options += fmt::format(" -DON_NVIDIA={} -cl-nv-maxrregcount={}", device.architecture.substr(3),
                           std::min<std::int64_t>(registers, 255));
  }
  return options;
}

Compiled compile_program(const OpenclDevice& device, const ProgramSource& source) {
  const auto turn = wait_for_compiler(device);
  const std::string text = expand(source);
  const char* start = text.c_str();
  const Owned<cl_program> program = create("take a program's source", api().clCreateProgramWithSource,
                                           api().clReleaseProgram, device.context(), 1, &start, nullptr);
  build(device, program.get(), source);
  return {std::make_shared<OpenclProgram>(device, program, source), binary_of(program.get())};
}

std::shared_ptr<Program> load_program(const OpenclDevice& device, const ProgramSource& source,
                                      const std::string& binary) {
  const auto turn = wait_for_compiler(device);
  const std::size_t count = device.handles().size();
  const std::vector<std::size_t> sizes(count, binary.size());
  std::vector<const unsigned char*> starts(count, reinterpret_cast<const unsigned char*>(binary.data()));
  Owned<cl_program> program =
      create("load a program", api().clCreateProgramWithBinary, api().clReleaseProgram, device.context(),
             static_cast<cl_uint>(count), device.handles().data(), sizes.data(), starts.data(), nullptr);
  build(device, program.get(), source);
  return std::make_shared<OpenclProgram>(device, std::move(program), source);
}

}  // namespace faltung::opencl
