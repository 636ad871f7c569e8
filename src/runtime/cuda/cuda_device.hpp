#pragma once

#include <optional>

#include "runtime/accelerator.hpp"
#include "runtime/cuda/driver.hpp"

namespace faltung::cuda {

/// Lets this thread allocate, free and load while a stream is being captured. CUDA forbids that by default,
/// as a graph does not repeat it, but a plan's memory and programs outlast its runs.
class RelaxedCapture {
 public:
  explicit RelaxedCapture(const Driver& driver) : driver_(driver) {
    driver.cuThreadExchangeStreamCaptureMode(&mode_);
  }
  RelaxedCapture(const RelaxedCapture&) = delete;
  RelaxedCapture& operator=(const RelaxedCapture&) = delete;
  ~RelaxedCapture() { driver_.cuThreadExchangeStreamCaptureMode(&mode_); }

 private:
  const Driver& driver_;
  int mode_ = relaxed_capture;
};

/// Makes a context current and restores the caller's afterwards.
class ContextScope {
 public:
  ContextScope(const Driver& driver, CUctx_st* context) : driver_(driver) {
    driver.check(driver.cuCtxPushCurrent(context), "enter the device's context");
    relaxed_.emplace(driver);
  }
  ContextScope(const ContextScope&) = delete;
  ContextScope& operator=(const ContextScope&) = delete;
  ~ContextScope() {
    relaxed_.reset();
    CUctx_st* popped = nullptr;
    driver_.cuCtxPopCurrent(&popped);
  }

 private:
  const Driver& driver_;
  std::optional<RelaxedCapture> relaxed_;
};

/// What those need of a CUDA device who call the driver or NVIDIA's libraries themselves.
class Gpu : public Accelerator {
 public:
  [[nodiscard]] virtual const Driver& driver() const = 0;
  [[nodiscard]] virtual int ordinal() const = 0;
  [[nodiscard]] virtual Uuid uuid() const = 0;
  /// False for a card that is too old for the NVRTC that was found. It is listed to keep CUDA's numbers.
  [[nodiscard]] virtual bool has_compiler() const = 0;

  /// Makes the device's primary context current.
  [[nodiscard]] virtual ContextScope enter() const = 0;

  /// Refuses a stream that is being captured, and the default stream where its use would end a capture.
  /// `action` completes "a CUDA graph cannot capture a call that must ...". The context must be current.
  void require_uncaptured(Stream stream, std::string_view action) const;

  /// An owner that calls `release` in this device's context. It points at the device, since one that is
  /// null would test as empty.
  template <class Release>
  [[nodiscard]] std::shared_ptr<void> on_release(const Release& release) const {
    return {const_cast<Gpu*>(this), [this, release](void*) {
              try {
                const ContextScope scope = enter();
                release();
              } catch (const Error&) {
                // The driver has shut down, as it may before a caller's statics go, and took everything
                // along.
              }
            }};
  }
};

/// `device.memory` must be `Memory::cuda`.
[[nodiscard]] inline const Gpu& as_gpu(const Device& device) { return static_cast<const Gpu&>(device); }

[[nodiscard]] inline Pointer pointer_to(const Address& address) {
  return reinterpret_cast<Pointer>(address.base) + address.offset;
}

/// Throws with the reason if there are none.
[[nodiscard]] std::vector<std::unique_ptr<Accelerator>> find_devices();

}  // namespace faltung::cuda
