#include <clFFT.h>

#include "opencl_peer.hpp"

namespace {

/// clFFT's defaults are what is wanted: interleaved float32, in place, with the inverse scaled.
class Clfft final : public OpenclPeer {
 public:
  explicit Clfft(std::size_t side) : OpenclPeer(side) {
    const std::array lengths{side, side};
    const clfftStatus status = clfftCreateDefaultPlan(&plan_, context_, CLFFT_2D, lengths.data());
    if (status == CLFFT_NOTIMPLEMENTED) throw std::runtime_error("it has no transform of this length");
    check(status, "clfftCreateDefaultPlan");
    check(clfftBakePlan(plan_, 1, &queue_, nullptr, nullptr), "clfftBakePlan");
  }

  ~Clfft() override { clfftDestroyPlan(&plan_); }

  void transform(bool inverse) override {
    check(clfftEnqueueTransform(plan_, inverse ? CLFFT_BACKWARD : CLFFT_FORWARD, 1, &queue_, 0, nullptr,
                                nullptr, &buffer_, nullptr, nullptr),
          "clfftEnqueueTransform");
  }

 private:
  clfftPlanHandle plan_ = 0;
};

}  // namespace

int main(int argc, char** argv) {
  clfftSetupData setup;
  check(clfftInitSetupData(&setup), "clfftInitSetupData");
  check(clfftSetup(&setup), "clfftSetup");
  const int status = time_peer(argc, argv, [](std::size_t side) { return std::make_unique<Clfft>(side); });
  clfftTeardown();
  return status;
}
