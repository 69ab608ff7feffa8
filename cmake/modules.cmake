# Lets TARGET, and whatever links to it, write #include "FOLDER/name.h". The source root is on no include path:
# each target gets a folder that holds one link, so an include against the dependency graph does not compile.
function(perfexp_expose target folder)
  set(root ${PROJECT_BINARY_DIR}/include/${target})
  get_filename_component(parent ${root}/${folder} DIRECTORY)
  file(MAKE_DIRECTORY ${parent})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${root}/${folder} SYMBOLIC)
  target_include_directories(${target} PUBLIC ${root})
endfunction()

# Compiles files, given relative to the source root, into TARGET as `const struct embedded_file SYMBOL[]`.
function(perfexp_embed target symbol)
  set(output ${PROJECT_BINARY_DIR}/embedded/${symbol}.c)
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE inputs)
  list(JOIN ARGN "," files)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DSYMBOL=${symbol} -DFILES=${files} -DOUTPUT=${output} -P cmake/embed.cmake
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
    DEPENDS ${inputs} ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
    VERBATIM)
  target_sources(${target} PRIVATE ${output})
endfunction()

# One static library, named after FOLDER's last part, from every C file below FOLDER. The folder's scripts, styles,
# SQL and other data are embedded as NAME_files.
function(perfexp_module folder)
  cmake_parse_arguments(MODULE "" "" "USES;LIBRARIES" ${ARGN})
  get_filename_component(name ${folder} NAME)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${folder}/*.c)
  file(GLOB_RECURSE data CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/${folder}/*)
  list(FILTER data INCLUDE REGEX "\\.(sh|awk|sql|js|css|html|yaml|json|csv|conf|txt)$")
  add_library(${name} STATIC ${sources})
  perfexp_expose(${name} ${folder})
  if(data OR NOT sources)
    perfexp_embed(${name} ${name}_files ${data})
  endif()
  target_link_libraries(${name} PUBLIC ${MODULE_USES} PRIVATE ${MODULE_LIBRARIES})
endfunction()
