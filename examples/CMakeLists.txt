# A project of its own, which uses an installed faltung:
#   cmake -S examples -B build-examples -D CMAKE_PREFIX_PATH=PREFIX && cmake --build build-examples
cmake_minimum_required(VERSION 3.25)
project(faltung_examples LANGUAGES C CXX)

find_package(faltung 0.2 REQUIRED)
find_package(OpenCL REQUIRED)
find_package(CUDAToolkit QUIET)

add_executable(blur blur.cpp)
target_link_libraries(blur PRIVATE faltung::faltung)

foreach(name IN ITEMS opencl_fft opencl_cufft)
  add_executable(${name} ${name}.c)
  target_link_libraries(${name} PRIVATE faltung::faltung OpenCL::OpenCL)
endforeach()

if(CUDAToolkit_FOUND)
  add_executable(cuda_stream cuda_stream.cpp)
  target_link_libraries(cuda_stream PRIVATE faltung::faltung CUDA::cudart_static)
else()
  message(NOTICE "Skipped: cuda_stream needs the CUDA toolkit.")
endif()
