# What the modules need too is a shared library.
flopworth_library(flopworth_common cache.cpp files.cpp formatting.cpp names.cpp shared_object.cpp)
target_include_directories(flopworth_common SYSTEM PUBLIC ${FLOPWORTH_BOOST_INCLUDE})
target_link_libraries(flopworth_common PUBLIC Threads::Threads PRIVATE ${CMAKE_DL_LIBS})

add_subdirectory(input)
