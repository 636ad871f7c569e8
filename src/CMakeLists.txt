include(${PROJECT_SOURCE_DIR}/cmake/libraries.cmake)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS core/*.cpp runtime/*.cpp memory/*.cpp plan/*.cpp transform/*.cpp ops/*.cpp
     c_api/*.cpp)

file(GLOB_RECURSE embedded CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/kernels/*.cl
     ${PROJECT_SOURCE_DIR}/tuning/*.json)
list(TRANSFORM embedded PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE embedded_paths)
add_custom_command(
  OUTPUT embedded_files.cpp
  COMMAND ${CMAKE_COMMAND} -D ROOT=${PROJECT_SOURCE_DIR} -D "FILES=${embedded}" -D OUTPUT=embedded_files.cpp -P
          ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  DEPENDS ${embedded_paths} ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  VERBATIM)

add_library(faltung STATIC ${sources} embedded_files.cpp)
add_library(faltung::faltung ALIAS faltung)
target_compile_features(faltung PUBLIC cxx_std_20)
target_include_directories(faltung PUBLIC ${PROJECT_SOURCE_DIR}/include PRIVATE . ${OPENCL_INCLUDE_DIR})
set(dependencies fmt::fmt nlohmann_json::nlohmann_json TBB::tbb Threads::Threads PkgConfig::highway
                 PkgConfig::xxhash PkgConfig::gmp PkgConfig::crypto ${CMAKE_DL_LIBS})
target_link_libraries(faltung PRIVATE ${dependencies})
set_source_files_properties(core/version.cpp PROPERTIES COMPILE_DEFINITIONS FALTUNG_VERSION="${PROJECT_VERSION}")

# The library with its private headers, for the file formats, the command line and the tests.
add_library(faltung_internal INTERFACE)
target_include_directories(faltung_internal INTERFACE .)
target_link_libraries(faltung_internal INTERFACE faltung fmt::fmt nlohmann_json::nlohmann_json)

# What is installed: the same objects, with only the public names exported.
add_library(faltung_shared SHARED $<TARGET_OBJECTS:faltung>)
set_target_properties(
  faltung_shared
  PROPERTIES OUTPUT_NAME faltung
             EXPORT_NAME faltung
             VERSION ${PROJECT_VERSION}
             SOVERSION ${PROJECT_VERSION_MAJOR}
             LINKER_LANGUAGE CXX
             LINK_DEPENDS ${CMAKE_CURRENT_BINARY_DIR}/exports.map)
add_dependencies(faltung_shared faltung)
target_compile_features(faltung_shared INTERFACE cxx_std_20)
target_include_directories(faltung_shared INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(faltung_shared PRIVATE ${dependencies})
include(${PROJECT_SOURCE_DIR}/cmake/exports.cmake)
# Devices stay open for the life of the process, so a dlclose must not unload their code.
target_link_options(faltung_shared PRIVATE LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/exports.map
                    LINKER:-z,nodelete)
