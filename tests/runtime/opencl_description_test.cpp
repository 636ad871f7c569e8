#include <gtest/gtest.h>

#include <array>
#include <map>

#include "faltung/error.hpp"
#include "runtime/opencl/describe.hpp"

namespace faltung::opencl {
namespace {

/// Describes a device that is only a table of answers.
class OpenclDescription : public testing::Test {
 protected:
  using Answers = std::map<cl_device_info, std::string>;

  void SetUp() override {
    try {
      functions_ = api();
    } catch (const Error& error) {
      GTEST_SKIP() << error.what();
    }
    functions_->clGetDeviceInfo = answer;
  }

  template <class T>
  static std::string bytes_of(const T& value) {
    return {reinterpret_cast<const char*>(&value), sizeof value};
  }

  /// Both take what differs from a usable device.
  [[nodiscard]] std::string objection(Answers answers) const {
    return objection_to(*functions_, completed(answers)).value_or("");
  }
  [[nodiscard]] Device described(Answers answers) const { return describe(*functions_, completed(answers)); }
  [[nodiscard]] Limits limits(Answers answers) const { return described(std::move(answers)).limits; }

 private:
  static cl_device_id completed(Answers& answers) {
    answers.insert({{CL_DEVICE_AVAILABLE, bytes_of<cl_bool>(CL_TRUE)},
                    {CL_DEVICE_COMPILER_AVAILABLE, bytes_of<cl_bool>(CL_TRUE)},
                    {CL_DEVICE_ENDIAN_LITTLE, bytes_of<cl_bool>(CL_TRUE)},
                    {CL_DEVICE_VERSION, "OpenCL 3.0 x"},
                    {CL_DEVICE_OPENCL_C_VERSION, "OpenCL C 1.2 "},
                    {CL_DEVICE_LOCAL_MEM_SIZE, bytes_of<cl_ulong>(48 << 10)}});
    return reinterpret_cast<cl_device_id>(&answers);
  }

  static cl_int answer(cl_device_id device, cl_device_info what, std::size_t room, void* value,
                       std::size_t* size) {
    const std::string& bytes = (*reinterpret_cast<Answers*>(device))[what];
    if (value != nullptr && room < bytes.size()) return CL_INVALID_VALUE;
    if (value != nullptr) bytes.copy(static_cast<char*>(value), room);
    if (size != nullptr) *size = bytes.size();
    return CL_SUCCESS;
  }

  std::optional<Api> functions_;
};

TEST_F(OpenclDescription, ADeviceThatCannotRunTheKernelsIsKnownByItsAnswers) {
  const std::string no = bytes_of<cl_bool>(CL_FALSE);
  EXPECT_EQ(objection({}), "");
  EXPECT_EQ(objection({{CL_DEVICE_AVAILABLE, no}}), "is not available");
  EXPECT_EQ(objection({{CL_DEVICE_COMPILER_AVAILABLE, no}}), "has no compiler");
  EXPECT_EQ(objection({{CL_DEVICE_ENDIAN_LITTLE, no}}), "is big-endian");
  EXPECT_EQ(objection({{CL_DEVICE_VERSION, "OpenCL 1.1 Mesa 22.3.6"}}), "predates OpenCL 1.2");
  EXPECT_EQ(objection({{CL_DEVICE_OPENCL_C_VERSION, "OpenCL C 1.1 "}}), "predates OpenCL 1.2");
  EXPECT_EQ(objection({{CL_DEVICE_PROFILE, "EMBEDDED_PROFILE"}}), "has no 64-bit integers");
  EXPECT_EQ(objection({{CL_DEVICE_PROFILE, "EMBEDDED_PROFILE"}, {CL_DEVICE_EXTENSIONS, "a cles_khr_int64"}}),
            "");
}

TEST_F(OpenclDescription, AGroupIsNoLongerThanItsFirstDimensionAllows) {
  EXPECT_EQ(limits({{CL_DEVICE_MAX_WORK_GROUP_SIZE, bytes_of<std::size_t>(1024)},
                    {CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS, bytes_of<cl_uint>(3)},
                    {CL_DEVICE_MAX_WORK_ITEM_SIZES, bytes_of(std::array<std::size_t, 3>{512, 64, 64})}})
                .group_size,
            512);
}

TEST_F(OpenclDescription, OnlyRecentDriversAreAskedForMoreLocalMemoryThanTheyReport) {
  const auto shared_bytes_on_hopper = [&](const char* driver) {
    return limits({{CL_DEVICE_EXTENSIONS, "cl_nv_device_attribute_query"},
                   {CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, bytes_of<cl_uint>(9)},
                   {CL_DRIVER_VERSION, driver}})
        .shared_bytes;
  };
  EXPECT_EQ(shared_bytes_on_hopper("535.104.05"), (48 << 10) - 64);
  EXPECT_EQ(shared_bytes_on_hopper("580.95.05"), 128 << 10);
}

TEST_F(OpenclDescription, WhatIsKnownOfNvidiasCardsIsNotAssumedOfOthers) {
  const auto nvidia = [&](cl_uint major) {
    return described({{CL_DEVICE_EXTENSIONS, "cl_nv_device_attribute_query"},
                      {CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, bytes_of(major)}});
  };
  EXPECT_TRUE(nvidia(8).capabilities.starts_groups_in_order);
  EXPECT_FALSE(described({}).capabilities.starts_groups_in_order);
  EXPECT_EQ(nvidia(9).limits.unit_shared_bytes, 228 << 10);
  EXPECT_EQ(nvidia(8).limits.unit_shared_bytes, 0);
  EXPECT_TRUE(described({}).capabilities.textures_hold_memory);
}

TEST_F(OpenclDescription, IntelsCardsHaveFewerRegisters) {
  const auto registers = [&](cl_uint vendor, cl_device_type type) {
    return limits({{CL_DEVICE_VENDOR_ID, bytes_of(vendor)}, {CL_DEVICE_TYPE, bytes_of(type)}})
        .thread_registers;
  };
  EXPECT_LT(registers(0x8086, CL_DEVICE_TYPE_GPU), 128);
  EXPECT_EQ(registers(0x8086, CL_DEVICE_TYPE_CPU), 255);
  EXPECT_EQ(registers(0x1002, CL_DEVICE_TYPE_GPU), 255);
}

TEST_F(OpenclDescription, OnlyTheDriversThatTheSuitesRunOnCountAsTried) {
  const auto is_tried = [&](const char* version, const char* driver, cl_device_type type, cl_uint sm = 0) {
    return !described({{CL_DEVICE_VERSION, version},
                       {CL_DRIVER_VERSION, driver},
                       {CL_DEVICE_TYPE, bytes_of(type)},
                       {CL_DEVICE_EXTENSIONS, sm == 0 ? "" : "cl_nv_device_attribute_query"},
                       {CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, bytes_of(sm)}})
                .has_untried_driver;
  };
  EXPECT_TRUE(is_tried("OpenCL 3.0 PoCL HSTR: pthread", "3.1+debian", CL_DEVICE_TYPE_CPU));
  EXPECT_FALSE(is_tried("OpenCL 3.0 PoCL HSTR: pthread", "3.10", CL_DEVICE_TYPE_CPU));
  EXPECT_FALSE(is_tried("OpenCL 3.0 PoCL HSTR: CUDA-sm_75", "3.1", CL_DEVICE_TYPE_GPU));
  EXPECT_TRUE(is_tried("OpenCL 1.2 (Oclgrind 21.10)", "Oclgrind 21.10", CL_DEVICE_TYPE_ALL));
  EXPECT_TRUE(is_tried("OpenCL 3.0 CUDA", "580.95.05", CL_DEVICE_TYPE_GPU, 9));
  EXPECT_FALSE(is_tried("OpenCL 3.0 CUDA", "535.104.05", CL_DEVICE_TYPE_GPU, 9));
  EXPECT_FALSE(is_tried("OpenCL 2.0", "3581.0 (HSA1.1,LC)", CL_DEVICE_TYPE_GPU));
}

TEST_F(OpenclDescription, TheRateOfFloat64IsLeftToBeMeasuredOnOtherMakersCards) {
  const auto is_guessed = [&](cl_device_type type, const char* extensions) {
    return described({{CL_DEVICE_TYPE, bytes_of(type)},
                      {CL_DEVICE_DOUBLE_FP_CONFIG, bytes_of<cl_device_fp_config>(CL_FP_FMA)},
                      {CL_DEVICE_EXTENSIONS, extensions},
                      {CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, bytes_of<cl_uint>(8)}})
        .rates.is_float64_guessed;
  };
  EXPECT_TRUE(is_guessed(CL_DEVICE_TYPE_GPU, ""));
  EXPECT_FALSE(is_guessed(CL_DEVICE_TYPE_GPU, "cl_nv_device_attribute_query"));
  EXPECT_FALSE(is_guessed(CL_DEVICE_TYPE_CPU, ""));
}

}  // namespace
}  // namespace faltung::opencl
