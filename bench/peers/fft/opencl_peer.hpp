#pragma once

#include <CL/cl.h>

#include <array>
#include <stdexcept>

#include "harness.hpp"

inline void check(int status, const std::string& call) {
  if (status != 0) throw std::runtime_error(call + " gave status " + std::to_string(status));
}

/// A buffer on the first OpenCL GPU, or else on the first device of any kind.
class OpenclPeer : public Peer {
 public:
  explicit OpenclPeer(std::size_t side) : bytes_(side * side * sizeof(Values::value_type)) {
    if (!find_device(CL_DEVICE_TYPE_GPU) && !find_device(CL_DEVICE_TYPE_ALL))
      throw std::runtime_error("there is no OpenCL device");
    cl_int status = 0;
    context_ = clCreateContext(nullptr, 1, &device_, nullptr, nullptr, &status);
    check(status, "clCreateContext");
    queue_ = clCreateCommandQueue(context_, device_, 0, &status);
    check(status, "clCreateCommandQueue");
    buffer_ = clCreateBuffer(context_, CL_MEM_READ_WRITE, bytes_, nullptr, &status);
    check(status, "clCreateBuffer");
  }

  ~OpenclPeer() override {
    clReleaseMemObject(buffer_);
    clReleaseCommandQueue(queue_);
    clReleaseContext(context_);
  }

  void write(const Values& values) override {
    check(clEnqueueWriteBuffer(queue_, buffer_, CL_TRUE, 0, bytes_, values.data(), 0, nullptr, nullptr),
          "clEnqueueWriteBuffer");
  }

  void read(Values& values) override {
    check(clEnqueueReadBuffer(queue_, buffer_, CL_TRUE, 0, bytes_, values.data(), 0, nullptr, nullptr),
          "clEnqueueReadBuffer");
  }

  void wait() override { check(clFinish(queue_), "clFinish"); }

  [[nodiscard]] std::string device_name() const override {
    std::array<char, 1024> name{};
    check(clGetDeviceInfo(device_, CL_DEVICE_NAME, name.size(), name.data(), nullptr), "clGetDeviceInfo");
    return name.data();
  }

 protected:
  cl_ulong bytes_;
  cl_platform_id platform_ = nullptr;
  cl_device_id device_ = nullptr;
  cl_context context_ = nullptr;
  cl_command_queue queue_ = nullptr;
  cl_mem buffer_ = nullptr;

 private:
  bool find_device(cl_device_type type) {
    std::array<cl_platform_id, 16> platforms{};
    clGetPlatformIDs(platforms.size(), platforms.data(), nullptr);
    for (cl_platform_id platform : platforms) {
      platform_ = platform;
      if (platform != nullptr && clGetDeviceIDs(platform, type, 1, &device_, nullptr) == CL_SUCCESS)
        return true;
    }
    return false;
  }
};
