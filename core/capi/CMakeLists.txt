# Gives the target gknn::gknn, which Cargo builds:
#
#     set(GKNN_RUST_TARGET thumbv7em-none-eabihf)
#     add_subdirectory(path/to/gknn/core/capi gknn)
#     target_link_libraries(app PRIVATE gknn::gknn)
cmake_minimum_required(VERSION 3.21)
project(gknn LANGUAGES NONE)

set(GKNN_RUST_TARGET "" CACHE STRING "The Rust target, such as thumbv7em-none-eabihf; empty for the host")
set(GKNN_FEATURES "default" CACHE STRING "The features of gknn-core, as a model's exported header lists them")
set(GKNN_CARGO_DIR "${CMAKE_CURRENT_BINARY_DIR}/cargo" CACHE PATH "Where Cargo builds")
find_program(GKNN_CARGO cargo HINTS "$ENV{HOME}/.cargo/bin" NO_CMAKE_FIND_ROOT_PATH REQUIRED)

if(GKNN_RUST_TARGET)
    set(target_option --target "${GKNN_RUST_TARGET}")
elseif(CMAKE_CROSSCOMPILING)
    message(FATAL_ERROR "Set GKNN_RUST_TARGET to the Rust target of your chip and float ABI")
else()
    set(target_option)
endif()
string(REGEX REPLACE "[,; ]+" ",gknn-core/" features "gknn-core/${GKNN_FEATURES}")
cmake_path(APPEND GKNN_CARGO_DIR ${GKNN_RUST_TARGET} release libgknn.a OUTPUT_VARIABLE library)

# It always runs, since only Cargo knows what is out of date.
add_custom_target(gknn_cargo
    COMMAND "${GKNN_CARGO}" build --quiet --release --package gknn-static ${target_option}
            --no-default-features --features "${features}" --target-dir "${GKNN_CARGO_DIR}"
    BYPRODUCTS "${library}"
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    VERBATIM)

add_library(gknn::gknn STATIC IMPORTED GLOBAL)
set_target_properties(gknn::gknn PROPERTIES
    IMPORTED_LOCATION "${library}"
    INTERFACE_INCLUDE_DIRECTORIES "${CMAKE_CURRENT_SOURCE_DIR}/include")
add_dependencies(gknn::gknn gknn_cargo)
