find_path(FLOPWORTH_MUSTACHE_INCLUDE kainjow/mustache.hpp REQUIRED)
# The build for a plain <script>: chart.umd.js from version 4 on, chart.min.js before.
find_file(FLOPWORTH_CHART_JS NAMES chart.umd.min.js chart.umd.js chart.min.js
          PATH_SUFFIXES share/javascript/chart.js REQUIRED)
file(STRINGS ${FLOPWORTH_CHART_JS} notice LIMIT_INPUT 200 REGEX "Chart\\.js v[34]\\.")
if(NOT notice)
  message(FATAL_ERROR "${FLOPWORTH_CHART_JS} is not Chart.js 3 or 4 with its licence notice. "
                      "Name such a file with -DFLOPWORTH_CHART_JS=PATH.")
endif()

flopworth_embed(${FLOPWORTH_CHART_JS} html/page.mustache html/block.mustache
                html/cell.mustache html/page.css html/page.js)
get_filename_component(chart_file ${FLOPWORTH_CHART_JS} NAME)
string(MAKE_C_IDENTIFIER ${chart_file} chart_text)
set_source_files_properties(html/page.cpp PROPERTIES COMPILE_DEFINITIONS
  "CHART_JS_HEADER=\"reports/${chart_file}.hpp\";CHART_JS_TEXT=${chart_text}")

flopworth_layer(reports)
target_include_directories(flopworth_reports SYSTEM PRIVATE ${FLOPWORTH_MUSTACHE_INCLUDE})
target_link_libraries(flopworth_reports PUBLIC flopworth_analysis)
target_compile_options(flopworth_reports PRIVATE ${FLOPWORTH_FAST_BUILD_OPTIONS})
