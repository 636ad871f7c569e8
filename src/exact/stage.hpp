#pragma once

#include "runtime/accelerator.hpp"

namespace faltung::exact {

/// Stands between a caller's views of one shape and type and an executor, which takes dense, aligned arrays
/// on its own device. Its buffer is made when the first view needs it.
class Stage {
 public:
  explicit Stage(const Device& device) : device_(device) {}

  /// The view itself if an executor can read it, and else a copy.
  [[nodiscard]] ConstView readable(const ConstView& view, Stream stream);

  /// A copy, with bool as uint8. The view may lie anywhere, and may be this stage's last copy.
  [[nodiscard]] ConstView copied(const ConstView& view, Stream stream);

  /// The view itself if an executor can write it, and else `apart_from(out)`.
  [[nodiscard]] View writable(const View& out);
  [[nodiscard]] View apart_from(const View& out);

  /// Brings what was written to `written` into `out`, unless it is there.
  void deliver(const View& written, const View& out, Stream stream) const;

  /// Without a copy of a host array.
  [[nodiscard]] std::int64_t scratch_bytes() const { return is_transfer_ ? 0 : buffer_.bytes; }

 private:
  [[nodiscard]] bool is_here(const ConstView& view) const;
  [[nodiscard]] bool serves_as_it_is(const ConstView& view) const;
  [[nodiscard]] View buffer_for(const ConstView& view);

  const Device& device_;
  Buffer buffer_;
  bool is_transfer_ = false;
};

/// Queues the writing of zeros to views of int64 or uint64 on one device.
class Eraser {
 public:
  explicit Eraser(const Device& device);

  void erase(const View& out, Stream stream) const;

 private:
  Buffer zero_;
};

}  // namespace faltung::exact
