# Fills in seawall.1.in.

function roff(text,    parts, count, i) {
    count = split(escaped(text, "\\-", "\\"), parts, "`")
    text = parts[1]
    for (i = 2; i <= count; i++)
        text = text (i % 2 ? "\\fR" : "\\fB") parts[i]
    return text ~ /^[.']/ ? "\\&" text : text
}

function print_option(c, n,    listed) {
    listed = roff(names[c, n])
    gsub(/ /, ", ", listed)
    printf ".TP\n\\fB%s\\fI%s\\fR\n", listed, roff(value[c, n])
    if (about[c, n] != "")
        print roff(about[c, n])
}

# A line that starts with spaces is part of a table, unless it only goes on with the list of environments.
function print_command(c,    n, text, kind, last) {
    printf ".SS \"seawall %s\"\n", command[c]
    for (n = 2; n <= line_count[c]; n++) {
        text = line[c, n]
        kind = text == "" ? "gap" : (c, n) in option_at ? "option" : text ~ /^ .*[^ ]  / ? "table" : "prose"
        if (last == "table" && kind != last)
            print ".fi\n.RE"
        if (kind == "prose" && (last == "gap" || last == "option"))
            print ".PP"
        if (kind == "table" && kind != last)
            print ".RS\n.nf"
        if (kind == "option")
            print_option(c, option_at[c, n])
        else if (kind != "gap")
            print roff(substr(text, match(text, /[^ ]/)))
        last = kind
    }
    if (last == "table")
        print ".fi\n.RE"
}

END {
    while ((getline text < (ENVIRON["HERE"] "/seawall.1.in")) > 0) {
        sub(/@VERSION@/, ENVIRON["VERSION"], text)
        if (text !~ /^@/)
            print text
        for (c = 1; c <= command_count; c++) {
            if (text == "@SYNOPSIS@")
                printf ".B seawall %s\n%s\n%s", command[c], roff(synopsis[c]), (c < command_count ? ".br\n" : "")
            if (text == "@COMMANDS@")
                print_command(c)
        }
    }
}
