#include <dlfcn.h>
#include <gtest/gtest.h>
#include <link.h>

#include <fstream>
#include <iostream>

#include "cuda_setup/machine.hpp"
#include "faltung/convolve.hpp"
#include "plan/device_choice.hpp"
#include "runtime/cpu/cpu.hpp"
#include "runtime/registry.hpp"
#include "support/environment.hpp"

namespace faltung::test {
namespace {

namespace fs = std::filesystem;

class CudaSetup : public testing::Test {
 protected:
  CudaSetup() { machine() = {.folder = folder}; }

  void install(const fs::path& file) const {
    fs::create_directories((folder / file).parent_path());
    const std::ofstream empty(folder / file);
  }

  /// Back ends load once in a process, so `ask` runs in a new one. `pattern` is for its answer or its error.
  static void expect(const std::function<std::string()>& ask, const std::string& pattern) {
    const auto report = [&] {
      try {
        std::cerr << ask();
      } catch (const Error& error) {
        std::cerr << error.what();
      }
      std::_Exit(0);
    };
    EXPECT_EXIT(report(), testing::ExitedWithCode(0), pattern);
  }

  static std::string first_driver() { return find_device("cuda").info.driver; }

  /// For work that would be fastest on cuda:0, and slowest on the CPU.
  static std::string automatic_device() {
    const auto seconds_on = [](const Device& device) {
      return device.info.id == "cuda:0" ? 1.0 : device.info.is_gpu ? 10.0 : 100.0;
    };
    return choose_device({"input", "auto", 1, 0, seconds_on}, cpu_device()).device->info.id;
  }

  const PrivateCache cache;
  const fs::path folder = cache.folder;
  const ScopedVariable home{"CUDA_HOME", (folder / "toolkit").c_str()};
  const ScopedVariable conda{"CONDA_PREFIX", (folder / "conda").c_str()};
  const ScopedVariable named_device{"FALTUNG_DEVICE", nullptr};
};

TEST_F(CudaSetup, WithoutNvrtcAnArrayOnTheCardIsToldSo) {
  const auto convolve_on_card = [] {
    float value = 0;
    (void)convolve(ConstView({Memory::cuda, &value}, ElementType::float32, {1}), ConstView(&value, {1}));
    return "";
  };
  expect(convolve_on_card, R"(in cuda memory.*NVRTC is missing.*libnvrtc.so.13.*faltung\[cuda\])");
}

TEST_F(CudaSetup, TheAdviceFitsTheDriverAndTheOldestCard) {
  machine().driver_version = 12040;
  install("toolkit/lib64/libnvrtc.so.13");
  expect(first_driver, R"(NVRTC is missing.*faltung\[cuda12\].*CUDA 12 toolkit)");
  machine() = {.cards = {61}, .folder = folder};
  expect(first_driver, R"(NVRTC 13.0 cannot compile for sm_61.*faltung\[cuda12\])");
}

TEST_F(CudaSetup, NvrtcIsFoundInToolkitsAndCondaPrefixes) {
  for (const char* place :
       {"toolkit/lib64", "toolkit/lib", "conda/lib", "conda/lib/python3.12/site-packages/nvidia/cu13/lib"}) {
    SCOPED_TRACE(place);
    install(fs::path(place) / "libnvrtc.so.13");
    expect(first_driver, "^CUDA 13.0, NVRTC 13.0$");
    fs::remove_all(folder / place);
  }
}

TEST_F(CudaSetup, NvrtcIsFoundBesideAPackageThatIsLoaded) {
  link_map* small_library = nullptr;
  ASSERT_EQ(dlinfo(open_real_library("libdl.so.2"), RTLD_DI_LINKMAP, &small_library), 0);
  const fs::path module = folder / "elsewhere/site-packages/cupy/_core/core.so";
  fs::create_directories(module.parent_path());
  fs::copy_file(small_library->l_name, module);
  for (const char* package : {"nvidia/cuda_nvrtc/lib", "torch/lib"}) {
    SCOPED_TRACE(package);
    const fs::path library = fs::path("elsewhere/site-packages") / package / "libnvrtc.so.12";
    install(library);
    expect(first_driver, "NVRTC is missing");
    expect([&] { return open_real_library(module.c_str()) == nullptr ? "" : first_driver(); }, "NVRTC 12.0$");
    fs::remove(folder / library);
  }
}

TEST_F(CudaSetup, AutoPassesOverACardThatCannotBeCompiledFor) {
  machine().cards = {61, 89};
  install("toolkit/lib64/libnvrtc.so.13");
  expect(automatic_device, "^cuda:1$");
  expect(first_driver, "NVRTC 13.0, which cannot compile for sm_61");
  install("conda/lib/libnvrtc.so.12");
  expect(automatic_device, "^cuda:0$");
}

}  // namespace
}  // namespace faltung::test
