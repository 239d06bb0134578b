# Files that become strings in the program: the default model, the API's description, the dashboard.

# Joins files into a variable.
function(read_sources variable)
  set(all)
  foreach(path ${ARGN})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
    file(READ ${path} text)
    string(APPEND all "${text}")
  endforeach()
  set(${variable} "${all}" PARENT_SCOPE)
endfunction()

function(embed name text)
  file(CONFIGURE OUTPUT embedded/${name}.inc CONTENT [[R"embedded(@text@)embedded"]] @ONLY)
endfunction()

read_sources(model models/partners.model)
embed(partners.model "${model}")
read_sources(openapi docs/openapi.yaml)
embed(openapi.yaml "${openapi}")

# The dashboard is one page. Its scripts share a scope, and main.js starts them.
set(scripts api dom changes vitals feed layout drawing verdicts profile main)
list(TRANSFORM scripts REPLACE "(.+)" "app/dashboard/\\1.js")
read_sources(script ${scripts})
read_sources(style app/dashboard/style.css)
read_sources(page app/dashboard/index.html)
string(CONFIGURE "${page}" page @ONLY)
embed(dashboard.html "${page}")
