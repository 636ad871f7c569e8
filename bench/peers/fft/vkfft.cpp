#define VKFFT_BACKEND 3  // OpenCL.
#include <vkFFT.h>

#include "opencl_peer.hpp"

namespace {

class Vkfft final : public OpenclPeer {
 public:
  explicit Vkfft(std::size_t side) : OpenclPeer(side) {
    VkFFTConfiguration configuration{};
    configuration.FFTdim = 2;
    configuration.size[0] = configuration.size[1] = side;
    configuration.normalize = 1;
    configuration.platform = &platform_;
    configuration.device = &device_;
    configuration.context = &context_;
    configuration.buffer = &buffer_;
    configuration.bufferSize = &bytes_;
    check(initializeVkFFT(&application_, configuration), "initializeVkFFT");
  }

  ~Vkfft() override { deleteVkFFT(&application_); }

  void transform(bool inverse) override {
    VkFFTLaunchParams launch{};
    launch.commandQueue = &queue_;
    check(VkFFTAppend(&application_, inverse ? 1 : -1, &launch), "VkFFTAppend");
  }

 private:
  VkFFTApplication application_{};
};

}  // namespace

int main(int argc, char** argv) {
  return time_peer(argc, argv, [](std::size_t side) { return std::make_unique<Vkfft>(side); });
}
