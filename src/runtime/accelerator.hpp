#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string>
#include <type_traits>

#include "core/fail.hpp"
#include "core/layout.hpp"
#include "runtime/block_pool.hpp"
#include "runtime/device.hpp"
#include "runtime/program_cache.hpp"
#include "runtime/program_source.hpp"

namespace faltung {

/// Device memory. It is freed with the last copy, once queued work has finished with it.
struct Buffer {
  std::shared_ptr<void> owner;
  Address address;
  std::int64_t bytes = 0;
};

/// What one fetch returns. Only elements of 8 and 16 bits have a choice.
struct Texel {
  ElementType type;
  std::int64_t elements = 1;  ///< 1 or 4.
  /// Instead of an element's bits, their unsigned value over the largest one, which the texture unit converts
  /// to a float by itself.
  bool is_normalized = false;

  [[nodiscard]] std::int64_t bytes() const { return elements * size_of(type); }
};

/// Existing device memory, as the texture unit reads it: a line of texels.
struct Texture {
  std::shared_ptr<void> owner;
  std::uint64_t handle = 0;
  std::int64_t first_element = 0;  ///< The index of the element at the address it was made for.
};

/// A stream that the library made. Its work may run beside that of any other.
struct OwnedStream {
  std::shared_ptr<void> owner;
  Stream stream;
};

/// Refers to the bytes of one kernel argument, for the length of a `launch` call.
struct Argument {
  template <class T>
  requires std::is_trivially_copyable_v<T> Argument(const T& value) : data(&value), size(sizeof value) {}
  /// Passes the base alone: kernels that take an offset take it apart, as OpenCL requires.
  Argument(const Address& address) : Argument(address.base) {}
  Argument(const Buffer& buffer) : Argument(buffer.address) {}
  Argument(const Texture& texture) : data(&texture.handle), size(sizeof texture.handle), texture(&texture) {}
  Argument(const std::vector<std::byte>& bytes) : data(bytes.data()), size(bytes.size()) {}

  const void* data;
  std::size_t size;
  const Texture* texture = nullptr;
};

/// One user's handle on a compiled kernel. It is not for two threads at once.
class Kernel {
 public:
  virtual ~Kernel() = default;
  virtual void launch(std::int64_t groups, std::initializer_list<Argument> arguments, Stream stream) = 0;
};

/// Kernels number their groups in 31 bits.
[[nodiscard]] inline unsigned checked_group_count(std::int64_t groups) {
  if (groups >> 31 != 0)
    fail(ErrorKind::unsupported, "the work needs {} groups, over the limit of 2^31", groups);
  return static_cast<unsigned>(groups);
}

/// A loaded program, which every plan on its device shares.
class Program {
 public:
  virtual ~Program() = default;
  [[nodiscard]] virtual std::unique_ptr<Kernel> make_kernel() const = 0;
};

/// Marks the end of some work, so that work on another stream can follow it without the host waiting. It is
/// not for streams that are being captured into a graph.
class Fence {
 public:
  virtual ~Fence() = default;
  virtual void place_on(Stream stream) = 0;
  virtual void hold_back(Stream stream) const = 0;
  [[nodiscard]] virtual bool is_passed() const = 0;
};

struct Compiled {
  std::shared_ptr<Program> program;
  std::string binary;  ///< What `load` takes.
};

/// A device that runs kernels. All of it is safe to call from several threads, and its context opens on first
/// use.
class Accelerator : public Device {
 public:
  virtual ~Accelerator() = default;

  [[nodiscard]] virtual bool is_open() const = 0;
  [[nodiscard]] virtual bool owns(const Address& address) const = 0;

  [[nodiscard]] virtual Buffer allocate(std::int64_t bytes) const = 0;
  /// Host memory that the device's copy engines reach directly.
  [[nodiscard]] virtual std::shared_ptr<void> allocate_pinned(std::int64_t bytes) const = 0;
  [[nodiscard]] virtual Texture make_texture(const Address& first, ByteRange range, Texel texel) const = 0;
  /// False if the range takes too many texels, or the last one would reach past the end of the memory.
  [[nodiscard]] virtual bool can_make_texture(const Address& first, ByteRange range, Texel texel) const = 0;

  [[nodiscard]] virtual OwnedStream make_stream() const = 0;
  [[nodiscard]] virtual std::unique_ptr<Fence> make_fence() const = 0;

  /// These only queue the copy: host memory must stay as it is until `synchronize`.
  virtual void upload(const void* source, const Address& destination, std::int64_t bytes, Stream) const = 0;
  virtual void download(const Address& source, void* destination, std::int64_t bytes, Stream) const = 0;
  virtual void copy(const Address& source, const Address& destination, std::int64_t bytes, Stream) const = 0;
  virtual void synchronize(Stream stream) const = 0;

  /// Everything besides the source's text that decides what `compile` returns.
  [[nodiscard]] virtual std::string compiler_identity(const ProgramSource& source) const = 0;
  [[nodiscard]] virtual Compiled compile(const ProgramSource& source) const = 0;
  [[nodiscard]] virtual std::shared_ptr<Program> load(const ProgramSource& source,
                                                      const std::string& binary) const = 0;

  /// Compiles the program unless it is in memory or in the disk cache.
  [[nodiscard]] std::unique_ptr<Kernel> make_kernel(const ProgramSource& source) const {
    return programs_.get(*this, source)->make_kernel();
  }

  /// Makes the device look to the disk cache again. Nothing else may be using it meanwhile.
  void forget_programs() const { programs_.clear(); }

  /// A block of pinned host memory.
  [[nodiscard]] BlockPool::Lease borrow_staging() const {
    return staging_.borrow([this] { return allocate_pinned(BlockPool::block_bytes); });
  }

  /// A block of device memory, for work that has finished before the buffer goes.
  [[nodiscard]] Buffer borrow_scratch() const {
    const BlockPool::Lease lease = scratch_.borrow([this] {
      const Buffer block = allocate(BlockPool::block_bytes);
      return std::shared_ptr<void>(block.owner, block.address.base);
    });
    return {lease, {memory, lease.get()}, BlockPool::block_bytes};
  }

  /// A new buffer that holds `values` when the call returns.
  template <class T>
  [[nodiscard]] Buffer make_buffer(const std::vector<T>& values) const {
    Buffer buffer = allocate(static_cast<std::int64_t>(values.size() * sizeof(T)));
    upload(values.data(), buffer.address, buffer.bytes, {});
    synchronize({});
    return buffer;
  }

 private:
  mutable ProgramCache programs_;
  mutable BlockPool staging_;
  mutable BlockPool scratch_;
};

/// `device` must not be the CPU.
[[nodiscard]] inline const Accelerator& as_accelerator(const Device& device) {
  return static_cast<const Accelerator&>(device);
}

}  // namespace faltung
