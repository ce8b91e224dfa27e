# framelift::framelift is the shared library, and framelift::static the static one. The header needs Vulkan's.
if(NOT TARGET framelift::framelift)
    get_filename_component(framelift_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
    include("${CMAKE_CURRENT_LIST_DIR}/framelift-system.cmake")

    add_library(framelift::framelift SHARED IMPORTED)
    set_target_properties(framelift::framelift PROPERTIES
        IMPORTED_LOCATION "${framelift_prefix}/lib/libframelift${CMAKE_SHARED_LIBRARY_SUFFIX}"
        INTERFACE_INCLUDE_DIRECTORIES "${framelift_prefix}/include")

    add_library(framelift::static STATIC IMPORTED)
    set_target_properties(framelift::static PROPERTIES
        IMPORTED_LOCATION "${framelift_prefix}/lib/libframelift.a"
        INTERFACE_INCLUDE_DIRECTORIES "${framelift_prefix}/include"
        INTERFACE_LINK_LIBRARIES "${framelift_system_libraries}")
endif()
