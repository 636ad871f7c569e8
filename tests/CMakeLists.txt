find_package(GTest REQUIRED)

# Each folder with a CMakeLists.txt holds one test program, or a library that the programs share.
file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(folder IN LISTS folders)
  cmake_path(GET folder PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
