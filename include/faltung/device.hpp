#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "faltung/view.hpp"

namespace faltung {

struct DeviceInfo {
  std::string id;  ///< "cpu", "cuda:0", "opencl:1": what options and `--device` take.
  std::string name;
  std::string driver;
  bool is_gpu = false;
  bool has_float64 = false;
  bool has_textures = false;
  int compute_units = 0;
  std::int64_t memory_bytes = 0;
};

struct MissingBackEnd {
  std::string name;  ///< "cuda" or "opencl".
  std::string reason;
};

/// The CPU, then every CUDA device, then every OpenCL device with GPUs first.
[[nodiscard]] std::vector<DeviceInfo> devices();

/// The back ends that offer no device here, and why.
[[nodiscard]] std::vector<MissingBackEnd> missing_back_ends();

/// Where work on device memory is queued. The default is the device's own queue, which on CUDA is the
/// legacy default stream. `faltung/cuda.hpp` and `faltung/opencl.hpp` make one from a caller's stream or
/// queue.
struct Stream {
  Stream() = default;
  Stream(Memory kind, void* stream_or_queue) : memory(kind), handle(stream_or_queue) {}

  Memory memory = Memory::host;
  void* handle = nullptr;
  const void* wait_list = nullptr;  ///< `wait_count` events that the work waits for.
  std::size_t wait_count = 0;
  void* done = nullptr;  ///< Where the event of the work's end goes.

 private:
  friend struct SequencedStream;
  void* sequence_ = nullptr;
};

/// Waits for the work queued on a stream of `device`.
void synchronize(std::string_view device, Stream stream = {});

/// The most threads that one call uses on the CPU. 0, the default, means `FALTUNG_NUM_THREADS` if that is set
/// and else one for each core.
void set_num_threads(int count);
[[nodiscard]] int num_threads();

}  // namespace faltung
