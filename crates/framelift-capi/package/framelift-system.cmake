# What Rust's standard library needs when it is linked statically.
if(WIN32)
    set(framelift_system_libraries ntdll userenv ws2_32 dbghelp)
else()
    set(framelift_system_libraries pthread m ${CMAKE_DL_LIBS})
endif()
