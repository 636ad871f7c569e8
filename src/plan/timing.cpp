#include "plan/timing.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstring>
#include <random>

#include "memory/host_copy.hpp"
#include "runtime/registry.hpp"

namespace faltung {

CallTimes time_calls(const Device& device, const std::function<void()>& enqueue, const Pace& pace) {
  const auto time_batch = [&](int calls) {
    const auto start = std::chrono::steady_clock::now();
    for (int call = 0; call < calls; ++call) enqueue();
    if (device.memory != Memory::host) as_accelerator(device).synchronize({});
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / calls;
  };
  constexpr double steady_seconds = 0.1;
  constexpr std::size_t least_batches = 3;

  const double first = time_batch(1);
  double latest = time_batch(1);
  if (latest > std::max(steady_seconds, pace.total_seconds)) return {first, latest};
  std::vector<double> times;
  for (double spent = 0; spent < pace.total_seconds || times.size() < least_batches;) {
    const int calls =
        static_cast<int>(std::min<double>(std::ceil(pace.batch_seconds / latest), pace.most_calls));
    latest = times.emplace_back(time_batch(calls));
    spent += latest * calls;
  }
  std::ranges::sort(times);
  return {first, times[times.size() / 2]};
}

Buffer random_buffer(const Device& device, ElementType type, std::int64_t count) {
  std::vector<float> values(std::min<std::int64_t>(count, 65521));
  std::minstd_rand random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): timings should repeat.
  std::uniform_real_distribution<float> uniform(1, 100);
  std::ranges::generate(values, [&] { return uniform(random); });
  const Shape shape{std::ssize(values)};
  std::vector<std::byte> block(values.size() * size_of(type));
  convert_on_host(ConstView(values.data(), shape), View(block.data(), type, shape));

  Buffer buffer = allocate_on(device, count * size_of(type));
  if (device.memory == Memory::host) {
    for (std::int64_t done = 0; done < buffer.bytes; done += std::ssize(block)) {
      std::memcpy(static_cast<std::byte*>(buffer.address.base) + done, block.data(),
                  std::min(std::ssize(block), buffer.bytes - done));
    }
    return buffer;
  }
  const Accelerator& accelerator = as_accelerator(device);
  accelerator.upload(block.data(), buffer.address, std::ssize(block), {});
  for (std::int64_t done = std::ssize(block); done < buffer.bytes; done *= 2) {
    accelerator.copy(buffer.address, advanced(buffer.address, done), std::min(done, buffer.bytes - done), {});
  }
  accelerator.synchronize({});
  return buffer;
}

}  // namespace faltung
