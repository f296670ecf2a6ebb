# Completion for zsh.

function quoted(text) { return "'" escaped(text, "'", "'\\'") "'" }

# In the notation of _arguments. Any option may be repeated.
function specification(c, n, name,    form, action) {
    form = value[c, n] == "" ? "" : value[c, n] ~ /^[[=]/ ? "=-" : name ~ /^--/ ? "=" : ""
    action = choices(c, n) != "" ? "(" choices(c, n) ")" : takes_path(c, n) ? "_files" : " "
    return "*" escaped(name, "=", "\\") form "[" escaped(about[c, n], "[]\\", "\\") "]" \
        (value[c, n] == "" ? "" : (needs_value(c, n) ? ":" : "::") "value:" action)
}

END {
    print "#compdef seawall"
    print "# Made from the help of " ENVIRON["VERSION"] "."
    print "if ((CURRENT == 2)); then"
    print "    local -a known=("
    for (c = 1; c <= command_count; c++)
        print "        " quoted(command[c] ":" summary[c])
    print "    )"
    print "    _describe command known"
    print "    return"
    print "fi"
    print "shift words"
    print "((CURRENT--))"
    print "case $words[1] in"
    for (c = 1; c <= command_count; c++) {
        print command[c] ") _arguments -S \\"
        for (n = 1; n <= option_count[c]; n++)
            for (i = split(names[c, n], each, " "); i > 0; i--)
                print "    " quoted(specification(c, n, each[i])) " \\"
        print "    '*:file:_files' ;;"
    }
    print "esac"
}
