# The CUB module. Only nvcc compiles its templates, and nvcc refuses GCC 16, so that one object has a
# host compiler of its own. Its interface is of plain types.
if(NOT CUDAToolkit_NVCC_EXECUTABLE OR NOT TARGET CUDA::cudart_static)
  flopworth_omit_modules("the CUDA Toolkit has no nvcc or no libcudart_static.a" cub)
  return()
endif()
set(nvcc ${CUDAToolkit_NVCC_EXECUTABLE} -std=c++17 -O2 -Wno-deprecated-gpu-targets -Xcompiler -fPIC
         -I${PROJECT_SOURCE_DIR})

function(flopworth_validate_host_compiler is_valid compiler)
  execute_process(COMMAND ${nvcc} -ccbin ${compiler} -E ${CMAKE_CURRENT_LIST_DIR}/cub.cu -o /dev/null
                  RESULT_VARIABLE status ERROR_VARIABLE error)
  if(NOT status EQUAL 0)
    string(REGEX MATCH "[^\n]+" error "${error}")
    set_property(DIRECTORY APPEND_STRING PROPERTY nvcc_errors "; with ${compiler}: ${error}")
    set(${is_valid} FALSE PARENT_SCOPE)
  endif()
endfunction()
find_program(FLOPWORTH_NVCC_HOST_COMPILER NAMES g++-15 g++-14 g++-13 g++-12 g++-11 g++
             VALIDATOR flopworth_validate_host_compiler DOC "A g++ that nvcc accepts")
if(NOT FLOPWORTH_NVCC_HOST_COMPILER)
  get_property(errors DIRECTORY PROPERTY nvcc_errors)
  flopworth_omit_modules(
    "nvcc accepts no g++ on the PATH (g++-12, or -DFLOPWORTH_NVCC_HOST_COMPILER=PATH)${errors}" cub)
  return()
endif()

# Machine code for each major architecture, and PTX for later ones.
add_custom_command(OUTPUT cub.o DEPENDS cub.cu cub.hpp
  COMMAND ${nvcc} -ccbin ${FLOPWORTH_NVCC_HOST_COMPILER} -arch=all-major
          -c ${CMAKE_CURRENT_LIST_DIR}/cub.cu -o cub.o)
flopworth_module(cub SOURCES cub_library.cpp cub.o LIBRARIES CUDA::cudart_static)
