# Reads the help of every command, one after another. For command c, and its line or option n, it sets:
#
#   command[c], synopsis[c], summary[c]   its name, what follows that, and its first sentence
#   line[c, n], line_count[c]             the rest of its help
#   option_at[c, n]                       the number of the option on that line, or nothing
#   names[c, n], option_count[c]          "-h --help"
#   value[c, n], about[c, n]              " FILE", "=N", "[=N]" or ""; and what it does

/^usage: seawall / {
    command[++command_count] = $3
    synopsis[command_count] = substr($0, length("usage: seawall " $3 " ") + 1)
    c = command_count
    next
}

{ line[c, ++line_count[c]] = $0 }

summary[c] == "" && $0 != "" {
    summary[c] = $0
    sub(/\.( .*)?$/, "", summary[c])
}

/^  -/ {
    n = option_at[c, line_count[c]] = ++option_count[c]
    head = substr($0, 3)
    if (match(head, /  +/)) {
        about[c, n] = substr(head, RSTART + RLENGTH)
        head = substr(head, 1, RSTART - 1)
    }
    match(head, /^-[-A-Za-z0-9]+(=[a-z]+)?(, -[-a-z]+)*/)
    value[c, n] = substr(head, RLENGTH + 1)
    names[c, n] = substr(head, 1, RLENGTH)
    gsub(/,/, "", names[c, n])
}

/^Targets: / {
    targets[command[c]] = substr($0, length("Targets: ") + 1)
    sub(/\..*/, "", targets[command[c]])
    gsub(/,/, "", targets[command[c]])
}

!/^  / { in_environments = 0 }
sub(/^Target environments: /, "") { in_environments = 1; environments = "" }
in_environments { environments = environments (environments == "" ? "" : " ") substr($0, match($0, /[^ ]/)) }

function needs_value(c, n) { return value[c, n] ~ /^[ =]/ }

# The words that an option's value may be, or "" if they cannot be listed.
function choices(c, n) {
    if (value[c, n] == " TARGET")
        return command[c] in targets ? targets[command[c]] : targets["run"]
    if (value[c, n] == " LANGUAGE")
        return "glsl cl hip"
    return names[c, n] == "--target-env" ? environments : names[c, n] == "--device" ? "vulkan" : ""
}

function takes_path(c, n) { return value[c, n] ~ /FILE|FOLDER|LOG|PREFIX|\.spv/ }

# With `before` put ahead of each character of the text that is in `marks`.
function escaped(text, marks, before,    i, mark, result) {
    for (i = 1; (mark = substr(text, i, 1)) != ""; i++)
        result = result (index(marks, mark) ? before : "") mark
    return result
}
