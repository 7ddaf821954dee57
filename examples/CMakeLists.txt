# Builds against an installed Bregma: cmake -S examples -B build/examples
cmake_minimum_required(VERSION 3.21)
project(bregma_examples LANGUAGES C)

find_package(bregma 0.1 REQUIRED)

add_executable(deblur deblur.c)
target_link_libraries(deblur PRIVATE bregma::bregma)
