# flopworth_unity_build(TARGET) compiles the sources of each directory, down to the second level, as one
# translation unit, since most of a file's compile time goes into the same few headers. So two such
# files cannot give one name two meanings. Compiled separately: the files that Highway includes again
# for each instruction set, and the cluster benchmarks, which share a namespace.
function(flopworth_unity_build target)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources EXCLUDE REGEX "_cpu\\.cpp$|/benchmarks/cluster/")
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source NORMALIZE OUTPUT_VARIABLE path)
    file(RELATIVE_PATH path ${PROJECT_SOURCE_DIR} ${path})
    string(REGEX MATCH "^([^/]+/)([^/]+/)?" directory ${path})
    string(MAKE_C_IDENTIFIER ${directory} group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${FLOPWORTH_UNITY} UNITY_BUILD_MODE GROUP)
endfunction()

# flopworth_layer(NAME) builds every source below the current directory, except main.cpp and the files
# named in ARGN, as the static library flopworth_NAME.
function(flopworth_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
  list(REMOVE_ITEM sources main.cpp ${ARGN})
  add_library(flopworth_${name} STATIC ${sources})
  flopworth_unity_build(flopworth_${name})
endfunction()

# For a layer without kernels: -O3 would double its build time.
set(FLOPWORTH_FAST_BUILD_OPTIONS $<$<CONFIG:Release>:-O1>)
