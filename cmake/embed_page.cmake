# cmake -DPAGE=page.html -DOUTPUT=page.c -P embed_page.cmake
#
# Writes the report's page as a C array. Each `@NAME.css@` or `@NAME.js@` in it is replaced by the file beside it.
get_filename_component(folder "${PAGE}" DIRECTORY)
file(READ "${PAGE}" page)
string(REGEX MATCHALL "@[a-z]+\\.(css|js)@" markers "${page}")
foreach(marker ${markers})
    string(REPLACE "@" "" name ${marker})
    file(READ "${folder}/${name}" part)
    string(REPLACE ${marker} "${part}" page "${page}")
endforeach()
string(HEX "${page}" bytes)
string(REGEX REPLACE "(................................)" "\\1\n" bytes "${bytes}")
string(REGEX REPLACE "([0-9a-f][0-9a-f])" "0x\\1," bytes "${bytes}")
file(WRITE "${OUTPUT}" "const unsigned char page_template[] = {\n${bytes}0};\n")
