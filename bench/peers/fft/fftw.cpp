#include <fftw3.h>

#include <algorithm>

#include "harness.hpp"

namespace {

/// Measured plans on one thread.
class Fftw final : public Peer {
 public:
  explicit Fftw(std::size_t side)
      : array_(fftwf_alloc_complex(side * side)),
        forward_(fftwf_plan_dft_2d(side, side, array_, array_, FFTW_FORWARD, FFTW_MEASURE)),
        inverse_(fftwf_plan_dft_2d(side, side, array_, array_, FFTW_BACKWARD, FFTW_MEASURE)) {}

  ~Fftw() override {
    fftwf_destroy_plan(inverse_);
    fftwf_destroy_plan(forward_);
    fftwf_free(array_);
  }

  void write(const Values& values) override { std::ranges::copy(values, elements()); }
  void read(Values& values) override { std::copy_n(elements(), values.size(), values.begin()); }
  void transform(bool inverse) override { fftwf_execute(inverse ? inverse_ : forward_); }
  [[nodiscard]] bool scales_the_inverse() const override { return false; }
  [[nodiscard]] std::string device_name() const override { return "CPU"; }

 private:
  [[nodiscard]] std::complex<float>* elements() const {
    return reinterpret_cast<std::complex<float>*>(array_);
  }

  fftwf_complex* array_;
  fftwf_plan forward_;
  fftwf_plan inverse_;
};

}  // namespace

int main(int argc, char** argv) {
  return time_peer(argc, argv, [](std::size_t side) { return std::make_unique<Fftw>(side); });
}
