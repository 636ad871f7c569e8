#pragma once

#include "ops/deconvolve/request.hpp"
#include "ops/deconvolve/streamed_plan.hpp"
#include "runtime/accelerator.hpp"

namespace faltung::deconvolution {

/// Where a run's samples come from and its results go. The views have three axes, and last until the next
/// call.
class Boxes {
 public:
  virtual ~Boxes() = default;

  /// No region that follows is larger.
  virtual void expect(const Triple& /*largest*/) {}

  [[nodiscard]] virtual ConstView read(const Item& item, const Region& region) = 0;
  /// Has `fill` write the region's result.
  virtual void write(const Item& item, const Region& region,
                     const std::function<void(const View&)>& fill) = 0;
};

/// Parts of the caller's views. Without `out`, nothing may be written.
class ViewBoxes final : public Boxes {
 public:
  ViewBoxes(const Request& request, const ConstView& image, const View* out)
      : request_(request), image_(image), out_(out) {}

  [[nodiscard]] ConstView read(const Item& item, const Region& region) override;
  void write(const Item& item, const Region& region, const std::function<void(const View&)>& fill) override;

 private:
  const Request& request_;
  const ConstView& image_;
  const View* out_;
};

/// Boxes that pass through one buffer on the host.
class StreamedBoxes final : public Boxes {
 public:
  StreamedBoxes(const Request& request, BoxReader read, BoxWriter write);

  [[nodiscard]] static std::int64_t bytes_of_a_sample(const Request& request);

  void expect(const Triple& largest) override;

  [[nodiscard]] ConstView read(const Item& item, const Region& region) override;
  void write(const Item& item, const Region& region, const std::function<void(const View&)>& fill) override;

 private:
  const Request& request_;
  BoxReader read_;
  BoxWriter write_;
  Buffer buffer_;
  std::optional<std::pair<std::int64_t, Region>> held_;  ///< The image and the region that were read last.
};

}  // namespace faltung::deconvolution
