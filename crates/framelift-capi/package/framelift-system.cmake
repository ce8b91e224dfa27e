# What the static library needs: for Rust's standard library, and on Apple's systems for Metal.
if(WIN32)
    set(framelift_system_libraries ntdll userenv ws2_32 dbghelp)
elseif(APPLE)
    set(framelift_system_libraries objc "-framework CoreFoundation" "-framework CoreGraphics" "-framework Foundation"
        "-framework Metal" "-framework QuartzCore")
else()
    set(framelift_system_libraries pthread m ${CMAKE_DL_LIBS})
endif()
