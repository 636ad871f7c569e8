#include "memory/post.hpp"

#include <algorithm>

#include "core/arithmetic.hpp"
#include "runtime/capture.hpp"

namespace faltung {
namespace {

constexpr std::int64_t threads = 64;
constexpr std::int64_t word_bytes = 4;

std::int64_t parcel_bytes(const Limits& limits) {
  constexpr std::int64_t other_arguments = 32;
  return std::min<std::int64_t>(limits.argument_bytes, 4096) - other_arguments;
}

}  // namespace

ProgramSource Post::program(const Limits& limits) {
  return {
      .entry = "memory/post", .threads = threads, .integers = {{"WORDS", parcel_bytes(limits) / word_bytes}}};
}

Post::Post(const Accelerator& device)
    : device_(device),
      kernel_(device.make_kernel(program(device.limits))),
      parcel_(parcel_bytes(device.limits)) {}

void Post::operator()(std::span<const std::byte> bytes, const Address& destination, Stream stream) {
  if (std::ssize(bytes) > most_bytes) {
    if (capture_id(device_, stream))
      reject("a graph cannot capture over {} KiB of taps from the host; put them on the device",
             most_bytes >> 10);
    device_.upload(bytes.data(), destination, std::ssize(bytes), stream);
    return device_.synchronize(stream);
  }
  for (std::int64_t done = 0; done < std::ssize(bytes); done += std::ssize(parcel_)) {
    const std::int64_t length = std::min(std::ssize(bytes) - done, std::ssize(parcel_));
    std::ranges::copy(bytes.subspan(done, length), parcel_.begin());
    const auto words = static_cast<std::uint32_t>(length / word_bytes);
    kernel_->launch(ceil_div(words, threads),
                    {destination, (destination.offset + done) / word_bytes, words, parcel_}, stream);
  }
}

}  // namespace faltung
