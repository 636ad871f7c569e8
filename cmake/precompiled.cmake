# The headers go by their names, since a path would keep ccache from sharing objects between checkouts.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/precompiled.hpp)
file(STRINGS ${CMAKE_CURRENT_LIST_DIR}/precompiled.hpp common_headers REGEX "^#include")
list(TRANSFORM common_headers REPLACE "#include " "")

# Precompiles the common headers for each of the named targets that exists.
function(precompile_common_headers)
  foreach(target IN LISTS ARGN)
    if(NOT TARGET ${target})
      continue()
    endif()
    target_precompile_headers(${target} PRIVATE ${common_headers})

    # A precompiled header fits only the options that it was compiled with.
    get_target_property(folder ${target} SOURCE_DIR)
    get_target_property(sources ${target} SOURCES)
    foreach(source IN LISTS sources)
      cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${folder})
      if(EXISTS ${source})
        get_source_file_property(options ${source} TARGET_DIRECTORY ${target} COMPILE_OPTIONS)
        if(options)
          set_source_files_properties(${source} TARGET_DIRECTORY ${target} PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
        endif()
      endif()
    endforeach()
  endforeach()
endfunction()
