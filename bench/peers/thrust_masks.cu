// Thrust's way to count how two masks agree, behind C functions, for time_masks.py.

#include <thrust/execution_policy.h>
#include <thrust/inner_product.h>

#include <cstdint>
#include <cuda/std/bit>

/// Sums of 32 bits are Thrust's fastest, and hold any mask of under 2^32 voxels.
struct Sums {
  unsigned both, predicted, actual;
};

namespace {

struct Add {
  __host__ __device__ Sums operator()(Sums a, Sums b) const {
    return {a.both + b.both, a.predicted + b.predicted, a.actual + b.actual};
  }
};

struct Judge {
  __host__ __device__ Sums operator()(bool predicted, bool actual) const {
    return {predicted && actual, predicted, actual};
  }
  __host__ __device__ Sums operator()(float probability, bool actual) const {
    return (*this)(probability >= 0.5F, actual);
  }
  __host__ __device__ Sums operator()(std::uint64_t predicted, std::uint64_t actual) const {
    return {ones(predicted & actual), ones(predicted), ones(actual)};
  }
  __host__ __device__ static unsigned ones(std::uint64_t word) { return cuda::std::popcount(word); }
};

template <class Prediction, class Reference>
Sums count(const Prediction* prediction, const Reference* reference, std::int64_t size) {
  return thrust::inner_product(thrust::device, prediction, prediction + size, reference, Sums{}, Add{},
                               Judge{});
}

}  // namespace

extern "C" void count_bytes(const bool* prediction, const bool* reference, std::int64_t size, Sums* sums) {
  *sums = count(prediction, reference, size);
}

extern "C" void count_packed(const std::uint64_t* prediction, const std::uint64_t* reference,
                             std::int64_t size, Sums* sums) {
  *sums = count(prediction, reference, size);
}

extern "C" void count_probabilities(const float* prediction, const bool* reference, std::int64_t size,
                                    Sums* sums) {
  *sums = count(prediction, reference, size);
}
