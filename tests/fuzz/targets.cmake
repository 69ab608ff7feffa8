# scripts/fuzz adds this to the project. NAME.c here becomes the program fuzz.NAME, linked to the modules whose headers
# it includes, so that a fuzzer builds no more than it needs.
function(perfexp_fuzzer source)
  get_filename_component(name ${source} NAME_WE)
  add_executable(fuzz.${name} ${source})
  target_include_directories(fuzz.${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_options(fuzz.${name} PRIVATE -fsanitize=fuzzer)
  file(STRINGS ${source} includes REGEX "^#include \"")
  string(REPLACE "server/" "server_" includes "${includes}")
  string(REGEX MATCHALL "[a-z_]+/" folders "${includes}")
  string(REPLACE "/" "" folders "${folders}")
  foreach(folder IN LISTS folders)
    if(TARGET ${folder})
      target_link_libraries(fuzz.${name} PRIVATE ${folder})
    endif()
  endforeach()
endfunction()

function(perfexp_fuzzers)
  file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/fuzz/*.c)
  foreach(source IN LISTS sources)
    perfexp_fuzzer(${source})
  endforeach()
endfunction()

# The modules do not exist yet.
cmake_language(DEFER CALL perfexp_fuzzers)
