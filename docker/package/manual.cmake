# Writes the manual page OUTPUT from TEMPLATE, with PROGRAM's own --help as @HELP@, so that the
# two cannot disagree. Each command that the help lists gets a section with its own help.

function(read_help variable)
  execute_process(COMMAND ${PROGRAM} ${ARGN} --help OUTPUT_VARIABLE text COMMAND_ERROR_IS_FATAL ANY)
  set(${variable} "\n${text}" PARENT_SCOPE)
endfunction()

function(append_as_roff variable text)
  string(REPLACE "\\" "\\e" text "${text}")
  string(REPLACE "-" "\\-" text "${text}")
  string(REPLACE "'" "\\(aq" text "${text}")
  string(REGEX REPLACE "([ \n])\\." "\\1\\\\&." text "${text}")
  string(REGEX REPLACE "^\nUsage: ([^\n]*)\n+" "\n.B \\1\n.PP\n" text "${text}")
  string(REGEX REPLACE "\n+([A-Z][a-z]+):\n" "\n.SS \\1\n" text "${text}")
  string(REGEX REPLACE "\n+  ([^ \n]+( [^ \n]+)*)  +" "\n.TP\n.B \\1\n" text "${text}")
  string(REGEX REPLACE "\n +" "\n" text "${text}")
  string(REPLACE "\n\n" "\n.PP\n" text "${text}")
  string(STRIP "${text}" text)
  set(${variable} "${${variable}}${text}" PARENT_SCOPE)
endfunction()

read_help(help)
append_as_roff(HELP "${help}")

string(REGEX MATCH "\nCommands:(\n  [^\n]+)+" commands "${help}")
string(REGEX MATCHALL "\n  [a-z]+" commands "${commands}")
foreach(command IN LISTS commands)
  string(STRIP "${command}" command)
  read_help(help ${command})
  string(TOUPPER "${command}" heading)
  string(APPEND HELP "\n.SH ${heading}\n")
  append_as_roff(HELP "${help}")
endforeach()

string(TIMESTAMP DATE "%Y-%m-%d" UTC) # SOURCE_DATE_EPOCH, if that is set
configure_file(${TEMPLATE} ${OUTPUT} @ONLY)
