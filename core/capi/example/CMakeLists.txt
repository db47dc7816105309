cmake_minimum_required(VERSION 3.21)
project(gknn_example LANGUAGES C)

set(CMAKE_C_STANDARD 99)
set(CMAKE_C_EXTENSIONS OFF)
add_compile_options(-Wall -Wextra -Wpedantic -Werror)

add_subdirectory(.. gknn)

add_executable(classify classify.c)
add_executable(checks ../tests/checks.c)
foreach(program classify checks)
    target_include_directories(${program} PRIVATE .)
    target_link_libraries(${program} PRIVATE gknn::gknn)
    if(CMAKE_CROSSCOMPILING)
        target_sources(${program} PRIVATE startup.c)
        target_link_options(${program} PRIVATE --specs=rdimon.specs
            LINKER:-z,noexecstack,--gc-sections,--undefined=vectors,--section-start=.vectors=0)
    endif()
endforeach()
