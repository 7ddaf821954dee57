# Builds src/kernels once per instruction set, and leaves the objects in kernel_objects.
file(GLOB kernel_sources CONFIGURE_DEPENDS src/kernels/*.c)
list(FILTER kernel_sources EXCLUDE REGEX "/isa\\.c$")

macro(add_kernels isa width)
  add_library(kernels_${isa} OBJECT ${kernel_sources})
  target_compile_definitions(kernels_${isa} PRIVATE BRG_ISA=${isa} BRG_WIDTH=${width})
  target_compile_options(kernels_${isa} PRIVATE -ffp-contract=fast -fopenmp-simd ${ARGN})
  set_target_properties(kernels_${isa} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  list(APPEND kernel_objects $<TARGET_OBJECTS:kernels_${isa}>)
  set(widest_kernels kernels_${isa})
endmacro()

add_kernels(scalar 1)
add_kernels(baseline 4)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_kernels(avx2 8 -mavx2 -mfma)
  add_kernels(avx512 16 -mavx512f -mavx512dq -mavx512vl -mavx512bw -mfma -mprefer-vector-width=512)
endif()

# Editors and clang-tidy see each kernel once.
set_target_properties(${widest_kernels} PROPERTIES EXPORT_COMPILE_COMMANDS ON)
