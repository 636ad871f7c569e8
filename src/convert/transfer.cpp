#include "convert/transfer.hpp"

#include <array>

#include "convert/device_copy.hpp"
#include "convert/home.hpp"
#include "convert/host_copy.hpp"
#include "core/slabs.hpp"
#include "faltung/array.hpp"
#include "runtime/call.hpp"
#include "runtime/cpu/interruption.hpp"
#include "runtime/registry.hpp"

namespace faltung {
namespace {

std::int64_t bytes_of(const ConstView& view) { return view.size() * size_of(view.type()); }

/// The driver's own staging is as fast for these.
bool is_small_and_dense(const ConstView& view) {
  return is_dense(view) && bytes_of(view) <= BlockPool::block_bytes / 4;
}

/// A host view cut into slabs that take turns in two pinned blocks.
class StagedSlabs {
 public:
  StagedSlabs(const Accelerator& device, const ConstView& view)
      : type_(view.type()),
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

void copy_to_device(const Home& home, const ConstView& source, const View& destination, Stream stream) {
  const Accelerator& device = as_accelerator(home.device());
  if (is_dense(destination)) return upload(device, source, destination.address(), stream);
  const Array dense = home.make_array(source.type(), source.shape());
  upload(device, source, dense.address(), stream);
  enqueue_copy(dense, destination, stream);
  device.synchronize(stream);
}

void copy_to_host(const Home& home, const ConstView& source, const View& destination, Stream stream) {
  const Accelerator& device = as_accelerator(home.device());
  if (is_dense(source)) return download(device, source.address(), destination, stream);
  const Array dense = home.make_array(source.type(), source.shape());
  enqueue_copy(source, dense, stream);
  download(device, dense.address(), destination, stream);
}

void copy_between(const Home& from, const Home& to, const ConstView& source, const View& destination,
                  Stream stream) {
  if (&from.device() == &to.device()) {
    enqueue_copy(source, destination, stream);
    if (source.memory() != Memory::host) as_accelerator(from.device()).synchronize(stream);
  } else if (source.memory() == Memory::host) {
    copy_to_device(to, source, destination, stream);
  } else if (destination.memory() == Memory::host) {
    copy_to_host(from, source, destination, stream);
  } else {
    const Array on_host(source.type(), source.shape());
    copy_to_host(from, source, on_host, stream);
    copy_to_device(to, on_host, destination, {});
  }
}

}  // namespace

void upload(const Accelerator& device, const ConstView& source, const Address& destination, Stream stream) {
  if (is_small_and_dense(source)) {
    device.upload(source.data(), destination, bytes_of(source), stream);
    return device.synchronize(stream);
  }
  const StagedSlabs staged(device, source);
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
  const StagedSlabs staged(device, destination);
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

void copy(const ConstView& source, const View& destination, Stream stream) {
  if (source.shape() != destination.shape() || source.type() != destination.type()) {
    reject("cannot copy {} {} into {} {}; shape and type must agree", to_string(source.shape()),
           name_of(source.type()), to_string(destination.shape()), name_of(destination.type()));
  }
  if (may_share_memory(source, destination) || may_overlap_itself(destination)) {
    reject("the destination of a copy overlaps its source or itself; give it memory of its own");
  }
  const Home from(source, "auto", stream);
  const Home to(destination, "auto", stream);
  const bool packs = &from.device() == &to.device() && !(is_dense(source) && is_dense(destination));
  require_buffer(from.device(), "source", source,
                 packs || !is_dense(source) ? Access::read : Access::transfer);
  require_buffer(to.device(), "destination", destination,
                 packs || !is_dense(destination) ? Access::write : Access::transfer);
  const Device& device = (source.memory() == Memory::host ? to : from).device();
  if (stream.handle != nullptr && source.size() > 0) require_queue_of(device, stream);
  std::shared_ptr<void> last_event;
  make_call(device, stream, last_event, [&](Stream ordered) {
    if (device.memory == Memory::opencl && stream.wait_count > 0) as_accelerator(device).synchronize(ordered);
    if (source.size() > 0) copy_between(from, to, source, destination, ordered);
  });
}

}  // namespace faltung
