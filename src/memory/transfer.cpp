#include "memory/transfer.hpp"

#include <array>

#include "core/slabs.hpp"
#include "memory/host_copy.hpp"
#include "runtime/cpu/interruption.hpp"

namespace faltung {
namespace {

std::int64_t bytes_of(const ConstView& view) { return view.size() * size_of(view.type()); }

/// The driver's own staging is as fast for these.
bool is_small_and_dense(const ConstView& view) { return is_dense(view) && bytes_of(view) <= 2 << 20; }

/// A host view cut into slabs that take turns in two pinned blocks.
class StagedSlabs {
 public:
  StagedSlabs(const Accelerator& device, const ConstView& view, ElementType type)
      : type_(type),
        boxes_(slabs(view.shape(), BlockPool::block_bytes / size_of(type_))),
        blocks_{device.borrow_staging(), boxes_.size() > 1 ? device.borrow_staging() : nullptr} {}

  [[nodiscard]] std::size_t count() const { return boxes_.size(); }
  [[nodiscard]] const Box& box(std::size_t index) const { return boxes_[index]; }
  [[nodiscard]] View block(std::size_t index) const {
    return {blocks_.at(index % 2).get(), type_, boxes_[index].shape};
  }

 private:
  ElementType type_;
  std::vector<Box> boxes_;
  std::array<BlockPool::Lease, 2> blocks_;
  Interruption postponed_{[] {}};  ///< A block must not go back to the pool while the device copies it.
};

}  // namespace

void upload(const Accelerator& device, const ConstView& source, const Address& destination, Stream stream,
            std::optional<ElementType> converted_to) {
  const ElementType type = converted_to.value_or(source.type());
  if (type == source.type() && is_small_and_dense(source)) {
    device.upload(source.data(), destination, bytes_of(source), stream);
    return device.synchronize(stream);
  }
  const StagedSlabs staged(device, source, type);
  Address next = destination;
  for (std::size_t index = 0; index < staged.count(); ++index) {
    const View block = staged.block(index);
    convert_on_host(part_of(source, staged.box(index)), block);
    device.synchronize(stream);
    device.upload(block.data(), next, bytes_of(block), stream);
    next.offset += bytes_of(block);
  }
  device.synchronize(stream);
}

void download(const Accelerator& device, const Address& source, const View& destination, Stream stream) {
  if (is_small_and_dense(destination)) {
    device.download(source, destination.data(), bytes_of(destination), stream);
    return device.synchronize(stream);
  }
  const StagedSlabs staged(device, destination, destination.type());
  Address next = source;
  const auto request = [&](const View& block) {
    device.download(next, block.data(), bytes_of(block), stream);
    next.offset += bytes_of(block);
  };
  request(staged.block(0));
  for (std::size_t index = 0; index < staged.count(); ++index) {
    device.synchronize(stream);
    if (index + 1 < staged.count()) request(staged.block(index + 1));
    convert_on_host(staged.block(index), part_of(destination, staged.box(index)));
  }
}

}  // namespace faltung
