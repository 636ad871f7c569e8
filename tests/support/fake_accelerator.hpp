#pragma once

#include <atomic>
#include <mutex>
#include <vector>

#include "runtime/accelerator.hpp"

namespace faltung::test {

/// A device that runs nothing and holds no memory, and records what it is asked to compile. Solvers build on
/// it at any size in no time.
class FakeAccelerator : public Accelerator {
 public:
  explicit FakeAccelerator(const Device& description = {}) { static_cast<Device&>(*this) = description; }

  [[nodiscard]] std::vector<ProgramSource> compiled() const {
    const std::lock_guard lock(mutex_);
    return compiled_;
  }
  [[nodiscard]] int loads() const { return loads_; }

  [[nodiscard]] std::string compiler_identity(const ProgramSource&) const override { return info.driver; }

  [[nodiscard]] Compiled compile(const ProgramSource& source) const override {
    const std::lock_guard lock(mutex_);
    compiled_.push_back(source);
    return {std::make_shared<Idle>(), binary_of(source)};
  }

  /// A real driver may crash on a wrong binary, so this throws what the library does not catch.
  [[nodiscard]] std::shared_ptr<Program> load(const ProgramSource& source,
                                              const std::string& binary) const override {
    if (binary != binary_of(source)) throw std::logic_error("a wrong binary reached the driver");
    ++loads_;
    return std::make_shared<Idle>();
  }

  [[nodiscard]] bool is_open() const override { return true; }
  [[nodiscard]] bool owns(const Address&) const override { return false; }
  [[nodiscard]] Buffer allocate(std::int64_t bytes) const override {
    alignas(256) static std::byte untouched;
    return {{}, {memory, &untouched}, bytes};
  }
  [[nodiscard]] std::shared_ptr<void> allocate_pinned(std::int64_t) const override { return {}; }
  [[nodiscard]] Texture make_texture(const Address&, ByteRange, Texel) const override { return {}; }
  [[nodiscard]] bool can_make_texture(const Address&, ByteRange, Texel) const override { return true; }
  [[nodiscard]] OwnedStream make_stream() const override { return {}; }
  [[nodiscard]] std::unique_ptr<Fence> make_fence() const override { return {}; }
  void upload(const void*, const Address&, std::int64_t, Stream) const override {}
  void download(const Address&, void*, std::int64_t, Stream) const override {}
  void copy(const Address&, const Address&, std::int64_t, Stream) const override {}
  void synchronize(Stream) const override {}

 private:
  struct Idle final : Program, Kernel {
    [[nodiscard]] std::unique_ptr<Kernel> make_kernel() const override { return std::make_unique<Idle>(); }
    void launch(std::int64_t, std::initializer_list<Argument>, Stream) override {}
  };

  /// With the bytes that text handling would spoil.
  static std::string binary_of(const ProgramSource& source) {
    return std::string("\0\r\n\xff", 4) + expand(source);
  }

  mutable std::mutex mutex_;
  mutable std::vector<ProgramSource> compiled_;
  mutable std::atomic<int> loads_ = 0;
};

}  // namespace faltung::test
