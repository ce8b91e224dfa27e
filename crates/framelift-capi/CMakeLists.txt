# For add_subdirectory: builds the static library with cargo, and offers it as framelift::framelift.
cmake_minimum_required(VERSION 3.18)
project(framelift C)

set(FRAMELIFT_PROFILE release CACHE STRING "The cargo profile: release or dev")
set(FRAMELIFT_TARGET_DIR "${CMAKE_CURRENT_BINARY_DIR}/target" CACHE PATH "Where cargo builds")
find_program(FRAMELIFT_CARGO cargo HINTS "$ENV{HOME}/.cargo/bin" REQUIRED)
include(package/framelift-system.cmake)

string(REGEX REPLACE "^dev$" debug folder "${FRAMELIFT_PROFILE}")
set(library "${FRAMELIFT_TARGET_DIR}/${folder}/${CMAKE_STATIC_LIBRARY_PREFIX}framelift_c${CMAKE_STATIC_LIBRARY_SUFFIX}")
add_custom_target(framelift_cargo
    COMMAND "${FRAMELIFT_CARGO}" build --locked -p framelift-capi --profile "${FRAMELIFT_PROFILE}"
            --target-dir "${FRAMELIFT_TARGET_DIR}"
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    BYPRODUCTS "${library}"
    USES_TERMINAL VERBATIM)

add_library(framelift::framelift STATIC IMPORTED GLOBAL)
add_dependencies(framelift::framelift framelift_cargo)
set_target_properties(framelift::framelift PROPERTIES
    IMPORTED_LOCATION "${library}"
    INTERFACE_INCLUDE_DIRECTORIES "${CMAKE_CURRENT_SOURCE_DIR}/include"
    INTERFACE_LINK_LIBRARIES "${framelift_system_libraries}")
