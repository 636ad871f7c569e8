# The FFT peers, as programs of their own. This is no part of faltung's build, since FFTW is under the GPL.
cmake_minimum_required(VERSION 3.25)
project(fft_peers LANGUAGES CXX)
set(CMAKE_CXX_STANDARD 20)
# The libraries do the timed work, and VkFFT's header takes minutes to optimise further.
add_compile_options(-O1)
add_compile_definitions(CL_TARGET_OPENCL_VERSION=120)

find_package(OpenCL REQUIRED)
find_package(nlohmann_json REQUIRED)
find_library(CLFFT clFFT REQUIRED)
find_library(FFTW fftw3f REQUIRED)

add_library(harness STATIC harness.cpp)
target_link_libraries(harness PRIVATE nlohmann_json::nlohmann_json)
foreach(peer vkfft clfft fftw)
  add_executable(time_${peer} ${peer}.cpp)
endforeach()
target_link_libraries(time_vkfft PRIVATE harness OpenCL::OpenCL)
target_link_libraries(time_clfft PRIVATE harness OpenCL::OpenCL ${CLFFT})
target_link_libraries(time_fftw PRIVATE harness ${FFTW})
