# The compiler's run-time libraries are copied beside the modules, because the distribution's are
# usually too old for code that GCC 16 compiled.
foreach(name libstdc++.so.6 libgcc_s.so.1 libgomp.so.1)
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=${name}
                  OUTPUT_VARIABLE path OUTPUT_STRIP_TRAILING_WHITESPACE)
  if(NOT IS_ABSOLUTE ${path})
    continue()  # the compiler has no such library of its own
  endif()
  set(copy ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/${name})
  if(${path} IS_NEWER_THAN ${copy})
    file(MAKE_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
    execute_process(COMMAND ${CMAKE_STRIP} --strip-unneeded -o ${copy} ${path} COMMAND_ERROR_IS_FATAL ANY)
  endif()
  install(FILES ${copy} DESTINATION lib/flopworth)
endforeach()
