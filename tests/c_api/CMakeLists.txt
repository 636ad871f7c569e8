# Everything here links the shared library, and so sees only what a user does.
set(CMAKE_C_STANDARD 99)
set(CMAKE_C_EXTENSIONS OFF)
add_compile_options($<$<COMPILE_LANGUAGE:C>:-pedantic-errors> $<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes>)
add_compile_definitions(CL_TARGET_OPENCL_VERSION=120)
include_directories(SYSTEM ${OPENCL_INCLUDE_DIR})

# Each header compiles alone as C99. Structs have no padding, where a later field would find a caller's garbage.
file(GLOB headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/faltung/*.h)
add_test(NAME c_headers COMMAND ${CMAKE_C_COMPILER} -std=c99 -pedantic -Werror -Wall -Wextra -Wpadded
         -Wstrict-prototypes -fsyntax-only -DCL_TARGET_OPENCL_VERSION=120 -I${PROJECT_SOURCE_DIR}/include
         -idirafter ${OPENCL_INCLUDE_DIR} -x c ${headers})

file(GLOB sources CONFIGURE_DEPENDS *_test.c)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(c_${name} ${source})
  target_link_libraries(c_${name} PRIVATE faltung_shared m)
  add_test(NAME c_${name} COMMAND c_${name})
  set_tests_properties(c_${name} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()
find_package(OpenCL REQUIRED)
target_link_libraries(c_opencl_test PRIVATE OpenCL::OpenCL)

add_executable(c_boundary_test boundary_test.cpp)
target_link_libraries(c_boundary_test PRIVATE faltung_shared GTest::gtest_main)
add_test(NAME c_boundary_test COMMAND c_boundary_test)
