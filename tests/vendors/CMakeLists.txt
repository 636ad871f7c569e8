# scripts/test-vendors gives its output to AMD's and Intel's compilers.
add_executable(write_gpu_programs write_gpu_programs.cpp ../convolve/typical_programs.cpp)
target_include_directories(write_gpu_programs PRIVATE ${OPENCL_INCLUDE_DIR})
target_link_libraries(write_gpu_programs PRIVATE faltung_test_support faltung_internal)
target_compile_options(write_gpu_programs PRIVATE $<$<CONFIG:Release>:-O1>)
