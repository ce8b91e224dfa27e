cmake_minimum_required(VERSION 3.18)
project(framelift_example C)

set(FRAMELIFT_SOURCE "" CACHE PATH "A framelift checkout to build, in place of an installed package")
if(FRAMELIFT_SOURCE)
    add_subdirectory("${FRAMELIFT_SOURCE}/crates/framelift-capi" framelift)
else()
    find_package(framelift 0.1 REQUIRED)
endif()
find_package(Vulkan REQUIRED)

add_executable(example main.c host.c)
target_compile_features(example PRIVATE c_std_11)
target_link_libraries(example PRIVATE framelift::framelift Vulkan::Vulkan)
