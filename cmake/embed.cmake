# flopworth_embed(FILE...) turns each NAME.EXTENSION into a header of that name plus .hpp, which
# defines its text as NAME_EXTENSION. The header has the file's path in the project, or, for a file
# from outside the caller's directory, lies beside the caller's.
function(flopworth_embed)
  foreach(file IN LISTS ARGN)
    get_filename_component(path ${file} ABSOLUTE)
    get_filename_component(name ${file} NAME)
    file(RELATIVE_PATH relative ${PROJECT_SOURCE_DIR} ${path})
    cmake_path(IS_PREFIX CMAKE_CURRENT_LIST_DIR ${path} is_own)
    if(NOT is_own)
      file(RELATIVE_PATH relative ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_LIST_DIR}/${name})
    endif()
    string(MAKE_C_IDENTIFIER ${name} name)
    file(READ ${path} text)
    configure_file(${PROJECT_SOURCE_DIR}/cmake/embed.hpp.in
                   ${PROJECT_BINARY_DIR}/embedded/${relative}.hpp @ONLY)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  endforeach()
endfunction()

include_directories(SYSTEM ${PROJECT_BINARY_DIR}/embedded)
