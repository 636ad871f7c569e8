#pragma once

#include <atomic>
#include <mutex>

#include "runtime/accelerator.hpp"
#include "runtime/opencl/sequence.hpp"
#include "runtime/opencl/twin_table.hpp"

namespace faltung::opencl {

/// One device in one context, with the programs that are loaded there and an in-order queue of its own.
class OpenclDevice final : public Accelerator {
 public:
  /// `handles` are a device or sub-devices of one. Without a caller's `context`, one is made on first use.
  OpenclDevice(std::vector<cl_device_id> handles, Owned<cl_context> context);

  [[nodiscard]] const std::vector<cl_device_id>& handles() const { return handles_; }
  [[nodiscard]] cl_device_id root() const { return root_; }
  [[nodiscard]] bool is_callers() const { return is_callers_; }
  [[nodiscard]] cl_context context() const;
  [[nodiscard]] cl_command_queue queue(Stream stream) const;
  [[nodiscard]] TwinTable& twins() const { return twins_; }

  /// `command` takes a queue and the last three arguments of a `clEnqueue` function.
  template <class Command>
  void enqueue(Stream stream, std::string_view action, const Command& command) const {
    if (Sequence* sequence = SequencedStream::sequence_of(stream)) return sequence->enqueue(action, command);
    check(command(queue(stream), 0U, nullptr, nullptr), action);
  }

  [[nodiscard]] bool is_open() const override { return is_open_; }
  [[nodiscard]] bool owns(const Address& address) const override;
  [[nodiscard]] Buffer allocate(std::int64_t bytes) const override;
  [[nodiscard]] std::shared_ptr<void> allocate_pinned(std::int64_t bytes) const override;
  [[nodiscard]] bool can_make_texture(const Address& first, ByteRange range, Texel texel) const override;
  [[nodiscard]] Texture make_texture(const Address& first, ByteRange range, Texel texel) const override;
  [[nodiscard]] OwnedStream make_stream() const override;
  [[nodiscard]] std::unique_ptr<Fence> make_fence() const override;
  void upload(const void* source, const Address& destination, std::int64_t bytes,
              Stream stream) const override;
  void download(const Address& source, void* destination, std::int64_t bytes, Stream stream) const override;
  void copy(const Address& source, const Address& destination, std::int64_t bytes,
            Stream stream) const override;
  void synchronize(Stream stream) const override;
  [[nodiscard]] std::string compiler_identity(const ProgramSource& source) const override;
  [[nodiscard]] Compiled compile(const ProgramSource& source) const override;
  [[nodiscard]] std::shared_ptr<Program> load(const ProgramSource& source,
                                              const std::string& binary) const override;

 private:
  void open() const;
  [[nodiscard]] Owned<cl_command_queue> create_queue() const;
  [[nodiscard]] Owned<cl_mem> create_buffer(cl_mem_flags flags, std::int64_t bytes) const;

  std::vector<cl_device_id> handles_;
  cl_device_id root_;
  bool is_callers_ = false;
  mutable std::mutex opening_;
  mutable std::atomic<bool> is_open_ = false;
  mutable Owned<cl_context> context_;
  mutable Owned<cl_command_queue> own_queue_;
  mutable TwinTable twins_;
};

/// `device.memory` must be `Memory::opencl`.
[[nodiscard]] inline const OpenclDevice& as_opencl(const Device& device) {
  return static_cast<const OpenclDevice&>(device);
}

/// The device that a sub-device is a part of, or else `device` itself.
[[nodiscard]] cl_device_id root_of(cl_device_id device);

/// GPUs come first. Throws with the reason if there are none.
[[nodiscard]] std::vector<std::unique_ptr<Accelerator>> find_devices();

}  // namespace faltung::opencl
